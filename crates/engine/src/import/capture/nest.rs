//! Nests the slices of a track, gives each a call and a lane, and writes them lane by lane.

use super::clock::Rebase;
use super::correlations::Correlations;
use super::lanes::{Lanes, Seat};
use super::order::TimeOrder;
use super::{RawSlice, RawTrack, Spare};
use crate::HashMap;
use crate::import::{Fault, limits};
use crate::producers::{Named, Pass, TrackKind};
use crate::profile::{IdIndex, RowHash};
use crate::timeline::{Call, CallId, LabelId, Lane, ProcessId, ProducerSet, Role, SliceId, Slices, Timeline, TrackId};
use crate::units::{PS_PER_US, Picos};

/// Producers round starts and durations apart, so a child can end this much after its parent.
const ROUNDING: Picos = PS_PER_US;

/// What a slice's role depends on, besides the slice.
type Setting = (ProducerSet, TrackKind);

/// A track that is ready to be laid out.
pub struct Placed<'a> {
    pub raw: RawTrack,
    pub id: TrackId,
    pub process: ProcessId,
    pub host: usize,
    pub kind: Setting,
    pub rebase: &'a Rebase,
}

#[derive(Default)]
pub struct Nester {
    call_ids: IdIndex<CallId>,
    /// For each call, the one that last came after it.
    successors: Vec<CallId>,
    /// For each label, its role where it was last seen.
    roles: Vec<Option<(Setting, bool, Role)>>,
    correlations: Correlations,
    /// By host and sequence number: the home of the forward op.
    homes: HashMap<(usize, u64), Option<CallId>>,
    /// By label: whether it is an autograd node.
    is_backward: Vec<Option<bool>>,
    has_homes: bool,
}

/// A slice with a correlation or a sequence number.
struct Tied<'a> {
    slice: &'a RawSlice,
    role: Role,
    seat: Seat,
    host: usize,
    producers: ProducerSet,
}

/// How far one track has been nested.
struct Nesting {
    lanes: Lanes,
    innermost: Open,
    around: Vec<Open>,
    previous: Option<CallId>,
}

/// A slice that later ones may lie in.
#[derive(Clone, Copy)]
struct Open {
    end: Picos,
    call: Option<CallId>,
    lane_below: u32,
    /// Where the gradients of the ops in it are put: the innermost module, or outside those the innermost Python frame.
    home: Option<CallId>,
    is_in_module: bool,
    is_backward: bool,
}

impl Open {
    /// What the outermost slices lie in.
    const TRACK: Self =
        Self { end: Picos::MAX, call: None, lane_below: 0, home: None, is_in_module: false, is_backward: false };
}

/// A nested slice needs its label and its correlation no more, and keeps its call and its seat in their place. New
/// memory for those would take longer to touch than nesting does.
impl RawSlice {
    #[inline(always)]
    fn settle(&mut self, call: CallId, seat: Seat) {
        (self.label, self.spare) = (LabelId::new(call.index()), Spare::of_seat(seat));
    }

    #[inline(always)]
    fn settled(&self) -> (CallId, Seat) {
        (CallId::new(self.label.index()), self.spare.seat())
    }
}

impl Nester {
    pub fn new(timeline: &Timeline) -> Self {
        Self {
            roles: vec![None; timeline.labels.len()],
            is_backward: vec![None; timeline.labels.len()],
            ..Self::default()
        }
    }

    #[inline(always)]
    fn role(&mut self, timeline: &Timeline, kind: Setting, slice: &RawSlice) -> Role {
        let has_correlation = slice.spare.correlation() != 0;
        match &mut self.roles[slice.label.index()] {
            Some((seen_on, had_correlation, role)) if (*seen_on, *had_correlation) == (kind, has_correlation) => *role,
            known => {
                let named = Named::new(&timeline.labels[slice.label.index()], &timeline.strings);
                let role = kind.0.role(kind.1, &named, has_correlation);
                *known = Some((kind, has_correlation, role));
                role
            }
        }
    }

    #[inline(never)]
    fn any_on_device(&mut self, timeline: &Timeline, kind: Setting, slices: &[RawSlice]) -> bool {
        slices.iter().any(|slice| self.role(timeline, kind, slice).is_on_device())
    }

