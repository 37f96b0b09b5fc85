//! Keeps the address bar and the history in step with the state.

use super::State;
use gloo::utils::{history, window};
use js_sys::Date;
use wasm_bindgen::JsValue;

/// Changes to the same thing within this time, such as typing or panning, are one step for Back.
const SAME_GESTURE_MILLIS: f64 = 1200.0;

#[derive(Default)]
pub struct Address {
    last_keys: Vec<&'static str>,
    last_time: f64,
}

fn search() -> Vec<(String, String)> {
    let search = window().location().search().unwrap_or_default();
    form_urlencoded::parse(search.trim_start_matches('?').as_bytes()).into_owned().collect()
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
        let (before, entries) = (before.entries(), after.entries());
        let changed = before.iter().chain(&entries).filter(|entry| !before.contains(entry) || !entries.contains(entry));
        let mut keys: Vec<_> = changed.map(|&(key, _)| key).filter(|&key| key != "lineage").collect();
        keys.sort_unstable();
        keys.dedup();
        let is_choice = keys.iter().any(|key| ["tab", "view", "source"].contains(key));
        let is_same_gesture =
            !is_choice && keys == self.last_keys && Date::now() - self.last_time < SAME_GESTURE_MILLIS;
        (self.last_keys, self.last_time) = (keys, Date::now());
        let location = window().location();
        let url = format!(
            "{}{}{}",
            location.pathname().unwrap_or_default(),
            location.search().unwrap_or_default(),
            fragment(after)
        );
        // Browsers refuse history changes that come too quickly. The next one catches up.
        match is_same_gesture {
            true => history().replace_state_with_url(&JsValue::NULL, "", Some(&url)).ok(),
            false => history().push_state_with_url(&JsValue::NULL, "", Some(&url)).ok(),
        };
    }

    /// Makes the address name the open profile's URLs, or none.
    pub fn name_profile(urls: &[String], state: &State) {
        let mut query = form_urlencoded::Serializer::new(String::new());
        query.extend_pairs(search().into_iter().filter(|(key, _)| key != "url"));
        let query = query.extend_pairs(urls.iter().map(|url| ("url", url))).finish();
        let path = window().location().pathname().unwrap_or_default();
        let url = format!("{path}{}{query}{}", if query.is_empty() { "" } else { "?" }, fragment(state));
        history().replace_state_with_url(&JsValue::NULL, "", Some(&url)).ok();
    }
}
