//! A track's slices in time order.
//!
//! Files are made of sorted runs, of which few overlap. Merging those needs no second copy of the track.

use super::RawTrack;
use super::clock::Rebase;
use crate::batch::{BATCH, in_batches};
use crate::units::Picos;
use std::cmp::Ordering;
use std::collections::BinaryHeap;

/// The next slice of a run.
#[derive(Clone, Copy)]
struct Head {
    start: Picos,
    duration: Picos,
    index: u32,
    run_end: u32,
}

impl Head {
    /// Earlier first, then longer first, then in file order.
    #[inline(always)]
    fn precedes(&self, other: &Self) -> bool {
        match self.start == other.start {
            true => (other.duration, self.index) < (self.duration, other.index),
            false => self.start < other.start,
        }
    }
}

impl PartialEq for Head {
    fn eq(&self, other: &Self) -> bool {
        self.index == other.index
    }
}

impl Eq for Head {}

impl PartialOrd for Head {
    #[inline(always)]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// The first in time is the greatest, and so the top of a heap.
impl Ord for Head {
    #[inline(always)]
    fn cmp(&self, other: &Self) -> Ordering {
        self.precedes(other).cmp(&other.precedes(self))
    }
}

pub struct TimeOrder {
    heads: BinaryHeap<Head>,
}

impl TimeOrder {
    pub fn new(track: &RawTrack, rebase: &Rebase) -> Self {
        let (mut heads, mut last) = (Vec::<Head>::new(), None);
        in_batches(0..track.len(), |batch| {
            for index in batch {
                let head = head(track, rebase, index as u32, index as u32 + 1);
                match (last.replace(head), heads.last_mut()) {
                    (Some(last), Some(run)) if last.precedes(&head) => run.run_end = head.run_end,
                    _ => heads.push(head),
                }
            }
        });
        let mut order = Self { heads: BinaryHeap::with_capacity(heads.len()) };
        in_batches(0..heads.len(), |batch| heads[batch].iter().for_each(|&head| order.heads.push(head)));
        order
    }

    /// Replaces `batch` with the next slices: each one's start, and its position in the track. False at the end.
    #[inline(never)]
    pub fn fill(&mut self, track: &RawTrack, rebase: &Rebase, batch: &mut Vec<(Picos, u32)>) -> bool {
        batch.clear();
        let Self { heads } = self;
        let Some(mut first) = heads.pop() else { return false };
        // The heap is touched only when another run takes over.
        let mut second = heads.peek().copied();
        while batch.len() < BATCH {
            batch.push((first.start, first.index));
            if first.index + 1 == first.run_end {
                let Some(next) = heads.pop() else { return true };
                (first, second) = (next, heads.peek().copied());
                continue;
            }
            first = head(track, rebase, first.index + 1, first.run_end);
            if second.is_some_and(|second| second.precedes(&first)) {
                if let Some(mut top) = heads.peek_mut() {
                    std::mem::swap(&mut *top, &mut first);
                }
                second = heads.peek().copied();
            }
        }
        heads.push(first);
        true
    }
}

#[inline(always)]
fn head(track: &RawTrack, rebase: &Rebase, index: u32, run_end: u32) -> Head {
    let slice = track.slice(index);
    Head { start: rebase.time(slice.start), duration: slice.duration, index, run_end }
}