    pub fn has_kernels(&mut self, timeline: &Timeline, track: &Placed) -> bool {
        track.raw.chunks.iter().any(|slices| self.any_on_device(timeline, track.kind, slices))
    }

    /// To be asked once [`Self::has_kernels`] has seen every track. Forward passes must be nested before their gradients.
    pub fn put_forward_passes_first(&self, tracks: &mut [Placed]) {
        // Autograd's thread can have frames too, as of a hook. The later sort counts most.
        for wanted in [Role::Python, Role::Module] {
            let is_wanted = |role: &Option<(Setting, bool, Role)>| role.is_some_and(|(.., role)| role == wanted);
            if self.roles.iter().any(is_wanted) {
                tracks.sort_by_cached_key(|track| {
                    !track.raw.slices().any(|slice| is_wanted(&self.roles[slice.label.index()]))
                });
            }
        }
    }

    /// The timeline's columns have their full length already. Tracks with launches must come before those with their kernels.
    #[inline(never)]
    pub fn lay_out(&mut self, timeline: &mut Timeline, mut track: Placed) -> Result<(), Fault> {
        let (mut order, mut batch) = (TimeOrder::new(&track.raw, track.rebase), Vec::new());
        let mut nesting =
            Nesting { lanes: Lanes::default(), innermost: Open::TRACK, around: Vec::new(), previous: None };
        while order.fill(&track.raw, track.rebase, &mut batch) {
            self.nest(timeline, &mut track, &batch, &mut nesting);
            limits::CALLS.check(timeline.calls.len() as u64)?;
        }

        let (mut row, first_lane) = (timeline.lanes.last().map_or(0, |lane| lane.slices.end), timeline.lanes.len());
        for len in nesting.lanes.lengths() {
            timeline.lanes.push(Lane { track: track.id, slices: row..row + len });
            row += len;
        }
        timeline.tracks[track.id.index()].lanes = first_lane..timeline.lanes.len();
        for slices in track.raw.chunks {
            write(&mut timeline.slices, &timeline.lanes[first_lane..], &slices, track.rebase);
        }
        Ok(())
    }

    /// The calls to the runtime that have a correlation, and no slice on a device with it.
    pub fn calls_without_kernels(&self, lanes: &[Lane]) -> Vec<SliceId> {
        self.correlations.without_kernels().map(|seat| SliceId::new(row_of(lanes, seat))).collect()
    }

    /// Each launch with a slice that it launched, once every track is laid out.
    pub fn launches(self, lanes: &[Lane]) -> Vec<(SliceId, SliceId)> {
        let slice = |seat| SliceId::new(row_of(lanes, seat));
        self.correlations.launched.into_iter().map(|[launch, kernel]| (slice(launch), slice(kernel))).collect()
    }

    #[inline(never)]
    fn nest(&mut self, timeline: &mut Timeline, track: &mut Placed, batch: &[(Picos, u32)], nesting: &mut Nesting) {
        let (mut outer, mut previous) = (nesting.innermost, nesting.previous);
        for &(start, index) in batch {
            let slice = track.raw.slice_mut(index);
            let end = start + slice.duration;
            while !holds(outer.end, start, end) {
                outer = nesting.around.pop().unwrap_or(Open::TRACK);
            }
            let role = self.role(timeline, track.kind, slice);
            let seat = nesting.lanes.seat(outer.lane_below as usize, start, end);
            let in_timeline = Seat { lane: timeline.lanes.len() as u32 + seat.lane, ..seat };
            let (mut parent, mut is_backward) = (outer.call, outer.is_backward);
            if !slice.spare.is_empty() {
                let tied = Tied { slice, role, seat: in_timeline, host: track.host, producers: track.kind.0 };
                (parent, is_backward) = self.parent_of(timeline, tied, outer);
            }
            let depth = nesting.around.len() as u32 + 1;
            let wanted = Call { parent, label: slice.label, process: track.process, role, depth };
            let call = self.call(timeline, (wanted, outer.call), previous);
            previous = Some(call);
            if role == Role::Launch && slice.spare.correlation() != 0 {
                self.correlations.add_launch((track.host, slice.spare.correlation()), call, in_timeline);
            }
            slice.settle(call, seat);
            // Kernels that overlap ran side by side.
            if !role.is_on_device() || track.kind.1 == TrackKind::XlaOps {
                let mut home = outer.home;
                if role == Role::Module || (role == Role::Python && !outer.is_in_module) {
                    (home, self.has_homes) = (Some(call), true);
                }
                let is_in_module = outer.is_in_module || role == Role::Module;
                nesting.around.push(outer);
                outer = Open { end, call: Some(call), lane_below: seat.lane + 1, home, is_in_module, is_backward };
            }
        }
        (nesting.innermost, nesting.previous) = (outer, previous);
    }

