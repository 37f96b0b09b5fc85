//! Nests the slices of a track, gives each a call and a lane, and writes them lane by lane.

use super::clock::Rebase;
use super::roles::{self, TrackKind};
use super::{RawSlice, RawTrack};
use crate::HashMap;
use crate::import::{Fault, limits};
use crate::timeline::{Call, CallId, Lane, ProcessId, Role, SliceId, Slices, Timeline, TrackId};
use crate::units::{PS_PER_US, Picos};
use std::cmp::Reverse;

/// Producers round starts and durations apart, so a child can end this much after its parent.
const ROUNDING: Picos = PS_PER_US;
/// Bounds the search for a free lane where very many slices overlap.
const MAX_LANE_PROBES: usize = 128;
/// A browser swaps in a function's optimised code only between calls, so long loops are split into calls this long.
const BATCH: usize = 4096;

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
    call_ids: HashMap<Call, CallId>,
    /// For each call, the one that last came after it.
    successors: Vec<CallId>,
    /// For each label, its role where it was last seen.
    roles: Vec<Option<(TrackKind, bool, Role)>>,
    /// By host and correlation id.
    launches: HashMap<(usize, u64), SliceId>,
}

/// How far one track has been nested.
#[derive(Default)]
struct Nesting {
    lanes: Lanes,
    stack: Vec<Open>,
    /// Each slice's call and lane, in time order.
    placements: Vec<(CallId, u32)>,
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
    #[inline(always)]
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
    #[inline(always)]
    fn role(&mut self, timeline: &Timeline, kind: TrackKind, slice: &RawSlice) -> Role {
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

    #[inline(never)]
    fn any_on_device(&mut self, timeline: &Timeline, kind: TrackKind, slices: &[RawSlice]) -> bool {
        slices.iter().any(|slice| self.role(timeline, kind, slice).is_on_device())
    }

    pub fn has_kernels(&mut self, timeline: &Timeline, track: &Placed) -> bool {
        track.raw.chunks.iter().any(|slices| self.any_on_device(timeline, track.kind, slices))
    }

    /// Tracks with launches must come before those with their kernels.
    pub fn lay_out(&mut self, timeline: &mut Timeline, track: Placed) -> Result<(), Fault> {
        let order = time_order(&track.raw, track.rebase);
        let mut nesting = Nesting { placements: Vec::with_capacity(order.len()), ..Nesting::default() };
        for batch in order.chunks(BATCH) {
            self.nest(timeline, &track, batch, &mut nesting);
            limits::CALLS.check(timeline.calls.len() as u64)?;
        }

        let (mut next_rows, mut row, first_lane) = (Vec::new(), timeline.slice_count(), timeline.lanes.len());
        for (_, len) in nesting.lanes.lanes {
            timeline.lanes.push(Lane { track: track.id, slices: row..row + len });
            next_rows.push(row);
            row += len;
        }
        timeline.tracks[track.id.index()].lanes = first_lane..timeline.lanes.len();
        for end in (timeline.slice_count()..row).step_by(BATCH).skip(1).chain([row]) {
            lengthen(&mut timeline.slices, end);
        }
        for (batch, placements) in order.chunks(BATCH).zip(nesting.placements.chunks(BATCH)) {
            self.write(timeline, &track, batch, placements, &mut next_rows);
        }
        Ok(())
    }

    #[inline(never)]
    fn nest(&mut self, timeline: &mut Timeline, track: &Placed, batch: &[(Picos, u32)], nesting: &mut Nesting) {
        let Nesting { lanes, stack, placements } = nesting;
        for &(start, index) in batch {
            let slice = track.raw.slice(index);
            let end = start + slice.duration;
            while stack.last().is_some_and(|open| !holds(open.end, start, end)) {
                stack.pop();
            }
            let role = self.role(timeline, track.kind, slice);
            let launch = self.launch_of(track.host, role, slice).map(|launch| timeline.slices.call[launch.index()]);
            let parent = launch.or(stack.last().map(|open| open.call));
            let wanted =
                Call { parent, label: slice.label, process: track.process, role, depth: stack.len() as u32 + 1 };
            let call = self.call(&mut timeline.calls, wanted, placements.last().map(|&(previous, _)| previous));
            let lane = lanes.place(stack.last().map_or(0, |open| open.lane + 1), start, end);
            placements.push((call, lane as u32));
            // Kernels that overlap ran side by side.
            if !role.is_on_device() || track.kind == TrackKind::XlaOps {
                stack.push(Open { end, call, lane });
            }
        }
    }

    /// Programs repeat themselves, so what followed the previous call last time usually spares the look-up.
    #[inline(always)]
    fn call(&mut self, calls: &mut Vec<Call>, wanted: Call, previous: Option<CallId>) -> CallId {
        let guess = previous.map(|previous| self.successors[previous.index()]);
        if let Some(guess) = guess.filter(|guess| calls[guess.index()] == wanted) {
            return guess;
        }
        let call = *self.call_ids.entry(wanted).or_insert_with(|| {
            calls.push(wanted);
            self.successors.push(CallId::new(0));
            CallId::new(calls.len() - 1)
        });
        previous.into_iter().for_each(|previous| self.successors[previous.index()] = call);
        call
    }

    #[inline(never)]
    fn write(
        &mut self,
        timeline: &mut Timeline,
        track: &Placed,
        batch: &[(Picos, u32)],
        placements: &[(CallId, u32)],
        next_rows: &mut [usize],
    ) {
        let columns = &mut timeline.slices;
        for (&(start, index), &(call, lane)) in batch.iter().zip(placements) {
            let (slice, row) = (track.raw.slice(index), next_rows[lane as usize]);
            next_rows[lane as usize] += 1;
            (columns.start[row], columns.end[row]) = (start, start + slice.duration);
            (columns.call[row], columns.args[row]) = (call, slice.args);
            if slice.correlation != 0 {
                let role = timeline.calls[call.index()].role;
                if role == Role::Launch {
                    self.launches.entry((track.host, slice.correlation)).or_insert(SliceId::new(row));
                }
                timeline
                    .launches
                    .extend(self.launch_of(track.host, role, slice).map(|launch| (launch, SliceId::new(row))));
            }
        }
    }

    #[inline(always)]
    fn launch_of(&self, host: usize, role: Role, slice: &RawSlice) -> Option<SliceId> {
        role.is_on_device().then(|| self.launches.get(&(host, slice.correlation)).copied()).flatten()
    }
}

#[inline(never)]
fn lengthen(columns: &mut Slices, len: usize) {
    columns.start.resize(len, 0);
    columns.end.resize(len, 0);
    columns.call.resize(len, CallId::new(0));
    columns.args.resize(len, None);
}

#[inline(never)]
fn list_starts(slices: &[RawSlice], rebase: &Rebase, order: &mut Vec<(Picos, u32)>) {
    order.extend(slices.iter().zip(order.len() as u32..).map(|(slice, index)| (rebase.time(slice.start), index)));
}

/// Starts with their slices' positions: earlier first, then longer first, then in file order.
fn time_order(raw: &RawTrack, rebase: &Rebase) -> Vec<(Picos, u32)> {
    let mut order = Vec::with_capacity(raw.len());
    raw.chunks.iter().for_each(|slices| list_starts(slices, rebase, &mut order));
    // Files are made of sorted runs, which this sort merges without sorting them again.
    order.sort_by_key(|&(start, _)| start);
    for tied in order.chunk_by_mut(|a, b| a.0 == b.0).filter(|tied| tied.len() > 1) {
        tied.sort_by_key(|&(_, index)| Reverse(raw.slice(index).duration));
    }
    order
}

/// Whether an open slice that ends at `outer_end` holds one that began no earlier.
#[inline(always)]
fn holds(outer_end: Picos, start: Picos, end: Picos) -> bool {
    start < outer_end && end - outer_end <= ROUNDING.min(outer_end - start)
}
