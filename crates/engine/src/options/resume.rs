//! Matches many names against one regex. Neighbouring names mostly begin alike, so each resumes the automaton from
//! where it parts from the one before.

use crate::bytes::common_len;
use regex_automata::{
    Anchored, Input,
    hybrid::{
        LazyStateID,
        dfa::{Cache, DFA},
    },
    util::syntax,
};

pub(super) struct ResumingMatcher {
    automaton: DFA,
    cache: Cache,
    /// As much of the last name as was read, and the state before each of its bytes and after the last.
    read: Vec<u8>,
    states: Vec<LazyStateID>,
}

impl ResumingMatcher {
    /// `regex` ends with `\z`. `None` if it is too large for an automaton.
    pub fn new(regex: &str) -> Option<Self> {
        let automaton = DFA::builder().syntax(syntax::Config::new().dot_matches_new_line(true)).build(regex).ok()?;
        Some(Self { cache: automaton.create_cache(), automaton, read: Vec::new(), states: Vec::new() })
    }

    /// `None` once the automaton has outgrown its cache, which voids the saved states.
    pub fn matches(&mut self, name: &[u8]) -> Option<bool> {
        let Self { automaton, cache, read, states } = self;
        if cache.clear_count() > 0 {
            return None;
        }
        if states.is_empty() {
            states.push(automaton.start_state_forward(cache, &Input::new("").anchored(Anchored::Yes)).ok()?);
        }
        let shared = common_len(read, name);
        read.truncate(shared);
        states.truncate(shared + 1);
        let mut state = states[shared];
        for &byte in &name[shared..] {
            if state.is_dead() {
                return Some(false);
            }
            state = automaton.next_state(cache, state, byte).ok()?;
            read.push(byte);
            states.push(state);
        }
        Some(automaton.next_eoi_state(cache, state).ok()?.is_match())
    }
}
