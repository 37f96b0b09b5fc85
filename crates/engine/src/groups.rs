use crate::HashMap;
use std::hash::Hash;

/// Adds up things by key, and keeps the order in which the keys first came.
pub struct Groups<K, T> {
    places: HashMap<K, usize>,
    pub items: Vec<T>,
}

impl<K: Eq + Hash, T> Default for Groups<K, T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<K: Eq + Hash, T> Groups<K, T> {
    pub fn new() -> Self {
        Self { places: Default::default(), items: Vec::new() }
    }

    pub fn place(&mut self, key: K, new: impl FnOnce() -> T) -> usize {
        *self.places.entry(key).or_insert_with(|| {
            self.items.push(new());
            self.items.len() - 1
        })
    }

    pub fn entry(&mut self, key: K, new: impl FnOnce() -> T) -> &mut T {
        let place = self.place(key, new);
        &mut self.items[place]
    }

    /// Largest first. Ties keep their order.
    pub fn ranked(mut self, size: impl Fn(&T) -> f64) -> Vec<T> {
        self.items.sort_by(|a, b| size(b).total_cmp(&size(a)));
        self.items
    }
}
