//! Options that the user saved under a name. Each is a fragment in `localStorage`, which carries its version.

use super::State;
use gloo::utils::window;
use opscope_engine::options::Options;
use opscope_session::protocol::Query;
use web_sys::Storage;

const PREFIX: &str = "opscope.preset.";

fn storage() -> Option<Storage> {
    window().local_storage().ok().flatten()
}

pub fn names() -> Vec<String> {
    let Some(storage) = storage() else { return Vec::new() };
    let keys = (0..storage.length().unwrap_or(0)).filter_map(|index| storage.key(index).ok().flatten());
    let mut names: Vec<_> = keys.filter_map(|key| Some(key.strip_prefix(PREFIX)?.to_owned())).collect();
    names.sort_unstable();
    names
}

/// With a message if some of it could not be used.
pub fn load(name: &str) -> Option<(Options, Option<String>)> {
    let (state, problem) = State::from_fragment(&stored(name)?);
    Some((state.query.options, problem))
}

pub fn save(name: &str, options: &Options) -> Result<(), String> {
    let state = State { query: Query { options: options.clone(), ..Query::default() }, ..State::default() };
    let saved = storage().and_then(|storage| storage.set_item(&[PREFIX, name].concat(), &state.to_fragment()).ok());
    saved.ok_or_else(|| "The browser would not store the preset. Export the options as a file instead.".into())
}

/// A preset as it is stored, or as it was.
pub fn stored(name: &str) -> Option<String> {
    storage()?.get_item(&[PREFIX, name].concat()).ok()?
}

pub fn restore(name: &str, stored: &str) {
    storage().map(|storage| storage.set_item(&[PREFIX, name].concat(), stored));
}

pub fn remove(name: &str) {
    storage().map(|storage| storage.remove_item(&[PREFIX, name].concat()));
}
