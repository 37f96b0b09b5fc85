//! Stable sorts for lists that are short or seldom sorted.
//!
//! Each use of the standard sorts adds a copy of them to the worker's download, about 2 kB gzipped. These share one.

use std::cmp::Ordering;

pub fn by_key<T, K: Ord>(items: &mut [T], key: impl Fn(&T) -> K) {
    by(items, |a, b| key(a).cmp(&key(b)));
}

pub fn by<T>(items: &mut [T], compare: impl Fn(&T, &T) -> Ordering) {
    let mut sources = sorted_places(items.len(), &|a, b| compare(&items[a], &items[b]));
    for start in 0..items.len() {
        // A place that has its item becomes its own source.
        let mut place = start;
        while sources[place] != start {
            items.swap(place, sources[place]);
            place = std::mem::replace(&mut sources[place], place);
        }
        sources[place] = place;
    }
}

/// The first `count` items of the sorted list, without sorting the others. `count` is positive.
pub fn leading<T>(items: impl Iterator<Item = T>, count: usize, compare: impl Fn(&T, &T) -> Ordering) -> Vec<T> {
    let (mut kept, mut is_cut) = (Vec::new(), false);
    let cut = |kept: &mut Vec<T>| {
        by(kept, &compare);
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

#[inline(never)]
fn sorted_places(len: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    let mut places: Vec<_> = (0..len).collect();
    places.sort_by(|&a, &b| compare(a, b));
    places
}

#[cfg(test)]
mod tests {
    use proptest::{collection::vec, prelude::*};

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn it_agrees_with_the_standard_stable_sort(mut items in vec((0..9_u8, any::<u8>()), 0..60)) {
            let mut expected = items.clone();
            expected.sort_by_key(|item| item.0);
            super::by_key(&mut items, |item| item.0);
            prop_assert_eq!(items, expected);
        }

        #[test]
        fn the_leading_items_begin_the_sorted_list(mut items in vec((0..9_u8, any::<u8>()), 0..60), count in 1..20_usize) {
            let leading = super::leading(items.iter().copied(), count, |a, b| a.0.cmp(&b.0));
            items.sort_by_key(|item| item.0);
            items.truncate(count);
            prop_assert_eq!(leading, items);
        }
    }
}
