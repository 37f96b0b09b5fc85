//! Finds a timeline's extent, its steps, and where its work lies.

use crate::producers::Named;
use crate::timeline::{Bits, Call, ProducerSet, Role, SliceId, Span, Step, Timeline};
use std::collections::BTreeMap;

const SAMPLES: usize = 2000;
/// A slice is a stray if it lies farther from the bulk than this many times the bulk's length.
const STRAY_DISTANCE: i64 = 20;

#[inline(never)]
pub fn find(timeline: &mut Timeline) {
    let slice_ends = timeline.lanes.iter().map(|lane| timeline.slices.end[lane.slices.end - 1]);
    let counter_ends = timeline.counters.iter().filter_map(|counter| counter.times.last().copied());
    timeline.span = Span { start: 0, end: slice_ends.chain(counter_ends).max().unwrap_or(0) };
    timeline.activity = activity(timeline).unwrap_or(timeline.span);
    let marks = step_marks(timeline);
    timeline.steps = merged(marks.concat());
    timeline.processes.iter_mut().zip(marks).for_each(|(process, marks)| process.steps = merged(marks));
}

fn slices_where(timeline: &Timeline, passes: impl Fn(&Call) -> bool) -> Option<Bits> {
    let passing: Vec<_> = timeline.calls.iter().map(passes).collect();
    passing.contains(&true).then(|| timeline.slices_of(&passing))
}

fn activity(timeline: &Timeline) -> Option<Span> {
    let is_work =
        |slice: &SliceId| timeline.span_of(*slice).duration() > 0 && timeline.call_of(*slice).role.is_counted();
    let sampled = (0..timeline.slice_count()).step_by(timeline.slice_count() / SAMPLES + 1).map(SliceId::new);
    let mut spans: Vec<_> = sampled.filter(is_work).map(|slice| timeline.span_of(slice)).collect();
    spans.sort_unstable_by_key(|span| span.start);
    let tail = spans.len() / 20;
    let bulk = spans[tail..spans.len() - tail].iter().copied().reduce(Span::union)?;
    let margin = bulk.duration().saturating_mul(STRAY_DISTANCE);
    let near = Span { start: bulk.start.saturating_sub(margin), end: bulk.end.saturating_add(margin) };
    let edges = timeline.lanes.iter().flat_map(|lane| {
        let mut work = timeline.overlapping(lane, near).map(SliceId::new).filter(is_work);
        work.next().into_iter().chain(work.next_back())
    });
    edges.map(|slice| timeline.span_of(slice)).reduce(Span::union)
}

/// By process. A device's own `Steps` track is the best witness, then the host's marks, then TensorFlow 1's session runs.
fn step_marks(timeline: &Timeline) -> Vec<Vec<Step>> {
    let on_steps_track = |call: &Call| call.role == Role::DeviceStep && timeline.label(call).step.is_none();
    let markers = slices_where(timeline, on_steps_track)
        .or_else(|| slices_where(timeline, |call| call.role == Role::Step))
        .or_else(|| slices_where(timeline, |call| call.role == Role::DeviceStep))
        .or_else(|| {
            slices_where(timeline, |call| {
                let named = Named::new(timeline.label(call), &timeline.strings);
                ProducerSet::of_call(timeline, call).iter().any(|producer| producer.stands_for_step(&named))
            })
        });
    let Some(markers) = markers else { return Vec::new() };
    let mut marks = vec![Vec::new(); timeline.processes.len()];
    for lane in &timeline.lanes {
        for (position, slice) in (0..).zip(markers.members_in(lane.slices.clone()).map(SliceId::new)) {
            let (call, span) = (timeline.call_of(slice), timeline.span_of(slice));
            let named = || timeline.title(call).rsplit(' ').next()?.parse().ok().filter(|&number| number >= 0);
            let number = timeline.label(call).step.or_else(named).unwrap_or(position);
            marks[call.process.index()].push(Step { number, span });
        }
    }
    marks
}

/// One step for each number, in time order.
fn merged(marks: Vec<Step>) -> Vec<Step> {
    let mut spans = BTreeMap::<i64, Span>::new();
    for Step { number, span } in marks {
        spans.entry(number).and_modify(|known| *known = known.union(span)).or_insert(span);
    }
    let mut steps: Vec<_> = spans.into_iter().map(|(number, span)| Step { number, span }).collect();
    steps.sort_by_key(|step| step.span.start);
    steps
}
