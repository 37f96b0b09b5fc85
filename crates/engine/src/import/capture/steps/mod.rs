//! Finds a timeline's steps: from its marks, or else from what repeats.

mod drain;
mod repeats;
mod signs;

use crate::HashMap;
use crate::timeline::{Call, Role, SliceId, Span, Step, StepIndex, Timeline, TrackId};
use std::collections::BTreeMap;

/// One step, as one track has it.
#[derive(Clone, Copy)]
struct Mark {
    track: TrackId,
    span: Span,
    number: Option<i64>,
    slice: Option<SliceId>,
}

pub fn find(timeline: &mut Timeline) {
    // Digests bring their own.
    if timeline.digested_events.is_some() {
        return;
    }
    let (mut marks, inferred_from) = match marked(timeline) {
        marks if marks.is_empty() => signs::infer(timeline).or_else(|| repeats::infer(timeline)).unzip(),
        marks => (Some(marks), None),
    };
    let mut index = StepIndex { inferred_from: inferred_from.map(Into::into), ..StepIndex::default() };
    let (mut by_process, mut by_host) =
        (vec![Vec::new(); timeline.processes.len()], vec![Vec::new(); timeline.hosts.len()]);
    let marks = numbered(marks.take().unwrap_or_default());
    for &(number, Mark { track, span, slice, .. }) in &marks {
        let process = timeline.tracks[track.index()].process.index();
        by_process[process].push(Step { number, span });
        by_host[timeline.processes[process].host].push(Step { number, span });
        index.marks.extend(slice.map(|slice| (number, slice)));
    }
    timeline.processes.iter_mut().zip(by_process).for_each(|(process, steps)| process.steps = merged(steps));
    index.by_host = by_host.into_iter().map(merged).collect();
    timeline.step_index = index;
    let is_on_thread = |(_, mark): &(i64, Mark)| {
        !timeline.processes[timeline.tracks[mark.track.index()].process.index()].is_accelerator
    };
    if marks.iter().any(is_on_thread) {
        drain::fit_to_devices(timeline);
        drain::fit_to_cpu_programs(timeline, marks.iter().map(|(_, mark)| mark.track));
    }
    let of_processes = timeline.processes.iter().map(|process| &process.steps);
    timeline.steps = merged(of_processes.chain(&timeline.step_index.by_host).flatten().copied().collect());
}

/// Track by track, in time order.
fn slices_where(timeline: &Timeline, passes: impl Fn(&Call) -> bool) -> Vec<Mark> {
    let passing: Vec<_> = timeline.calls.iter().map(passes).collect();
    if !passing.contains(&true) {
        return Vec::new();
    }
    let (chosen, mut marks) = (timeline.slices_of(&passing), Vec::new());
    for lane in &timeline.lanes {
        let slices = chosen.members_in(lane.slices.clone()).map(SliceId::new);
        marks.extend(slices.map(|slice| Mark {
            track: lane.track,
            span: timeline.span_of(slice),
            number: None,
            slice: Some(slice),
        }));
    }
    marks.sort_by_key(|mark| (mark.track, mark.span.start));
    marks
}

/// A device's own `Steps` track is the best witness. Then come a serving engine's marks, the host's, and their copies.
fn marked(timeline: &Timeline) -> Vec<Mark> {
    let witnesses = [(Role::DeviceStep, false), (Role::Step, false), (Role::Step, true), (Role::DeviceStep, true)];
    for (role, is_numbered) in witnesses {
        let mut marks =
            slices_where(timeline, |call| call.role == role && timeline.label(call).step.is_some() == is_numbered);
        for mark in &mut marks {
            let Some(call) = mark.slice.map(|slice| timeline.call_of(slice)) else { continue };
            let named = || timeline.title(call).rsplit(' ').next()?.parse().ok().filter(|&number| number >= 0);
            mark.number = timeline.label(call).step.or_else(named);
        }
        let is_copy = role == Role::DeviceStep && is_numbered;
        marks.dedup_by(|next, kept| {
            let is_same =
                (next.track, next.number) == (kept.track, kept.number) && (is_copy || next.span.start < kept.span.end);
            // Of a serving engine's nested marks, the inner one is the forward pass.
            match next.number {
                Some(_) if is_same => kept.span = kept.span.union(next.span),
                None if is_same => *kept = *next,
                _ => {}
            }
            is_same
        });
        if !marks.is_empty() {
            return marks;
        }
    }
    Vec::new()
}

/// A mark without a number gets its place on its track. Numbers that start again, as with each epoch, count on.
fn numbered(marks: Vec<Mark>) -> Vec<(i64, Mark)> {
    let numbers = || marks.iter().filter_map(|mark| mark.number);
    let stride = numbers().max().zip(numbers().min()).map_or(0, |(most, least)| (most - least).saturating_add(1));
    let mut all = Vec::with_capacity(marks.len());
    for on_track in marks.chunk_by(|a, b| a.track == b.track) {
        let mut seen = HashMap::<i64, i64>::default();
        for (&mark, place) in on_track.iter().zip(0..) {
            let number = mark.number.unwrap_or(place);
            let earlier = seen.entry(number).and_modify(|count| *count += 1).or_default();
            all.push((number.saturating_add(earlier.saturating_mul(stride)), mark));
        }
    }
    all
}

/// One step for each number, in time order.
pub fn merged(marks: Vec<Step>) -> Vec<Step> {
    let mut spans = BTreeMap::<i64, Span>::new();
    for Step { number, span } in marks {
        spans.entry(number).and_modify(|known| *known = known.union(span)).or_insert(span);
    }
    let mut steps: Vec<_> = spans.into_iter().map(|(number, span)| Step { number, span }).collect();
    steps.sort_by_key(|step| step.span.start);
    steps
}
