//! Keeps the address bar and the history in step with the state.

use super::State;
use gloo::timers::callback::Timeout;
use gloo::utils::{history, window};
use js_sys::Date;
use std::cell::Cell;
use wasm_bindgen::JsValue;

/// Changes to the same thing within this time, such as typing or panning, are one step for Back.
const SAME_GESTURE_MILLIS: f64 = 1200.0;

/// A filter's change is written once its result is drawn, or else after this. Each write costs the browser tens of
/// milliseconds of a processor that the worker needs.
const MAX_WAIT_MILLIS: u32 = 200;

struct Entry {
    url: String,
    is_new_step: bool,
}

thread_local! {
    static UNWRITTEN: Cell<Option<Entry>> = const { Cell::new(None) };
}

#[derive(Default)]
pub struct Address {
    last_keys: Vec<&'static str>,
    last_time: f64,
    wait: Option<Timeout>,
}

fn query_string() -> String {
    window().location().search().unwrap_or_default()
}

fn address(query_string: &str, fragment: &str) -> String {
    [&window().location().pathname().unwrap_or_default(), query_string, fragment].concat()
}

fn search() -> Vec<(String, String)> {
    form_urlencoded::parse(query_string().trim_start_matches('?').as_bytes()).into_owned().collect()
}

/// The values of a key in the address's query.
pub fn search_values(key: &str) -> Vec<String> {
    search().into_iter().filter(|(name, _)| name == key).map(|(_, value)| value).collect()
}

fn fragment(state: &State) -> String {
    if *state == State::default() { String::new() } else { format!("#{}", state.to_fragment()) }
}

impl Address {
    pub fn fragment() -> String {
        window().location().hash().unwrap_or_default()
    }

    pub fn record(&mut self, before: &State, after: &State) {
        let is_filter = before.query.options != after.query.options;
        let (before, entries) = (before.entries(), after.entries());
        let changed = before.iter().chain(&entries).filter(|entry| !before.contains(entry) || !entries.contains(entry));
        let mut keys: Vec<_> = changed.map(|&(key, _)| key).filter(|&key| key != "lineage").collect();
        keys.sort_unstable();
        keys.dedup();
        let is_choice = keys.iter().any(|key| ["tab", "view", "source"].contains(key));
        let is_same_gesture =
            !is_choice && keys == self.last_keys && Date::now() - self.last_time < SAME_GESTURE_MILLIS;
        (self.last_keys, self.last_time) = (keys, Date::now());
        let url = address(&query_string(), &fragment(after));
        if !is_same_gesture {
            Self::catch_up();
        }
        let is_new_step = UNWRITTEN.take().map_or(!is_same_gesture, |waiting| waiting.is_new_step);
        UNWRITTEN.set(Some(Entry { url, is_new_step }));
        self.wait = is_filter.then(|| Timeout::new(MAX_WAIT_MILLIS, Self::catch_up));
        if !is_filter {
            Self::catch_up();
        }
    }

    /// Writes the change that is waiting, if one is.
    pub fn catch_up() {
        // Browsers refuse history changes that come too quickly. The next one makes up for it.
        match UNWRITTEN.take() {
            Some(Entry { url, is_new_step: true }) => {
                history().push_state_with_url(&JsValue::NULL, "", Some(&url)).ok()
            }
            Some(Entry { url, .. }) => history().replace_state_with_url(&JsValue::NULL, "", Some(&url)).ok(),
            None => None,
        };
    }

    /// To be called when Back, Forward or the user has changed the address.
    pub fn navigated(&mut self) {
        UNWRITTEN.take();
        *self = Self::default();
    }

    /// Makes the address name the open profile's URLs, or none.
    pub fn name_profile(urls: &[String], state: &State) {
        let mut query = form_urlencoded::Serializer::new(String::new());
        query.extend_pairs(search().into_iter().filter(|(key, _)| key != "url"));
        let query = query.extend_pairs(urls.iter().map(|url| ("url", url))).finish();
        let url = address(&format!("{}{query}", if query.is_empty() { "" } else { "?" }), &fragment(state));
        Self::catch_up();
        if url != address(&query_string(), &Self::fragment()) {
            history().replace_state_with_url(&JsValue::NULL, "", Some(&url)).ok();
        }
    }
}
