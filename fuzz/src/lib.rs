//! What every fuzz target does with its input.

mod query;

use libfuzzer_sys::Corpus;
use opscope_engine::import::open_bytes;
use opscope_engine::profile::Format;
use std::hint::black_box;

/// Input that has mutated into another format is rejected, which keeps each target at work on its own importer.
pub fn open_and_query(bytes: &[u8], formats: &[Format]) -> Corpus {
    match open_bytes("input", bytes) {
        Ok(profile) if formats.contains(&profile.format) => query::query(&profile),
        Ok(_) => return Corpus::Reject,
        Err(error) => drop(black_box(error.to_string())),
    }
    Corpus::Keep
}
