//! What every fuzz target does with its input.

use libfuzzer_sys::Corpus;
use opscope_engine::analysis::{Analysis, Peaks, answer};
use opscope_engine::import::open_bytes;
use opscope_engine::options::Options;
use opscope_engine::profile::{Format, Profile};
use opscope_engine::timeline::SliceId;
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
    let timeline = &profile.timeline;
    black_box(timeline.arrows());
    for slice in (0..timeline.slice_count()).map(SliceId::new) {
        black_box(timeline.args_of(slice));
    }
    let first_step = profile.sources().into_iter().flat_map(|source| profile.steps(source)).next();
    for step in first_step.into_iter().chain([-1]) {
        let options = Options { step, ..profile.default_options() };
        for source in profile.sources() {
            for view in View::ALL.into_iter().filter(|&view| profile.supports(source, view)) {
                let tree = profile.tree(view, Some(source), &options).expect("the source has the view");
                assert_eq!(tree.walk().count(), tree.shown_count() + 1);
            }
        }
        for analysis in Analysis::ALL {
            black_box(answer(profile, analysis, &options, Peaks::default()).expect("the options are valid"));
        }
    }
}
