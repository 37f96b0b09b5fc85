//! A session's answers, against plain ways of working them out.

mod questions;
mod rows;
mod timeline;

use opscope_session::Session;
use opscope_session::protocol::{Query, Question, decode};
use proptest::test_runner::{Config, RngSeed};

fn ask<Q: Question>(session: &mut Session, query: &Query, question: Q) -> Q::Answer {
    decode(&pollster::block_on(session.answer(query, &question.into())).unwrap()).unwrap()
}

fn seeded() -> Config {
    Config { cases: 40, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
