//! Nests the slices of a track, gives each a call and a lane, and writes them lane by lane.

use super::clock::Rebase;
use super::order::TimeOrder;
use super::roles::{self, TrackKind};
use super::{RawSlice, RawTrack};
use crate::HashMap;
use crate::batch::{BATCH, in_batches};
use crate::import::{Fault, limits};
use crate::profile::{IdIndex, RowHash};
use crate::timeline::{Call, CallId, Lane, ProcessId, Role, SliceId, Slices, Timeline, TrackId};
use crate::units::{PS_PER_US, Picos};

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
    call_ids: IdIndex<CallId>,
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
    /// In time order.
    placements: Vec<Placement>,
}

#[derive(Clone, Copy)]
struct Placement {
    /// In the track.
    index: u32,
    call: CallId,
    lane: u32,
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
        let lane =
            if self.lanes.get(from).is_some_and(|lane| lane.0 <= start) { from } else { self.free_lane(from, start) };
        self.lanes[lane] = (end, self.lanes[lane].1 + 1);
        lane
    }

    #[inline(never)]
    fn free_lane(&mut self, from: usize, start: Picos) -> usize {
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
        lane
    }
}

impl Nester {
    pub fn new(timeline: &Timeline) -> Self {
        Self { roles: vec![None; timeline.labels.len()], ..Self::default() }
    }

    #[inline(always)]
    fn role(&mut self, timeline: &Timeline, kind: TrackKind, slice: &RawSlice) -> Role {
        let has_correlation = slice.correlation != 0;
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
    #[inline(never)]
    pub fn lay_out(&mut self, timeline: &mut Timeline, track: Placed) -> Result<(), Fault> {
        let (mut order, len) = (TimeOrder::new(&track.raw, track.rebase), track.raw.len());
        let mut nesting = Nesting { placements: Vec::with_capacity(len), ..Nesting::default() };
        let mut batch = Vec::new();
        while nesting.placements.len() < len {
            order.fill(&mut batch);
            self.nest(timeline, &track, &batch, &mut nesting);
            limits::CALLS.check(timeline.calls.len() as u64)?;
        }

        let (mut next_rows, mut row, first_lane) = (Vec::new(), timeline.slice_count(), timeline.lanes.len());
        for (_, len) in nesting.lanes.lanes {
            timeline.lanes.push(Lane { track: track.id, slices: row..row + len });
            next_rows.push(row);
            row += len;
        }
        timeline.tracks[track.id.index()].lanes = first_lane..timeline.lanes.len();
        in_batches(timeline.slice_count()..row, |batch| lengthen(&mut timeline.slices, batch.end));
        for placements in nesting.placements.chunks(BATCH) {
            self.write(timeline, &track, placements, &mut next_rows);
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
            let call = self.call(&mut timeline.calls, wanted, placements.last().map(|previous| previous.call));
            let lane = lanes.place(stack.last().map_or(0, |open| open.lane + 1), start, end);
            placements.push(Placement { index, call, lane: lane as u32 });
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
        self.look_up(calls, wanted, previous)
    }

    #[inline(never)]
    fn look_up(&mut self, calls: &mut Vec<Call>, wanted: Call, previous: Option<CallId>) -> CallId {
        let hash = RowHash::of(wanted);
        let call = self.call_ids.find(hash, |id| calls[id.index()] == wanted).unwrap_or_else(|| {
            calls.push(wanted);
            self.successors.push(CallId::new(0));
            self.call_ids.add(hash, CallId::new(calls.len() - 1))
        });
        previous.into_iter().for_each(|previous| self.successors[previous.index()] = call);
        call
    }

    #[inline(never)]
    fn write(&mut self, timeline: &mut Timeline, track: &Placed, placements: &[Placement], next_rows: &mut [usize]) {
        let columns = &mut timeline.slices;
        for &Placement { index, call, lane } in placements {
            let (slice, row) = (track.raw.slice(index), next_rows[lane as usize]);
            next_rows[lane as usize] += 1;
            let start = track.rebase.time(slice.start);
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

fn lengthen(columns: &mut Slices, len: usize) {
    columns.start.resize(len, 0);
    columns.end.resize(len, 0);
    columns.call.resize(len, CallId::new(0));
    columns.args.resize(len, None);
}

/// Whether an open slice that ends at `outer_end` holds one that began no earlier.
#[inline(always)]
fn holds(outer_end: Picos, start: Picos, end: Picos) -> bool {
    start < outer_end && end - outer_end <= ROUNDING.min(outer_end - start)
}
