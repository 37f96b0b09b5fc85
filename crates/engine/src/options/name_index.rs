//! Matches a regex against a million names, without reading each of them.
//!
//! Names are mostly paths. They share their folders, and a model's layers repeat the same parts. So each name is kept
//! as a folder and one more part:
//!
//! ```text
//! encoder/ ─┬─ layer_0/ ─┬─ MatMul
//!           │            └─ Relu
//!           └─ layer_1/ ─── MatMul
//! ```
//!
//! The regex's automaton resumes from its state after the folder, and remembers where each part took it.

use super::Patterns;
use super::walker::Walker;
use crate::batch::in_batches;
use crate::bytes::are_equal;
use crate::memo::Memo;
use crate::profile::{RowHash, StrId, Strings};
use std::{ops::Range, rc::Rc};

/// Of a name's folders that are new, only so many are split off. This keeps the index linear in the number of names.
const MAX_NEW_FOLDERS: usize = 4;
const MAX_RECENT: usize = 1 << 15;

/// A folder or a name: the folder that it is in, and the text that follows.
#[derive(Clone, Copy, Default)]
struct Link {
    folder: u32,
    part: u32,
}

/// Made for one pool of strings.
pub(crate) struct NameIndex {
    /// Places in the pool's text. The first is empty.
    parts: Vec<Range<usize>>,
    /// Outer ones first. The first is the empty folder that holds everything.
    folders: Vec<Link>,
    /// By `StrId`.
    names: Vec<Link>,
    /// A tree and its timeline ask the same in turn.
    last: Memo<Vec<String>, [bool]>,
}

impl NameIndex {
    /// The answers for strings that are not wanted mean nothing.
    pub fn new(strings: &Strings, is_wanted: impl Fn(usize) -> bool) -> Self {
        let (names, last) = (Vec::with_capacity(strings.len()), Memo::default());
        let mut builder = Builder {
            text: strings.text(),
            recent_parts: Recent::new(strings.len()),
            recent_folders: Recent::new(strings.len()),
            index: Self { parts: Vec::from([Range::default()]), folders: vec![Link::default()], names, last },
        };
        in_batches(0..strings.len(), |batch| {
            for id in batch {
                let place = strings.place_of(StrId::new(id));
                let link = if is_wanted(id) { builder.link(place, MAX_NEW_FOLDERS) } else { Link::default() };
                builder.index.names.push(link);
            }
        });
        builder.index
    }

    /// By `StrId`: whether the string matches.
    pub fn matching(&self, strings: &Strings, patterns: &Patterns) -> Rc<[bool]> {
        let try_each = || (0..strings.len()).map(|id| patterns.matches(&strings[StrId::new(id)])).collect();
        self.last.get(patterns.regexes(), || self.walk(strings.text(), &patterns.regexes()).unwrap_or_else(try_each))
    }

    /// `None` if the regexes have too many states for an automaton.
    fn walk(&self, text: &[u8], regexes: &[String]) -> Option<Vec<bool>> {
        let mut walker = Walker::new(regexes, text, &self.parts)?;
        let mut states = vec![walker.start(); self.folders.len()];
        in_batches(1..self.folders.len(), |batch| {
            for (folder, link) in batch.clone().zip(&self.folders[batch]) {
                states[folder] = walker.step(states[link.folder as usize], link.part).0;
            }
        });
        let mut answers = vec![false; self.names.len()];
        in_batches(0..self.names.len(), |batch| {
            for (answer, link) in answers[batch.clone()].iter_mut().zip(&self.names[batch]) {
                *answer = walker.step(states[link.folder as usize], link.part).1;
            }
        });
        (!walker.has_given_up()).then_some(answers)
    }
}

/// The numbers given to texts lately. One that is forgotten gets a second number, which costs only time.
struct Recent(Vec<(Range<usize>, u32)>);

impl Recent {
    fn new(strings: usize) -> Self {
        Self(vec![(0..0, 0); strings.min(MAX_RECENT).next_power_of_two()])
    }

    /// Its number, or else the slot for that.
    #[inline(always)]
    fn find(&self, text: &[u8], place: Range<usize>) -> Result<u32, usize> {
        let wanted = &text[place];
        let slot = RowHash::of(wanted).slot(self.0.len());
        let (known, number) = &self.0[slot];
        if are_equal(&text[known.clone()], wanted) { Ok(*number) } else { Err(slot) }
    }
}

