//! Options that come from elsewhere: tfprof's presets, the user's own, and files.

use crate::app::Message;
use crate::browser::property;
use crate::desk::{Desk, DeskProps};
use crate::link::files::Chosen;
use crate::link::site;
use crate::state::presets;
use crate::widgets::{MenuButton, button, picker};
use opscope_engine::options::{Options, Preset};
use opscope_session::protocol::ReadOptions;
use yew::prelude::*;

/// Far more than any options, and little enough to read at once if a profile was picked by mistake.
const MAX_FILE_BYTES: f64 = 1e6;

fn apply(desk: &Desk, options: Options) {
    desk.change(|state| (state.query.options, state.query.sort) = (options, None));
}

async fn import(desk: &Desk, chosen: &Chosen) -> Result<Options, String> {
    if chosen.file.size() > MAX_FILE_BYTES {
        return Err("it is too large to be options".into());
    }
    desk.ask(ReadOptions { file: site::bytes(&chosen.file).await?.into() }).await
}

#[component]
pub fn Stored(DeskProps { desk }: &DeskProps) -> Html {
    let names = use_state(presets::names);
    let built_in = Preset::ALL.map(|preset| {
        button(preset.name(), "tfprof's preset", desk.handler(move |desk, _| apply(desk, preset.options())))
    });
    let own = |name: &String| {
        let (to_load, to_remove, setter) = (name.clone(), name.clone(), names.setter());
        let load = desk.handler(move |desk, _| {
            let Some((options, problem)) = presets::load(&to_load) else { return };
            apply(desk, options);
            problem.into_iter().for_each(|problem| desk.fail(problem));
        });
        let remove = Callback::from(move |_| {
            presets::remove(&to_remove);
            setter.set(presets::names());
        });
        html! { <span class="chip">{ button(name, "Your preset", load) }{ button("×", &format!("Delete the preset {name}"), remove) }</span> }
    };
    let setter = names.setter();
    let onsubmit = desk.handler(move |desk, event: SubmitEvent| {
        event.prevent_default();
        let name = property(&property(&event.target().into(), "preset"), "value").as_string().unwrap_or_default();
        desk.app.emit(
            presets::save(name.trim(), &desk.query().options)
                .map_or_else(Message::Fail, |()| Message::Say("Saved".into())),
        );
        setter.set(presets::names());
    });
    let on_file = desk.handler(|desk, files: Vec<Chosen>| {
        let desk = desk.clone();
        wasm_bindgen_futures::spawn_local(async move {
            match import(&desk, &files[0]).await {
                Ok(options) => apply(&desk, options),
                Err(cause) => desk.fail(format!("{}: {cause}", files[0].name)),
            }
        });
    });
    html! {
        <div class="tools stored">
            <span class="faint">{ "Presets" }</span>
            { for built_in }
            { for names.iter().map(own) }
            <form {onsubmit}>
                <input name="preset" placeholder="Name" aria-label="Preset name" required=true pattern=".*\\S.*" autocomplete="off" />
                <button>{ "Save preset" }</button>
            </form>
            <span class="spring" />
            { picker("Import options", false, on_file) }
            <MenuButton label="Save options" items={super::export::option_items(desk)} />
        </div>
    }
}
