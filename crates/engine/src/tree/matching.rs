//! The nodes that a list of name regexes matches, kept until the list changes.

use super::{ROOT_NAME, layout::Layout};
use crate::{
    batch::in_batches,
    options::{Field, OptionsError, Patterns, PoolMatcher},
    profile::Strings,
};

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
            let mut matcher = PoolMatcher::whole(&patterns, strings);
            in_batches(0..layout.len(), |nodes| {
                for node in nodes {
                    by_node[node] = matcher.matches(layout.names[node]);
                }
            });
            by_node[0] = patterns.matches(ROOT_NAME);
        }
        Ok(Some(Self { field: self.field, patterns, by_node, regexes }))
    }
}
