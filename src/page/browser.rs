//! Small things that the browser does for the page.

use gloo::file::{Blob, ObjectUrl};
use gloo::timers::callback::Timeout;
use gloo::utils::{document, window};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::{JsFuture, future_to_promise};
use web_sys::{ClipboardItem, Element, HtmlAnchorElement, HtmlElement};
use yew::prelude::*;

/// A download can still be starting long after the click.
const DOWNLOAD_MILLIS: u32 = 60_000;

pub fn message(error: JsValue) -> String {
    error
        .dyn_ref::<js_sys::Error>()
        .map_or_else(|| error.as_string().unwrap_or_default(), |error| error.message().into())
}

pub fn property(object: &JsValue, name: &str) -> JsValue {
    js_sys::Reflect::get(object, &name.into()).unwrap_or_default()
}

pub fn save(name: &str, bytes: &[u8]) {
    let url = ObjectUrl::from(Blob::new_with_options(bytes, Some("application/octet-stream")));
    let link: HtmlAnchorElement = document().create_element("a").unwrap_throw().unchecked_into();
    link.set_href(&url);
    link.set_download(name);
    link.click();
    Timeout::new(DOWNLOAD_MILLIS, move || drop(url)).forget();
}

/// To be called within the click. Safari lets nothing be copied later, but waits for text that was promised then.
pub fn copy(text: impl Future<Output = Result<String, String>> + 'static) -> impl Future<Output = Result<(), String>> {
    let written = window().is_secure_context().then(|| {
        let blob = future_to_promise(async { Ok(Blob::new_with_options(&*text.await?, Some("text/plain")).into()) });
        let kinds = js_sys::Object::new();
        js_sys::Reflect::set(&kinds, &"text/plain".into(), &blob)?;
        let item = ClipboardItem::new_with_record_from_str_to_blob_promise(kinds.unchecked_ref())?;
        Ok(window().navigator().clipboard().write(&js_sys::Array::of1(&item)))
    });
    async {
        let written = written.ok_or("The browser lets only HTTPS pages and localhost use the clipboard.")?;
        JsFuture::from(written.map_err(message)?).await.map(drop).map_err(message)
    }
}

pub fn focus(selector: &str) {
    if let Ok(Some(element)) = document().query_selector(selector) {
        element.unchecked_into::<HtmlElement>().focus().ok();
    }
}

/// The value of the input or select that an event came from.
pub fn value_of(event: &Event) -> String {
    property(&event.target().into(), "value").as_string().unwrap_or_default()
}

/// Whether a key is meant for a field, a menu or the browser, and so is no shortcut.
pub fn is_taken(event: &KeyboardEvent) -> bool {
    // A picker keeps the focus after a choice, and has no use for letters.
    let is_letter = matches!(event.key().as_bytes(), [b'A'..=b'z' | b'/' | b'?']);
    let takers =
        if is_letter { "input, textarea, dialog, [role=menu]" } else { "input, textarea, select, dialog, [role=menu]" };
    let within = event.target_dyn_into::<Element>().and_then(|target| target.closest(takers).ok()?);
    within.is_some() || event.ctrl_key() || event.meta_key() || event.alt_key() || event.default_prevented()
}

/// Where an event happened, in CSS pixels from an element's corner.
pub fn position(event: &MouseEvent, within: &NodeRef) -> (f64, f64) {
    let corner = within.cast::<Element>().map(|element| element.get_bounding_client_rect());
    let (left, top) = corner.map_or((0.0, 0.0), |corner| (corner.left(), corner.top()));
    (f64::from(event.client_x()) - left, f64::from(event.client_y()) - top)
}
