//! Matches regexes against the strings of one pool, each string at most once.
//!
//! Most regexes can match only where some literal text is. One search through the whole pool for that text rules out
//! most strings far sooner than trying each would.

use super::Patterns;
use crate::profile::{Op, StrId, Strings};
use regex_syntax::hir::literal::{Extractor, Literal};
use regex_syntax::hir::{Hir, HirKind};

/// Each costs a pass over the pool.
const MAX_LITERALS: usize = 4;
/// Bounds the search for the best literals in a very long regex.
const MAX_PARTS: usize = 32;

pub(crate) struct PoolMatcher<'a> {
    strings: &'a Strings,
    test: Box<dyn FnMut(&str) -> bool + 'a>,
    answers: Vec<Option<bool>>,
}

impl<'a> PoolMatcher<'a> {
    /// For matches of whole strings.
    pub fn whole(patterns: &'a Patterns, strings: &'a Strings) -> Self {
        Self::new(patterns, strings, Box::new(patterns.matcher()))
    }

    /// As [`Self::whole`], for op types. They are too few among the names to repay a search through the pool.
    pub fn for_types(patterns: &'a Patterns, strings: &'a Strings) -> Self {
        Self { strings, test: Box::new(patterns.matcher()), answers: vec![None; strings.len()] }
    }

    /// For matches of any part of a string.
    pub fn anywhere(patterns: &'a Patterns, strings: &'a Strings) -> Self {
        Self::new(patterns, strings, Box::new(|name| patterns.matches_anywhere(name)))
    }

    fn new(patterns: &Patterns, strings: &'a Strings, test: Box<dyn FnMut(&str) -> bool + 'a>) -> Self {
        let clues = patterns.clues();
        let mut answers = vec![clues.as_ref().map(|_| false); strings.len()];
        for Clue { text, is_proof } in clues.iter().flatten() {
            strings.for_each_holding(text, |id| {
                let answer = &mut answers[id.index()];
                *answer = (*is_proof || *answer == Some(true)).then_some(true);
            });
        }
        Self { strings, test, answers }
    }

    #[inline(always)]
    pub fn matches(&mut self, id: StrId) -> bool {
        match &mut self.answers[id.index()] {
            Some(answer) => *answer,
            unknown => *unknown.insert((self.test)(&self.strings[id])),
        }
    }

    /// Whether any of [`Op::types`] matches. It is written out because it runs for every op.
    #[inline(always)]
    pub fn matches_a_type_of(&mut self, op: &Op) -> bool {
        self.matches(op.kind)
            || op.device.is_some_and(|name| self.matches(name))
            || op.category.is_some_and(|name| self.matches(name))
            || op.details.as_ref().is_some_and(|details| details.types.iter().any(|&name| self.matches(name)))
    }
}

/// Text that is not empty. A match holds at least one of its regex's clues.
pub(super) struct Clue {
    pub text: Vec<u8>,
    /// Every string that holds it matches.
    pub is_proof: bool,
}

/// The longest clues that begin at one place in a regex. `None` if it has no few that are sure.
pub(super) fn clues_in(regex: &str) -> Option<Vec<Clue>> {
    let hir = regex_syntax::ParserBuilder::new().dot_matches_new_line(true).build().parse(regex).ok()?;
    let parts = if let HirKind::Concat(parts) = hir.kind() { &parts[..] } else { std::slice::from_ref(&hir) };
    let from = |part: &Hir| {
        let found = Extractor::new().limit_total(MAX_LITERALS).extract(part);
        let shortest = found.min_literal_len().filter(|&len| len > 0)?;
        let clue = |literal: &Literal| Clue { text: literal.as_bytes().into(), is_proof: false };
        Some((shortest, found.literals()?.iter().map(clue).collect::<Vec<_>>()))
    };
    let usable = parts.iter().take(MAX_PARTS).filter_map(from).filter(|(_, clues)| clues.len() <= MAX_LITERALS);
    usable.max_by_key(|&(shortest, _)| shortest).map(|(_, clues)| clues)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::options::Field;
    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::sample::select;

    const PARTS: &[&str] =
        &[".*", ".*", "a", "ab", "ba", "é", "b?", "(aa|b)", "(ab)*", "[ab]", "(?i:A)", "|", "a+", "$"];

    proptest! {
        #![proptest_config(ProptestConfig { cases: 1000, ..crate::seeded() })]

        #[test]
        fn it_agrees_with_trying_each_string(regexes in vec(vec(select(PARTS), 0..4), 0..3), names in vec("[abé]{0,5}", 0..30)) {
            let regexes: Vec<_> = regexes.iter().map(|parts| parts.concat()).collect();
            let (patterns, mut strings) = (Patterns::new(Field::ShowNameRegexes, &regexes).unwrap(), Strings::default());
            let ids: Vec<_> = names.iter().map(|name| strings.intern(name)).collect();
            let (mut whole, mut anywhere) = (PoolMatcher::whole(&patterns, &strings), PoolMatcher::anywhere(&patterns, &strings));
            for (id, name) in ids.into_iter().zip(&names) {
                prop_assert_eq!(whole.matches(id), patterns.matches(name), "{}", name);
                prop_assert_eq!(anywhere.matches(id), patterns.matches_anywhere(name), "{}", name);
            }
        }
    }
}
