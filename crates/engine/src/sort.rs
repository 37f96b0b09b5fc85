//! Stable sorts.

use std::cmp::Ordering;

/// As [`slice::sort_by_key`].
pub fn by_key<T, K: Ord>(items: &mut [T], key: impl Fn(&T) -> K) {
    items.sort_by_key(key);
}

/// As [`slice::sort_by`].
pub fn by<T>(items: &mut [T], compare: impl Fn(&T, &T) -> Ordering) {
    items.sort_by(compare);
}

/// The first `count` items of the sorted list, without sorting the others. `count` is positive.
pub fn leading<T>(items: impl Iterator<Item = T>, count: usize, compare: impl Fn(&T, &T) -> Ordering) -> Vec<T> {
    let (mut kept, mut is_cut) = (Vec::new(), false);
    let cut = |kept: &mut Vec<T>| {
        kept.sort_by(&compare);
        kept.truncate(count);
    };
    for item in items {
        if !is_cut || compare(&item, &kept[count - 1]).is_lt() {
            kept.push(item);
        }
        if kept.len() / 2 == count {
            cut(&mut kept);
            is_cut = true;
        }
    }
    cut(&mut kept);
    kept
}

#[cfg(test)]
mod tests {
    use proptest::{collection::vec, prelude::*};

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn the_leading_items_begin_the_sorted_list(mut items in vec((0..9_u8, any::<u8>()), 0..60), count in 1..20_usize) {
            let leading = super::leading(items.iter().copied(), count, |a, b| a.0.cmp(&b.0));
            items.sort_by_key(|item| item.0);
            items.truncate(count);
            prop_assert_eq!(leading, items);
        }
    }
}
