//! Options that come from elsewhere: tfprof's presets, the user's own, and files.

use crate::app::Message;
use crate::browser::property;
use crate::link::files::Chosen;
use crate::state::presets;
use crate::viewer::{Viewer, ViewerProps};
use crate::widgets::{MenuButton, button, picker};
use opscope_engine::options::{Field, Options, Preset};
use opscope_session::protocol::ReadOptions;
use yew::prelude::*;

/// Far more than any options, and little enough to read at once if a profile was picked by mistake.
const MAX_FILE_BYTES: u64 = 1_000_000;

fn apply(viewer: &Viewer, options: Options) {
    viewer.change(|state| (state.query.options, state.query.sort) = (options, None));
}

async fn import(viewer: &Viewer, chosen: &Chosen) -> Result<(Options, Vec<Field>), String> {
    let check = |size| if size > MAX_FILE_BYTES { Err("it is too large to be options".into()) } else { Ok(()) };
    viewer.ask(ReadOptions { file: chosen.bytes(check).await?.into() }).await
}

/// A preset that was just replaced or deleted.
#[derive(Clone)]
struct Lost {
    verb: &'static str,
    name: String,
    stored: String,
}

impl Lost {
    fn of(verb: &'static str, name: &str) -> Option<Self> {
        Some(Self { verb, name: name.into(), stored: presets::stored(name)? })
    }
}

#[component]
pub fn Stored(ViewerProps { viewer }: &ViewerProps) -> Html {
    // Setting it also lists the presets afresh.
    let lost = use_state(|| None::<Lost>);
    let built_in = Preset::ALL.map(|preset| {
        button(preset.name(), "tfprof's preset", viewer.handler(move |viewer, _| apply(viewer, preset.options())))
    });
    let own = |name: &String| {
        let (to_load, to_remove, setter) = (name.clone(), name.clone(), lost.setter());
        let load = viewer.handler(move |viewer, _| {
            let Some((options, problem)) = presets::load(&to_load) else { return };
            apply(viewer, options);
            if let Some(problem) = problem {
                viewer.fail(problem);
            }
        });
        let remove = Callback::from(move |_| {
            let lost = Lost::of("Deleted", &to_remove);
            presets::remove(&to_remove);
            setter.set(lost);
        });
        html! { <span class="chip">{ button(name, "Your preset", load) }{ button("×", &format!("Delete the preset {name}"), remove) }</span> }
    };
    let undo = lost.as_ref().cloned().map(|Lost { verb, name, stored }| {
        let (text, setter) = (format!("{verb} {name}."), lost.setter());
        let undo = Callback::from(move |_| {
            presets::restore(&name, &stored);
            setter.set(None);
        });
        html! { <span class="chip" role="status">{ text }{ button("Undo", "", undo) }</span> }
    });
    let setter = lost.setter();
    let onsubmit = viewer.handler(move |viewer, event: SubmitEvent| {
        event.prevent_default();
        let name = property(&property(&event.target().into(), "preset"), "value").as_string().unwrap_or_default();
        let lost = Lost::of("Replaced", name.trim());
        viewer.app.emit(
            presets::save(name.trim(), &viewer.query().options)
                .map_or_else(Message::Fail, |()| Message::Say("Saved".into())),
        );
        setter.set(lost);
    });
    let on_file = viewer.handler(|viewer, files: Vec<Chosen>| {
        let viewer = viewer.clone();
        wasm_bindgen_futures::spawn_local(async move {
            match import(&viewer, &files[0]).await {
                Ok((options, fields)) => {
                    apply(&viewer, options);
                    let names: Vec<_> = fields.iter().map(|field| field.name()).collect();
                    viewer.say(format!(
                        "Imported {}",
                        if names.len() == Field::ALL.len() { "every option".into() } else { names.join(", ") }
                    ));
                }
                Err(cause) => viewer.fail(format!("{}: {cause}", files[0].name)),
            }
        });
    });
    html! {
        <div class="tools stored">
            <span class="faint">{ "Presets" }</span>
            { for built_in }
            { for presets::names().iter().map(own) }
            <form {onsubmit}>
                <input name="preset" placeholder="Name" aria-label="Preset name" required=true pattern=".*\\S.*" autocomplete="off" />
                <button>{ "Save preset" }</button>
            </form>
            { undo }
            <span class="spring" />
            { picker("Import options", false, on_file) }
            <MenuButton label="Save options" items={super::export::option_items(viewer)} />
        </div>
    }
}
