//! What every fuzz target does with its input.

use libfuzzer_sys::Corpus;
use opscope_engine::import::open_bytes;
use opscope_engine::options::Options;
use opscope_engine::profile::{Format, Profile};
use opscope_engine::tree::View;
use std::hint::black_box;

/// Input that has mutated into another format is rejected, which keeps each target at work on its own importer.
pub fn open_and_query(bytes: &[u8], formats: &[Format]) -> Corpus {
    match open_bytes("input", bytes) {
        Ok(profile) if formats.contains(&profile.format) => query(&profile),
        Ok(_) => return Corpus::Reject,
        Err(error) => drop(black_box(error.to_string())),
    }
    Corpus::Keep
}

fn query(profile: &Profile) {
    assert_eq!(profile.summary().events, profile.event_count());
    for source in profile.sources() {
        for step in profile.steps(source).into_iter().take(1).chain([-1]) {
            let options = Options { step, ..profile.default_options() };
            for view in View::ALL.into_iter().filter(|&view| profile.supports(source, view)) {
                black_box(profile.tree(view, Some(source), &options).is_ok());
            }
        }
    }
}