struct Builder<'a> {
    text: &'a [u8],
    recent_parts: Recent,
    recent_folders: Recent,
    index: NameIndex,
}

impl Builder<'_> {
    fn link(&mut self, place: Range<usize>, new_folders: usize) -> Link {
        // A folder's own last byte is a slash.
        let inner = &self.text[place.start..place.end.saturating_sub(1).max(place.start)];
        match inner.iter().rposition(|&byte| byte == b'/').filter(|_| new_folders > 0) {
            Some(slash) => {
                let split = place.start + slash + 1;
                Link { folder: self.folder(place.start..split, new_folders), part: self.part(split..place.end) }
            }
            None => Link { folder: 0, part: self.part(place) },
        }
    }

    fn folder(&mut self, place: Range<usize>, new_folders: usize) -> u32 {
        self.recent_folders.find(self.text, place.clone()).unwrap_or_else(|slot| {
            let (link, folders) = (self.link(place.clone(), new_folders - 1), &mut self.index.folders);
            self.recent_folders.0[slot] = (place, folders.len() as u32);
            folders.push(link);
            folders.len() as u32 - 1
        })
    }

    fn part(&mut self, place: Range<usize>) -> u32 {
        self.recent_parts.find(self.text, place.clone()).unwrap_or_else(|slot| {
            let parts = &mut self.index.parts;
            self.recent_parts.0[slot] = (place.clone(), parts.len() as u32);
            parts.push(place);
            parts.len() as u32 - 1
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::options::Field;
    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::sample::select;
    use regex::Regex;

    const PIECES: &[&str] = &[
        ".*", ".*", "a", "ab", "/", "é", "b?", "(aa|b/)", "(a/)*", "[^/]", "(?i:A)", "|", "a+", "$", "^", r"\b", r"\.",
    ];

    fn answers(patterns: &Patterns, names: &[String]) -> Vec<bool> {
        let mut strings = Strings::default();
        let ids: Vec<_> = names.iter().map(|name| strings.intern(name)).collect();
        let index = NameIndex::new(&strings, |_| true);
        // What was asked before must not show.
        index.matching(&strings, &Patterns::new(Field::ShowNameRegexes, &["a.*".into()]).unwrap());
        let answers = index.matching(&strings, patterns);
        ids.iter().map(|id| answers[id.index()]).collect()
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 500, ..crate::seeded() })]

        #[test]
        fn it_agrees_with_a_regex_engine(regexes in vec(vec(select(PIECES), 0..4), 0..3), names in vec("[abé//.]{0,4}|[a/]{0,16}", 0..40)) {
            let regexes: Vec<_> = regexes.iter().map(|pieces| pieces.concat()).collect();
            let patterns = Patterns::new(Field::ShowNameRegexes, &regexes).unwrap();
            for (patterns, [before, after]) in [(patterns.unanchored(), ["", ""]), (patterns, ["^", "$"])] {
                let engine = |regex: &String| Regex::new(&format!("{before}(?:{}){after}", regex.replace(r"\b", r"(?-u:\b)"))).unwrap();
                let engines: Vec<_> = regexes.iter().map(engine).collect();
                let expected: Vec<_> = names.iter().map(|name| engines.iter().any(|engine| engine.is_match(name))).collect();
                prop_assert_eq!(&answers(&patterns, &names), &expected);
                prop_assert_eq!(names.iter().map(|name| patterns.matches(name)).collect::<Vec<_>>(), expected);
            }
        }
    }

    #[test]
    fn a_regex_with_too_many_states_still_matches() {
        let patterns = Patterns::new(Field::ShowNameRegexes, &["[01]*1[01]{20}".into()]).unwrap();
        let names: Vec<_> =
            (1..3000_u64).map(|number| format!("{:064b}", number.wrapping_mul(0x9e37_79b9_7f4a_7c15))).collect();
        let expected: Vec<_> = names.iter().map(|name| name.as_bytes()[43] == b'1').collect();
        assert_eq!(answers(&patterns, &names), expected);
    }
}
