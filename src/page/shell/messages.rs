//! Errors, progress and short confirmations.

use crate::app::Message;
use crate::link::files::Chosen;
use crate::widgets::button;
use opscope_engine::units;
use yew::prelude::*;

#[derive(Default)]
pub struct Loading {
    pub name: String,
    /// 0 while the files are being fetched.
    pub size: f64,
    pub bytes_read: f64,
}

impl Loading {
    pub fn of(files: &[Chosen]) -> Self {
        let name = match files {
            [first, ..] if first.is_in_folder => first.name.split('/').next().unwrap_or_default().to_owned(),
            [only] => only.name.clone(),
            _ => format!("{} files", files.len()),
        };
        Self { name, size: files.iter().map(|chosen| chosen.file.size()).sum(), bytes_read: 0.0 }
    }
}

pub fn messages(app: &Callback<Message>, error: Option<&str>, loading: Option<&Loading>, toast: Option<&str>) -> Html {
    let progress = |loading: &Loading| {
        // Never the animated kind of bar: painting that would take time from the worker.
        let is_reading = loading.bytes_read < loading.size;
        let stage = match (is_reading, loading.size > 0.0) {
            (true, _) => format!(
                "Reading {}: {} of {}",
                loading.name,
                units::bytes(loading.bytes_read),
                units::bytes(loading.size)
            ),
            (false, true) => format!("Indexing {}", loading.name),
            (false, false) => format!("Fetching {}", loading.name),
        };
        html! {
            <div class="loading">
                <span>{ stage }</span>
                <progress aria-label="Progress" value={(loading.bytes_read / loading.size.max(1.0)).to_string()} />
                { button("Cancel", "", app.reform(|_| Message::Cancel)) }
            </div>
        }
    };
    html! {
        <div>
            if let Some(error) = error {
                <div class="error" role="alert"><span>{ error }</span>{ button("×", "Dismiss", app.reform(|_| Message::Dismiss)) }</div>
            }
            { loading.map(progress) }
            <div role="status" class={toast.map(|_| "toast")}>{ toast }</div>
        </div>
    }
}
