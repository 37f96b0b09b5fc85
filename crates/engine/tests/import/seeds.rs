//! The fuzzers' seeds, through the fuzzers' own checks.

#[path = "../../../../fuzz/src/query.rs"]
mod query;

use crate::tfprof_files::project;
use opscope_engine::import::{files_in, open_path};

#[test]
fn every_seed_opens_and_answers() {
    let seeds = files_in(&project().join("fuzz/seeds"), |problem| panic!("{problem}")).unwrap();
    assert!(seeds.len() >= 25);
    for seed in seeds {
        query::query(&open_path(seed).unwrap());
    }
}