    /// The call that a slice goes under, and whether it is part of a backward pass.
    #[inline(always)]
    fn parent_of(&mut self, timeline: &Timeline, tied: Tied, outer: Open) -> (Option<CallId>, bool) {
        let Tied { slice, role, seat, host, producers } = tied;
        if let Some(sequence) = slice.spare.sequence().filter(|_| self.has_homes && !outer.is_backward) {
            if self.is_backward(timeline, producers, slice.label) {
                return (self.homes.get(&(host, sequence)).copied().flatten().or(outer.call), true);
            }
            // Ops that need no gradient have the number of the next one that does.
            self.homes.insert((host, sequence), outer.home);
        }
        let launch =
            if role.is_on_device() { self.correlations.link((host, slice.spare.correlation()), seat) } else { None };
        (launch.or(outer.call), outer.is_backward)
    }

    fn is_backward(&mut self, timeline: &Timeline, producers: ProducerSet, label: LabelId) -> bool {
        *self.is_backward[label.index()].get_or_insert_with(|| {
            let title = &timeline.strings[timeline.labels[label.index()].title];
            producers.ask(|producer| producer.pass_of_scope(title)) == Some(Pass::Backward)
        })
    }

    /// Programs repeat themselves, so what followed the previous call last time usually spares the look-up.
    #[inline(always)]
    fn call(&mut self, timeline: &mut Timeline, wanted: Nested, previous: Option<CallId>) -> CallId {
        let guess = previous.map(|previous| self.successors[previous.index()]);
        if let Some(guess) = guess.filter(|&guess| is_call(timeline, guess, &wanted)) {
            return guess;
        }
        self.look_up(timeline, wanted, previous)
    }

    #[inline(never)]
    fn look_up(&mut self, timeline: &mut Timeline, wanted: Nested, previous: Option<CallId>) -> CallId {
        // Two words hash much sooner than six fields. Calls seldom differ in role alone, and never in depth.
        let (Call { parent, label, process, .. }, encloser) = wanted;
        let word = |call: Option<CallId>, id: usize| call.map_or(0, |call| call.index() as u64 + 1) << 32 | id as u64;
        let hash =
            RowHash::of(u128::from(word(parent, label.index())) << 64 | u128::from(word(encloser, process.index())));
        let call = self.call_ids.find(hash, |id| is_call(timeline, id, &wanted)).unwrap_or_else(|| {
            timeline.calls.push(wanted.0);
            timeline.enclosers.push(wanted.1);
            self.successors.push(CallId::new(0));
            self.call_ids.add(hash, CallId::new(timeline.calls.len() - 1))
        });
        if let Some(previous) = previous {
            self.successors[previous.index()] = call;
        }
        call
    }
}

/// A call, and the one around it on its own track.
type Nested = (Call, Option<CallId>);

#[inline(always)]
fn is_call(timeline: &Timeline, id: CallId, (call, encloser): &Nested) -> bool {
    timeline.calls[id.index()] == *call && timeline.enclosers[id.index()] == *encloser
}

#[inline(always)]
fn row_of(lanes: &[Lane], seat: Seat) -> usize {
    lanes[seat.lane as usize].slices.start + seat.place as usize
}

#[inline(never)]
fn write(columns: &mut Slices, lanes: &[Lane], slices: &[RawSlice], rebase: &Rebase) {
    for slice in slices {
        let ((call, seat), start) = (slice.settled(), rebase.time(slice.start));
        let row = row_of(lanes, seat);
        (columns.start[row], columns.end[row]) = (start, start + slice.duration);
        (columns.call[row], columns.args[row]) = (call, slice.args);
    }
}

/// Whether an open slice that ends at `outer_end` holds one that began no earlier.
#[inline(always)]
fn holds(outer_end: Picos, start: Picos, end: Picos) -> bool {
    start < outer_end && end - outer_end <= ROUNDING.min(outer_end - start)
}
