use std::any::Any;
use std::cell::OnceCell;

/// What the layers above have worked out from a model, one value for each type. The model cannot look inside.
#[derive(Default)]
pub(crate) struct Derived(OnceCell<Box<Slot>>);

struct Slot {
    /// A `OnceCell` of the value, so that making one value can ask for others.
    cell: Box<dyn Any>,
    next: Derived,
}

impl Derived {
    pub fn get_or_init<T: 'static>(&self, make: impl FnOnce() -> T) -> &T {
        let mut rest = self;
        loop {
            let slot =
                rest.0.get_or_init(|| Box::new(Slot { cell: Box::new(OnceCell::<T>::new()), next: Self::default() }));
            match slot.cell.downcast_ref::<OnceCell<T>>() {
                Some(cell) => return cell.get_or_init(make),
                None => rest = &slot.next,
            }
        }
    }

    pub fn get<T: Default + 'static>(&self) -> &T {
        self.get_or_init(T::default)
    }
}

#[cfg(test)]
mod tests {
    use super::Derived;

    #[test]
    fn each_type_is_made_once_and_can_use_others() {
        let derived = Derived::default();
        assert_eq!(derived.get_or_init(|| derived.get_or_init(|| 7_u8).to_string()), "7");
        assert_eq!((derived.get_or_init(|| 8_u8), derived.get::<String>().as_str()), (&7, "7"));
    }
}
