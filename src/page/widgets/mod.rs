//! Parts that several views use.

mod dialog;
mod menu;
mod table;

pub use dialog::Dialog;
pub use menu::{Item, Menu, MenuButton};
pub use table::DataTable;

use crate::link::files::{Chosen, picked};
use yew::prelude::*;

pub fn button(label: &str, title: &str, onclick: Callback<MouseEvent>) -> Html {
    // A symbol says nothing to a screen reader.
    let spoken = (label.chars().count() == 1).then(|| title.to_owned());
    let title = (!title.is_empty()).then(|| title.to_owned());
    html! { <button type="button" {title} aria-label={spoken} {onclick}>{ label }</button> }
}

/// A button that stays pressed.
pub fn toggle(label: &str, title: &str, is_on: bool, onclick: Callback<MouseEvent>) -> Html {
    html! { <button type="button" title={title.to_owned()} aria-pressed={is_on.to_string()} {onclick}>{ label }</button> }
}

/// `options` are (value, label).
pub fn select(
    name: &'static str,
    label: &str,
    options: Vec<(String, String)>,
    chosen: &str,
    onchange: Callback<String>,
) -> Html {
    let onchange = onchange.reform(|event: Event| crate::browser::value_of(&event));
    // The key remakes an option whose state changed: once the user has chosen, browsers ignore the attribute.
    let option = |(value, label): (String, String)| {
        let selected = value == chosen;
        html! { <option key={format!("{value} {selected}")} {value} {selected}>{ label }</option> }
    };
    html! { <label class="field"><span>{ label }</span><select {name} {onchange}>{ for options.into_iter().map(option) }</select></label> }
}

pub fn picker(label: &str, is_folder: bool, on_files: Callback<Vec<Chosen>>) -> Html {
    let onchange = Callback::from(move |event: Event| {
        if let Some(files) = picked(&event.target_unchecked_into()) {
            on_files.emit(files);
        }
    });
    html! {
        <label class="button">
            <input type="file" class="unseen" multiple=true webkitdirectory={is_folder} {onchange} />{ label }
        </label>
    }
}

/// What stands in for a view that has nothing to show, and says why.
pub fn empty(reason: &str, way_out: Html) -> Html {
    html! { <div class="empty"><p>{ reason }</p>{ way_out }</div> }
}

pub fn swatch(color: u8) -> Html {
    html! { <i class={classes!("swatch", (color > opscope_session::protocol::COLORS).then_some("grey"))} style={format!("--hue:{}", crate::palette::hue(color))} /> }
}

/// Text that follows the pointer.
pub struct Tip {
    /// In the window.
    at: (i32, i32),
    title: String,
    value: String,
}

impl Tip {
    pub fn new(pointer: &MouseEvent, title: String, value: String) -> Self {
        Self { at: (pointer.client_x(), pointer.client_y()), title, value }
    }
}

pub fn tooltip(tip: Option<&Tip>) -> Html {
    let Some(Tip { at: (x, y), title, value }) = tip else { return Html::default() };
    let width = gloo::utils::body().client_width();
    let side = if *x > width / 2 { format!("right:{}px", width - x + 12) } else { format!("left:{}px", x + 12) };
    html! { <div class="tooltip" role="tooltip" style={format!("{side};top:{}px", y + 16)}><b>{ value }</b>{ " " }{ title }</div> }
}
