//! What happens to the whole window: Back and Forward, and dropped files.

use super::{Message, Purpose};
use crate::browser;
use crate::link::Origin;
use gloo::events::{EventListener, EventListenerOptions};
use gloo::utils::window;
use wasm_bindgen::JsCast;
use yew::prelude::*;

pub fn listen(app: Callback<Message>) -> Vec<EventListener> {
    let on = |name: &'static str, handle: fn(&DragEvent) -> Option<Message>| {
        let app = app.clone();
        EventListener::new_with_options(&window(), name, EventListenerOptions::enable_prevent_default(), move |event| {
            if let Some(message) = handle(event.unchecked_ref()) {
                app.emit(message);
            }
        })
    };
    fn has_files(event: &DragEvent) -> bool {
        let has_files = event.data_transfer().is_some_and(|transfer| transfer.types().includes(&"Files".into(), 0));
        // Otherwise the browser would leave the page for the file.
        has_files.then(|| event.prevent_default()).is_some()
    }
    vec![
        on("popstate", |_| Some(Message::Navigated)),
        on("dragover", |event| Some(Message::Dragging(has_files(event)))),
        on("dragleave", |event| {
            browser::property(event, "relatedTarget").is_null().then_some(Message::Dragging(false))
        }),
        on("drop", |_| Some(Message::Dragging(false))),
        on("drop", |event| {
            Some(Message::Load(
                Origin::dropped(&event.data_transfer().filter(|_| has_files(event))?)?,
                Purpose::Profile,
            ))
        }),
    ]
}
