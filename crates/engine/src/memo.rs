use std::{cell::RefCell, collections::VecDeque, rc::Rc};

/// A result, kept until it is asked for with another key.
pub(crate) struct Memo<K, V: ?Sized>(RefCell<Option<(K, Rc<V>)>>);

impl<K, V: ?Sized> Default for Memo<K, V> {
    fn default() -> Self {
        Self(RefCell::new(None))
    }
}

impl<K: PartialEq, V: ?Sized> Memo<K, V> {
    pub fn get<M: Into<Rc<V>>>(&self, key: K, make: impl FnOnce() -> M) -> Rc<V> {
        let mut held = self.0.borrow_mut();
        // Freed first, so that its memory serves the new one.
        held.take_if(|(known, _)| *known != key);
        held.get_or_insert_with(|| (key, make().into())).1.clone()
    }
}

/// The last few results, for those that are small and slow to make.
pub(crate) struct Recent<K, V>(RefCell<VecDeque<(K, V)>>);

impl<K, V> Default for Recent<K, V> {
    fn default() -> Self {
        Self(RefCell::default())
    }
}

impl<K: PartialEq, V: Clone> Recent<K, V> {
    pub fn get(&self, key: K, make: impl FnOnce() -> V) -> V {
        const KEPT: usize = 32;
        let mut held = self.0.borrow_mut();
        let known = held.iter().position(|(known, _)| *known == key).and_then(|place| held.remove(place));
        held.push_front(known.unwrap_or_else(|| (key, make())));
        held.truncate(KEPT);
        held[0].1.clone()
    }
}
