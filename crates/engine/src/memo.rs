use std::{cell::RefCell, rc::Rc};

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
