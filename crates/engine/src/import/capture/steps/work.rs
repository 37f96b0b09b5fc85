//! How much each of a host's steps ran, by which one that is cut or empty is known.

use crate::HashMap;
use crate::profile::StrId;
use crate::timeline::{Bits, Role, SliceId, Step, Timeline, TrackId};
use crate::units::Picos;
use std::cell::OnceCell;
use std::ops::Range;

#[derive(Clone, Copy, Default)]
pub struct Work {
    pub count: usize,
    /// The start and the name of its first slice, and of its last.
    pub first: Option<(Picos, StrId)>,
    pub last: Option<(Picos, StrId)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    OnDevice,
    Ops,
}

/// The slices of each kind, found once for all hosts.
#[derive(Default)]
pub struct ByKind([OnceCell<Bits>; 2]);

impl ByKind {
    fn of(&self, timeline: &Timeline, kind: Kind) -> &Bits {
        self.0[kind as usize].get_or_init(|| {
            let is_work = |role: Role| if kind == Kind::OnDevice { role.is_on_device() } else { role == Role::Op };
            timeline.slices_of(&timeline.calls.iter().map(|call| is_work(call.role)).collect::<Vec<_>>())
        })
    }
}

/// For each of `steps`: the slices of a kind that begin in it.
pub fn in_steps(timeline: &Timeline, host: usize, steps: &[Step], slices: &ByKind, kind: Kind) -> Vec<Work> {
    let places: HashMap<i64, usize> = steps.iter().enumerate().map(|(place, step)| (step.number, place)).collect();
    let mut all = vec![Work::default(); steps.len()];
    let chosen = slices.of(timeline, kind);
    for (id, track) in timeline.tracks.iter().enumerate() {
        let process = &timeline.processes[track.process.index()];
        if process.host != host || (kind == Kind::OnDevice && !process.is_accelerator) {
            continue;
        }
        let on_track = timeline.steps_on(TrackId::new(id));
        for lane in timeline.lanes_of(track).iter().filter(|lane| chosen.first_in(lane.slices.clone()).is_some()) {
            let starts = &timeline.slices.start[lane.slices.clone()];
            let Some(&last_start) = starts.last() else { continue };
            let from = on_track.partition_point(|step| step.span.end <= starts[0]);
            for step in on_track[from..].iter().take_while(|step| step.span.start <= last_start) {
                let Some(&place) = places.get(&step.number) else { continue };
                let slice_at = |time| lane.slices.start + starts.partition_point(|&start| start < time);
                all[place].add(timeline, chosen, slice_at(step.span.start)..slice_at(step.span.end));
            }
        }
    }
    all
}

impl Work {
    /// `slices` are of one lane.
    fn add(&mut self, timeline: &Timeline, chosen: &Bits, slices: Range<usize>) {
        let Some((first, last)) = chosen.first_in(slices.clone()).zip(chosen.last_in(slices.clone())) else { return };
        self.count += chosen.count_in(slices);
        let edge = |slice| (timeline.slices.start[slice], timeline.label(timeline.call_of(SliceId::new(slice))).title);
        if self.first.is_none_or(|(start, _)| edge(first).0 < start) {
            self.first = Some(edge(first));
        }
        if self.last.is_none_or(|(start, _)| edge(last).0 > start) {
            self.last = Some(edge(last));
        }
    }
}
