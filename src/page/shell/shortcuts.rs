use crate::browser;
use crate::widgets::{Dialog, button};
use gloo::events::{EventListener, EventListenerOptions};
use wasm_bindgen::JsCast;
use yew::prelude::*;

const SHEET: [(&str, &[(&str, &str)]); 4] = [
    (
        "Anywhere",
        &[
            ("1 to 9", "Go to a tab"),
            ("/", "Search the timeline, or filter by name"),
            ("Alt ←", "Undo"),
            ("Esc", "Clear the selection"),
            ("?", "This sheet"),
        ],
    ),
    (
        "Tree",
        &[
            ("↑ ↓ Home End", "Move"),
            ("← →", "Close and open"),
            ("*", "Open everything below"),
            ("M", "Hide, show only, start here"),
            ("Enter", "Show it in the timeline"),
        ],
    ),
    (
        "Timeline",
        &[
            ("W S, wheel", "Zoom at the pointer"),
            ("A D, drag, Shift wheel", "Pan"),
            ("Page Up, Page Down, Alt wheel", "Scroll"),
            ("← → ↑ ↓", "Select a neighbouring slice"),
            ("F, double click", "Frame the selection"),
            ("0", "Frame everything"),
            ("Shift drag, or drag the ruler", "Measure a range"),
            ("M", "Measure the selected slice, or what is in view"),
            ("C", "Bring out the critical path, which N then walks"),
            ("[ ]", "Follow a flow back and forward"),
            ("N, Shift N", "Next and previous match"),
        ],
    ),
    (
        "Flame graph",
        &[("← → ↑ ↓", "Move"), ("Enter, double click", "Zoom in, or back out to a parent"), ("0", "Zoom out")],
    ),
];

/// Listens for shortcuts wherever the focus is. `handle` returns whether the key was one of its own.
pub fn listen(handle: impl Fn(&KeyboardEvent) -> bool + 'static) -> EventListener {
    EventListener::new_with_options(
        &gloo::utils::window(),
        "keydown",
        EventListenerOptions::enable_prevent_default(),
        move |event| {
            if !browser::is_taken(event.unchecked_ref()) && handle(event.unchecked_ref()) {
                event.prevent_default();
            }
        },
    )
}

#[component]
pub fn Shortcuts() -> Html {
    let is_open = use_state(|| false);
    let (by_key, by_button, close) = (is_open.setter(), is_open.setter(), is_open.setter());
    use_memo((), |()| listen(move |event| (event.key() == "?").then(|| by_key.set(true)).is_some()));
    let group = |(title, keys): (&str, &[(&str, &str)])| {
        html! { <section><h3>{ title }</h3><dl>{ for keys.iter().map(|(key, meaning)| html! { <><dt><kbd>{ *key }</kbd></dt><dd>{ *meaning }</dd></> }) }</dl></section> }
    };
    html! {
        <>
            { button("?", "Keyboard shortcuts", Callback::from(move |_| by_button.set(true))) }
            if *is_open {
                <Dialog title="Keyboard shortcuts" onclose={move |()| close.set(false)}><div class="sheet">{ for SHEET.map(group) }</div></Dialog>
            }
        </>
    }
}
