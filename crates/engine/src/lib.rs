//! Reads machine-learning profiles and answers queries about them.

pub mod advice;
pub mod analysis;
#[doc(hidden)]
pub mod batch;
mod bytes;
pub mod compare;
mod explorer;
pub mod export;
mod flags;
pub mod import;
mod memo;
pub mod names;
pub mod options;
pub mod profile;
pub mod proto;
pub mod query;
#[doc(hidden)]
pub mod sort;
pub mod standalone;
pub mod timeline;
pub mod tree;
pub mod units;

pub use explorer::{Correction, Explorer, Names};

pub(crate) type HashMap<K, V> = std::collections::HashMap<K, V, foldhash::fast::FixedState>;

#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config { rng_seed, cases: 100, failure_persistence: None, ..Default::default() }
}
