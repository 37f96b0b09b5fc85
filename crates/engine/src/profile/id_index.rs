use foldhash::fast::FixedState;
use hashbrown::HashTable;
use std::hash::{BuildHasher, Hash};

/// Finds a row of some table by its content. It holds ids and hashes, so growing never reads the table again.
#[derive(Clone)]
pub(crate) struct IdIndex<Id>(HashTable<(u32, Id)>);

impl<Id> Default for IdIndex<Id> {
    fn default() -> Self {
        Self(HashTable::new())
    }
}

/// The hash of a row's content.
#[derive(Clone, Copy)]
pub(crate) struct RowHash(u32);

impl RowHash {
    #[inline(always)]
    pub fn of(content: impl Hash) -> Self {
        Self(FixedState::default().hash_one(content) as u32)
    }

    /// Its place among `slots`, a power of two.
    #[inline(always)]
    pub fn slot(self, slots: usize) -> usize {
        self.0 as usize & (slots - 1)
    }
}

/// The table reads a hash from both ends.
#[inline(always)]
fn widened(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

impl<Id: Copy> IdIndex<Id> {
    #[inline(always)]
    pub fn find(&self, RowHash(hash): RowHash, is_equal: impl Fn(Id) -> bool) -> Option<Id> {
        self.0.find(widened(hash), |&(known, id)| known == hash && is_equal(id)).map(|&(_, id)| id)
    }

    pub fn reserve(&mut self, count: usize) {
        self.0.reserve(count, |&(hash, _)| widened(hash));
    }

    /// For a row that was not found.
    pub fn add(&mut self, RowHash(hash): RowHash, id: Id) -> Id {
        self.0.insert_unique(widened(hash), (hash, id), |&(hash, _)| widened(hash));
        id
    }
}
