//! Joins begins with their ends, which can come in any order.

use crate::HashMap;
use crate::import::Fault;
use crate::import::capture::{Capture, RawSlice, Spare, Tables, TrackIndex};
use crate::profile::Trouble;
use crate::timeline::{ArgsId, Label, LabelId};

/// Halves can pair only within one group: a thread, or an async id.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Group {
    Thread(TrackIndex),
    Async(u64),
}

pub struct Half {
    pub time: i128,
    pub offset: u64,
    pub args: Option<ArgsId>,
    /// `None` for an end.
    pub begins: Option<(TrackIndex, LabelId)>,
    pub correlation: u64,
}

#[derive(Default)]
pub struct Pairs {
    group_numbers: HashMap<Group, u32>,
    halves: Vec<(u32, Half)>,
}

impl Pairs {
    pub fn add(&mut self, group: Group, half: Half) {
        let next = self.group_numbers.len() as u32;
        self.halves.push((*self.group_numbers.entry(group).or_insert(next), half));
    }

    /// `latest` is the last time in the file, to which a begin without an end is drawn.
    pub fn finish(mut self, tables: &mut Tables, capture: &mut Capture, latest: i128) -> Result<(), Fault> {
        self.halves.sort_unstable_by_key(|(group, half)| (*group, half.time, half.offset));
        tables.args.seal();
        for group in self.halves.chunk_by(|a, b| a.0 == b.0) {
            let mut open = Vec::new();
            let mut closed = Vec::new();
            for (_, half) in group {
                if let Some(begins) = half.begins {
                    open.push((begins, half));
                } else if let Some((begins, begin)) = open.pop() {
                    closed.push((begins, begin, half.time, joined_args(tables, begin.args, half.args)));
                } else {
                    tables.notices.add(Trouble::StrayEnd, Some(half.offset));
                }
            }
            for ((track, label), begin) in open {
                tables.notices.add(Trouble::UnclosedBegin, Some(begin.offset));
                let label = tables.label(Label { is_derived: true, ..tables.labels[label.index()] });
                closed.push(((track, label), begin, latest, begin.args));
            }
            // Of two slices with the same times, the one that began first is the outer one.
            closed.sort_unstable_by_key(|(_, begin, ..)| (begin.time, begin.offset));
            for ((track, label), begin, end, args) in closed {
                let (start, duration) =
                    (capture.clock.stamp(begin.time), tables.duration(Some(end - begin.time), None));
                capture.push(
                    track,
                    RawSlice { start, duration, label, args, spare: Spare::of_correlation(begin.correlation) },
                );
            }
        }
        tables.check_limits(capture)
    }
}

fn joined_args(tables: &mut Tables, begin: Option<ArgsId>, end: Option<ArgsId>) -> Option<ArgsId> {
    let (Some(begin), Some(end)) = (begin, end) else { return begin.or(end) };
    let records = [begin, end].map(|id| tables.args.with_record(id, <[u8]>::to_vec));
    Some(tables.args.push(&records.concat()))
}
