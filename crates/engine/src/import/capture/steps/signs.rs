//! Steps from slices that run once in each: a session's runs, a program's, an optimizer's steps.

use super::{Mark, slices_where};
use crate::HashMap;
use crate::producers::StepSign;
use crate::timeline::{Call, ProducerSet, Role, Span, Timeline};
use crate::units::Picos;

pub fn infer(timeline: &Timeline) -> Option<(Vec<Mark>, &'static str)> {
    let sign = |call: &Call| match call.role {
        Role::Program => Some((StepSign::Whole, "the runs of the costliest program")),
        Role::Marker | Role::Kernel | Role::Transfer | Role::Launch | Role::Python => None,
        _ => ProducerSet::of_call(timeline, call).ask(|producer| producer.step_sign(timeline.title(call))),
    };
    let mut marks = slices_where(timeline, |call| sign(call).is_some());
    let call = |mark: &Mark| timeline.call_of(mark.slice.expect("it is a slice's"));
    if marks.iter().any(|mark| call(mark).role == Role::Program) {
        marks.retain(|mark| call(mark).role == Role::Program);
    }
    marks.dedup_by(|next, kept| next.track == kept.track && next.span.start < kept.span.end);

    let mut totals = HashMap::<_, (Picos, usize)>::default();
    for mark in &marks {
        let (time, runs) = totals.entry(timeline.title(call(mark))).or_default();
        (*time, *runs) = (time.saturating_add(mark.span.duration()), *runs + 1);
    }
    let (title, _) = totals.into_iter().max_by_key(|&(title, (time, runs))| (runs > 1, time, title))?;
    marks.retain(|mark| timeline.title(call(mark)) == title);
    let (sign, what) = sign(call(marks.first()?))?;
    if marks.len() < 2 && (sign != StepSign::Whole || call(&marks[0]).role == Role::Program) {
        return None;
    }
    for on_track in marks.chunk_by_mut(|a, b| a.track == b.track) {
        stretch(timeline, on_track, sign);
    }
    Some((marks, what))
}

/// Makes each of one track's signs reach to its neighbour.
fn stretch(timeline: &Timeline, marks: &mut [Mark], sign: StepSign) {
    let spans: Vec<_> = marks.iter().map(|mark| mark.span).collect();
    for (place, mark) in marks.iter_mut().enumerate() {
        mark.span = match (sign, place.checked_sub(1), spans.get(place + 1)) {
            (StepSign::Start, _, Some(next)) => Span { end: next.start, ..mark.span },
            (StepSign::End, Some(before), _) => Span { start: spans[before].end, ..mark.span },
            // What precedes the first by more than a step is set-up.
            (StepSign::End, None, Some(next)) => Span {
                start: (mark.span.end - (next.end - mark.span.end)).max(timeline.activity.start).min(mark.span.start),
                ..mark.span
            },
            _ => mark.span,
        };
    }
}
