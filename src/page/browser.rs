//! Small things that the browser does for the page.

use gloo::events::EventListener;
use gloo::file::{Blob, ObjectUrl};
use gloo::timers::callback::Timeout;
use gloo::utils::{document, window};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{CanvasRenderingContext2d, Element, HtmlAnchorElement, HtmlCanvasElement, HtmlElement, ResizeObserver};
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

pub async fn copy(text: &str) -> Result<(), String> {
    if !window().is_secure_context() {
        return Err("The browser lets only HTTPS pages and localhost use the clipboard.".into());
    }
    JsFuture::from(window().navigator().clipboard().write_text(text)).await.map(drop).map_err(message)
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
    let within = event
        .target_dyn_into::<Element>()
        .and_then(|target| target.closest("input, select, dialog, [role=menu]").ok()?);
    within.is_some() || event.ctrl_key() || event.meta_key() || event.alt_key() || event.default_prevented()
}

/// Gives a canvas a pixel for each of the screen's, and returns how many of those make a CSS pixel.
pub fn fit(canvas: &HtmlCanvasElement) -> f64 {
    let (ratio, size) = (window().device_pixel_ratio(), canvas.get_bounding_client_rect());
    let (width, height) = ((size.width() * ratio).round() as u32, (size.height() * ratio).round() as u32);
    if (canvas.width(), canvas.height()) != (width, height) {
        canvas.set_width(width);
        canvas.set_height(height);
    }
    ratio
}

pub fn pen(canvas: &HtmlCanvasElement) -> CanvasRenderingContext2d {
    canvas.get_context("2d").ok().flatten().unwrap_throw().unchecked_into()
}

/// Where an event happened, in CSS pixels from an element's corner.
pub fn position(event: &MouseEvent, within: &NodeRef) -> (f64, f64) {
    let corner = within.cast::<Element>().map(|element| element.get_bounding_client_rect());
    let (left, top) = corner.map_or((0.0, 0.0), |corner| (corner.left(), corner.top()));
    (f64::from(event.client_x()) - left, f64::from(event.client_y()) - top)
}

/// Calls back at first, and whenever an element must be drawn again: when its size or the theme changes.
pub struct Repaint {
    observer: ResizeObserver,
    _on_resize: Closure<dyn Fn()>,
    _on_theme: Option<EventListener>,
}

impl Repaint {
    pub fn new(element: &NodeRef, callback: Callback<()>) -> Option<Self> {
        let on_theme = callback.clone();
        let on_resize = Closure::<dyn Fn()>::new(move || callback.emit(()));
        let observer = ResizeObserver::new(on_resize.as_ref().unchecked_ref()).ok()?;
        observer.observe(&element.cast::<Element>()?);
        let on_theme = dark_scheme().map(|scheme| EventListener::new(&scheme, "change", move |_| on_theme.emit(())));
        Some(Self { observer, _on_resize: on_resize, _on_theme: on_theme })
    }
}

impl Drop for Repaint {
    fn drop(&mut self) {
        self.observer.disconnect();
    }
}

pub fn dark_scheme() -> Option<web_sys::MediaQueryList> {
    window().match_media("(prefers-color-scheme: dark)").ok().flatten()
}

/// A number that changes whenever the element must be drawn again. It is 0 until the element has a size.
#[hook]
pub fn use_repaint(element: &NodeRef) -> u32 {
    let count = use_state(|| 0);
    let setter = count.setter();
    use_effect_with(element.clone(), move |element| {
        let count = std::cell::Cell::new(0);
        let repaint = Repaint::new(element, Callback::from(move |()| setter.set(count.replace(count.get() + 1) + 1)));
        move || drop(repaint)
    });
    *count
}
