//! Nests the slices of a track, gives each a call and a lane, and writes them lane by lane.

use super::clock::Rebase;
use super::roles::{self, TrackKind};
use super::{RawSlice, RawTrack};
use crate::HashMap;
use crate::import::{Fault, limits};
use crate::timeline::{Call, CallId, LabelId, Lane, ProcessId, Role, SliceId, Timeline, TrackId};
use crate::units::{PS_PER_US, Picos};
use std::cmp::Reverse;

/// Producers round starts and durations apart, so a child can end this much after its parent.
const ROUNDING: Picos = PS_PER_US;
/// Bounds the search for a free lane where very many slices overlap.
const MAX_LANE_PROBES: usize = 128;

/// A track that is ready to be laid out.
pub struct Placed<'a> {
    pub raw: RawTrack,
    pub id: TrackId,
    pub process: ProcessId,
    pub host: usize,
    pub kind: TrackKind,
    pub rebase: &'a Rebase,
}

#[derive(Default)]
pub struct Nester {
    call_ids: HashMap<(Option<CallId>, LabelId, ProcessId, Role, u32), CallId>,
    /// For each label, its role where it was last seen.
    roles: Vec<Option<(TrackKind, bool, Role)>>,
    /// By host and correlation id.
    launches: HashMap<(usize, u64), SliceId>,
}

struct Open {
    end: Picos,
    call: CallId,
    lane: usize,
}

/// The end of the last slice in each lane, and how many slices it has.
#[derive(Default)]
struct Lanes {
    lanes: Vec<(Picos, usize)>,
    cursor: usize,
}

impl Lanes {
    #[inline]
    fn place(&mut self, from: usize, start: Picos, end: Picos) -> usize {
        let count = self.lanes.len();
        let is_free = |lane: &usize| self.lanes[*lane].0 <= start;
        let near = (from..count).take(MAX_LANE_PROBES).find(is_free);
        let far = || (self.cursor.max(from)..count).chain(from..count).take(MAX_LANE_PROBES).find(is_free);
        let lane = near.or_else(far).unwrap_or(count);
        if near.is_none() {
            self.cursor = if lane < count { lane } else { (self.cursor + MAX_LANE_PROBES) % (count + 1) };
        }
        if lane == count {
            self.lanes.push((0, 0));
        }
        self.lanes[lane] = (end, self.lanes[lane].1 + 1);
        lane
    }
}

impl Nester {
    #[inline]
    pub fn role(&mut self, timeline: &Timeline, kind: TrackKind, slice: &RawSlice) -> Role {
        let has_correlation = slice.correlation != 0;
        if self.roles.is_empty() {
            self.roles = vec![None; timeline.labels.len()];
        }
        match &mut self.roles[slice.label.index()] {
            Some((seen_on, had_correlation, role)) if (*seen_on, *had_correlation) == (kind, has_correlation) => *role,
            known => {
                let role = roles::role(kind, &timeline.labels[slice.label.index()], &timeline.strings, has_correlation);
                *known = Some((kind, has_correlation, role));
                role
            }
        }
    }

    /// Tracks with launches must come before those with their kernels.
    pub fn lay_out(&mut self, timeline: &mut Timeline, track: Placed) -> Result<(), Fault> {
        let Placed { raw, id, process, host, kind, rebase } = track;
        let count = raw.len();
        let order = time_order(&raw, rebase);

        let mut lanes = Lanes::default();
        let mut stack: Vec<Open> = Vec::new();
        let mut placements = Vec::with_capacity(count);
        for &(start, index) in &order {
            let slice = raw.slice(index);
            let end = start + slice.duration;
            while stack.last().is_some_and(|open| !holds(open.end, start, end)) {
                stack.pop();
            }
            let role = self.role(timeline, kind, slice);
            let enclosing = stack.last().map(|open| open.call);
            let launch = self.launch_of(host, role, slice).map(|launch| timeline.slices.call[launch.index()]);
            let key = (launch.or(enclosing), slice.label, process, role, stack.len() as u32 + 1);
            let call = *self.call_ids.entry(key).or_insert_with(|| {
                timeline.calls.push(Call { parent: key.0, label: slice.label, process, role, depth: key.4 });
                CallId::new(timeline.calls.len() - 1)
            });
            limits::CALLS.check(timeline.calls.len() as u64)?;
            let lane = lanes.place(stack.last().map_or(0, |open| open.lane + 1), start, end);
            placements.push((call, lane as u32));
            // Kernels that overlap ran side by side.
            if !role.is_on_device() || kind == TrackKind::XlaOps {
                stack.push(Open { end, call, lane });
            }
        }

        let mut next_row = Vec::with_capacity(lanes.lanes.len());
        let mut row = timeline.slice_count();
        timeline.tracks[id.index()].lanes = timeline.lanes.len()..timeline.lanes.len() + lanes.lanes.len();
        for (_, len) in lanes.lanes {
            timeline.lanes.push(Lane { track: id, slices: row..row + len });
            next_row.push(row);
            row += len;
        }
        let columns = &mut timeline.slices;
        columns.start.resize(row, 0);
        columns.end.resize(row, 0);
        columns.call.resize(row, CallId::new(0));
        columns.args.resize(row, None);
        for (&(start, index), (call, lane)) in order.iter().zip(placements) {
            let (slice, row) = (raw.slice(index), next_row[lane as usize]);
            next_row[lane as usize] += 1;
            (columns.start[row], columns.end[row]) = (start, start + slice.duration);
            (columns.call[row], columns.args[row]) = (call, slice.args);
            if slice.correlation != 0 {
                let role = timeline.calls[call.index()].role;
                if role == Role::Launch {
                    self.launches.entry((host, slice.correlation)).or_insert(SliceId::new(row));
                }
                timeline.launches.extend(self.launch_of(host, role, slice).map(|launch| (launch, SliceId::new(row))));
            }
        }
        Ok(())
    }

    #[inline]
    fn launch_of(&self, host: usize, role: Role, slice: &RawSlice) -> Option<SliceId> {
        role.is_on_device().then(|| self.launches.get(&(host, slice.correlation)).copied()).flatten()
    }
}

/// Starts with their slices' positions: earlier first, then longer first, then in file order.
fn time_order(raw: &RawTrack, rebase: &Rebase) -> Vec<(Picos, u32)> {
    let mut order = Vec::with_capacity(raw.len());
    order.extend(raw.slices().zip(0..).map(|(slice, index)| (rebase.time(slice.start), index)));
    // Files are made of sorted runs, which this sort merges without sorting them again.
    order.sort_by_key(|&(start, _)| start);
    for tied in order.chunk_by_mut(|a, b| a.0 == b.0).filter(|tied| tied.len() > 1) {
        tied.sort_by_key(|&(_, index)| Reverse(raw.slice(index).duration));
    }
    order
}

/// Whether an open slice that ends at `outer_end` holds one that began no earlier.
#[inline]
fn holds(outer_end: Picos, start: Picos, end: Picos) -> bool {
    start < outer_end && end - outer_end <= ROUNDING.min(outer_end - start)
}
