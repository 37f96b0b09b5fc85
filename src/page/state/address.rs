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

/// Safari takes 100 changes of the history in 10 seconds, and refuses more.
const RETRY_MILLIS: u32 = 1000;
/// The keys of the query that name a profile.
const PROFILE_KEYS: [&str; 2] = ["url", "open"];

/// A stretch of the history with one profile, or with none. It is stored in each entry, and so outlasts a reload.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Visit(f64);

impl Visit {
    fn fresh() -> Self {
        Self(js_sys::Math::random())
    }

    fn of_entry() -> Option<Self> {
        history().state().ok()?.as_f64().map(Self)
    }
}

struct Entry {
    url: String,
    visit: Visit,
    is_new_step: bool,
}

thread_local! {
    static UNWRITTEN: Cell<Option<Entry>> = const { Cell::new(None) };
}

#[derive(Default)]
pub struct Address {
    visit: Visit,
    /// With its `?`.
    query: String,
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

/// What to send to someone else. It can be ahead of the address bar.
pub fn link_to(state: &State) -> String {
    let location = window().location();
    let site = location.href().unwrap_or_default();
    [site.split('#').next().unwrap_or_default(), &fragment(state)].concat()
}

impl Address {
    pub fn new() -> Self {
        let address =
            Self { visit: Visit::of_entry().unwrap_or_else(Visit::fresh), query: query_string(), ..Self::default() };
        address.write(&Self::fragment(), false);
        Self::catch_up();
        address
    }

    pub fn visit(&self) -> Visit {
        self.visit
    }

    /// Takes the place of a change that is waiting.
    fn write(&self, fragment: &str, is_new_step: bool) {
        let is_new_step = UNWRITTEN.take().is_some_and(|waiting| waiting.is_new_step) || is_new_step;
        UNWRITTEN.set(Some(Entry { url: address(&self.query, fragment), visit: self.visit, is_new_step }));
    }

    pub fn amend(&mut self, state: &State) {
        self.write(&fragment(state), false);
        Self::catch_up();
    }
    pub fn fragment() -> String {
        window().location().hash().unwrap_or_default()
    }

    pub fn record(&mut self, before: &State, after: &State) {
        let is_filter = before.query.options != after.query.options;
        let (before, entries) = (before.entries(), after.entries());
        let changed = before.iter().chain(&entries).filter(|entry| !before.contains(entry) || !entries.contains(entry));
        let mut keys: Vec<_> =
            changed.map(|&(key, _)| key).filter(|key| !["lineage", "callers", "rows"].contains(key)).collect();
        keys.sort_unstable();
        keys.dedup();
        let is_choice = keys.iter().any(|key| ["tab", "view", "source"].contains(key));
        let is_same_gesture =
            !is_choice && keys == self.last_keys && Date::now() - self.last_time < SAME_GESTURE_MILLIS;
        (self.last_keys, self.last_time) = (keys, Date::now());
        if !is_same_gesture {
            Self::catch_up();
        }
        self.write(&fragment(after), !is_same_gesture);
        self.wait = is_filter.then(|| Timeout::new(MAX_WAIT_MILLIS, Self::catch_up));
        if !is_filter {
            Self::catch_up();
        }
    }

    /// Writes the change that is waiting, if one is.
    pub fn catch_up() {
        // A notebook's inline frame has no address to write to.
        let Some(entry) = UNWRITTEN.take().filter(|_| window().location().protocol().as_deref() != Ok("about:")) else {
            return;
        };
        let (visit, url) = (JsValue::from(entry.visit.0), Some(entry.url.as_str()));
        let written = match entry.is_new_step {
            true => history().push_state_with_url(&visit, "", url),
            false => history().replace_state_with_url(&visit, "", url),
        };
        if written.is_err() {
            UNWRITTEN.set(Some(entry));
            Timeout::new(RETRY_MILLIS, Self::catch_up).forget();
        }
    }

    /// To be called when Back, Forward or the user has changed the address. Returns the visit that it now is in.
    pub fn navigated(&mut self) -> Visit {
        UNWRITTEN.take();
        *self = Self { visit: Visit::of_entry().unwrap_or(self.visit), query: query_string(), ..Self::default() };
        self.visit
    }

    /// Makes the address name another profile, or none, and returns its visit.
    pub fn arrive(&mut self, profile: &[(&str, String)], state: &State, is_new_step: bool) -> Visit {
        let mut query = form_urlencoded::Serializer::new(String::new());
        query.extend_pairs(search().into_iter().filter(|(key, _)| !PROFILE_KEYS.contains(&key.as_str())));
        let query = query.extend_pairs(profile).finish();
        Self::catch_up();
        let visit = if is_new_step { Visit::fresh() } else { self.visit };
        *self = Self { visit, query: if query.is_empty() { query } else { format!("?{query}") }, ..Self::default() };
        self.write(&fragment(state), is_new_step);
        Self::catch_up();
        visit
    }
}
