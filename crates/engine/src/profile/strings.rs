use super::define_id;
use foldhash::fast::FixedState;
use hashbrown::HashTable;
use std::{hash::BuildHasher, ops::Index};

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
    ids: HashTable<StrId>,
}

impl Default for Strings {
    fn default() -> Self {
        let mut strings = Self { text: String::new(), bounds: vec![0], ids: HashTable::new() };
        strings.intern("");
        strings
    }
}

fn hash(bytes: &[u8]) -> u64 {
    FixedState::default().hash_one(bytes)
}

impl Strings {
    pub fn intern(&mut self, string: &str) -> StrId {
        if let Some(id) = self.find(string) {
            return id;
        }
        let id = StrId::new(self.len());
        self.text.push_str(string);
        self.bounds.push(self.text.len());
        let Self { text, bounds, ids } = self;
        ids.insert_unique(hash(string.as_bytes()), id, |id| {
            hash(&text.as_bytes()[bounds[id.index()]..bounds[id.index() + 1]])
        });
        id
    }

    /// Takes bytes, so that a known string needs no check for valid UTF-8.
    #[inline(always)]
    pub fn find(&self, string: impl AsRef<[u8]>) -> Option<StrId> {
        let bytes = string.as_ref();
        let is_equal =
            |id: &StrId| &self.text.as_bytes()[self.bounds[id.index()]..self.bounds[id.index() + 1]] == bytes;
        self.ids.find(hash(bytes), is_equal).copied()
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
