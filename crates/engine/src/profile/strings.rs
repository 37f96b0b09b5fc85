use super::{IdIndex, RowHash, define_id};
use crate::batch::in_batches;
use crate::bytes::are_equal;
use memchr::memmem::Finder;
use std::ops::Index;

define_id!(
    /// A string in one [`Strings`] pool. Ids are dense, so a vector can stand in for a map.
    StrId
);

impl StrId {
    /// The empty string, in every pool.
    pub const EMPTY: Self = Self::new(0);
}

impl Default for StrId {
    fn default() -> Self {
        Self::EMPTY
    }
}

/// Distinct strings, end to end in one buffer.
#[derive(Clone)]
pub struct Strings {
    text: String,
    /// String `i` is `text[bounds[i]..bounds[i + 1]]`.
    bounds: Vec<usize>,
    ids: IdIndex<StrId>,
}

impl Default for Strings {
    fn default() -> Self {
        let mut strings = Self { text: String::new(), bounds: vec![0], ids: IdIndex::default() };
        strings.intern("");
        strings
    }
}

impl Strings {
    pub fn intern(&mut self, string: &str) -> StrId {
        let hash = RowHash::of(string.as_bytes());
        self.ids.find(hash, |id| are_equal(self.bytes(id), string.as_bytes())).unwrap_or_else(|| {
            self.text.push_str(string);
            self.bounds.push(self.text.len());
            self.ids.add(hash, StrId::new(self.len() - 1))
        })
    }

    /// Takes bytes, so that a known string needs no check for valid UTF-8.
    #[inline(always)]
    pub fn find(&self, string: impl AsRef<[u8]>) -> Option<StrId> {
        let bytes = string.as_ref();
        self.ids.find(RowHash::of(bytes), |id| are_equal(self.bytes(id), bytes))
    }

    /// Quicker than indexing, which checks for the bounds of characters.
    #[inline(always)]
    pub(crate) fn bytes(&self, id: StrId) -> &[u8] {
        &self.text.as_bytes()[self.bounds[id.index()]..self.bounds[id.index() + 1]]
    }

    /// Visits the strings that hold `part`, which is not empty.
    pub(crate) fn for_each_holding(&self, part: &[u8], mut visit: impl FnMut(StrId)) {
        let finder = Finder::new(part);
        in_batches(0..self.len(), |batch| {
            let (text, mut next) = (&self.text.as_bytes()[..self.bounds[batch.end]], batch.start);
            while let Some(found) = finder.find(&text[self.bounds[next]..]) {
                let start = self.bounds[next] + found;
                while self.bounds[next] <= start {
                    next += 1;
                }
                // What runs on into the next string is no find, and no later one would fit either.
                if start + part.len() <= self.bounds[next] {
                    visit(StrId::new(next - 1));
                }
            }
        });
    }

    #[allow(clippy::len_without_is_empty)] // It always holds the empty string.
    pub fn len(&self) -> usize {
        self.bounds.len() - 1
    }

    /// The size of all the strings together.
    pub fn byte_len(&self) -> usize {
        self.text.len()
    }
}

impl Index<StrId> for Strings {
    type Output = str;

    #[inline(always)]
    fn index(&self, id: StrId) -> &str {
        &self.text[self.bounds[id.index()]..self.bounds[id.index() + 1]]
    }
}
