//! Runs regexes once for each distinct string, and keeps the answers until the regexes change.

use super::{ROOT_NAME, layout::Layout};
use crate::{
    options::{Field, OptionsError, Patterns},
    profile::{StrId, Strings},
};

/// A test of strings that remembers its answers.
pub(super) struct Memo<'a, F> {
    strings: &'a Strings,
    test: F,
    answers: Vec<Option<bool>>,
}

impl<'a, F: FnMut(&str) -> bool> Memo<'a, F> {
    pub fn new(strings: &'a Strings, test: F) -> Self {
        Self { strings, test, answers: vec![None; strings.len()] }
    }

    #[inline(always)]
    pub fn get(&mut self, string: StrId) -> bool {
        *self.answers[string.index()].get_or_insert_with(|| (self.test)(&self.strings[string]))
    }
}

/// One list of name regexes, and the nodes that it matches.
pub(super) struct NameMatches {
    pub field: Field,
    pub patterns: Patterns,
    pub by_node: Vec<bool>,
    regexes: Vec<String>,
}

impl NameMatches {
    /// An empty list.
    pub fn new(field: Field, layout: &Layout) -> Self {
        Self { field, patterns: Patterns::default(), by_node: vec![false; layout.len()], regexes: Vec::new() }
    }

    /// The matches of `regexes`, unless they are the ones held.
    pub fn changed_to(
        &self,
        regexes: Vec<String>,
        strings: &Strings,
        layout: &Layout,
    ) -> Result<Option<Self>, OptionsError> {
        if regexes == self.regexes {
            return Ok(None);
        }
        let patterns = Patterns::new(self.field, &regexes)?;
        let mut by_node = vec![patterns.matches_everything(); layout.len()];
        if !patterns.matches_everything() && !patterns.is_empty() {
            let mut memo = Memo::new(strings, patterns.matcher());
            by_node.iter_mut().zip(&layout.names).for_each(|(is_match, &name)| *is_match = memo.get(name));
            by_node[0] = patterns.matches(ROOT_NAME);
        }
        Ok(Some(Self { field: self.field, patterns, by_node, regexes }))
    }
}

/// Whether `patterns` match a part of any of `names`.
pub(super) fn matches_in_part(patterns: &Patterns, strings: &Strings, mut names: impl Iterator<Item = StrId>) -> bool {
    let mut memo = Memo::new(strings, |name| patterns.matches_anywhere(name));
    !patterns.is_empty() && names.any(|name| memo.get(name))
}
