//! Moves each step to when its work ran.
//!
//! ```text
//! host     [1][2][3]
//! device   ~backlog~[   1   ][   2   ][   3   ]
//! ```
//!
//! A step begins once all that was launched before it has ended, and ends once all that it launched has.

use super::slices_where;
use crate::HashMap;
use crate::producers::RuntimeCall;
use crate::timeline::{ProducerSet, SliceId, Span, Step, Timeline, Track, TrackId};
use crate::units::{PS_PER_US, Picos};

/// A device's first kernel that starts this long after its launch was behind work from before the capture.
const QUEUED: Picos = 1000 * PS_PER_US;

/// Each launch's time, with when it and all before it had ended.
struct Drain(Vec<(Picos, Picos)>);

impl Drain {
    fn new(mut launches: Vec<(Picos, Picos)>) -> Self {
        launches.sort();
        let mut latest = 0;
        for (_, end) in &mut launches {
            latest = latest.max(*end);
            *end = latest;
        }
        Self(launches)
    }

    fn after(&self, time: Picos) -> Picos {
        self.0[..self.0.partition_point(|&(launch, _)| launch < time)].last().map_or(time, |&(_, end)| end.max(time))
    }

    fn fit(&self, marks: &[Step]) -> Vec<Step> {
        let fitted = |mark: &Step| Step {
            span: Span { start: self.after(mark.span.start), end: self.after(mark.span.end) },
            ..*mark
        };
        marks.iter().map(fitted).collect()
    }
}

pub fn fit_to_devices(timeline: &mut Timeline) {
    let (mut by_track, mut by_process) = (HashMap::default(), vec![Vec::<Step>::new(); timeline.processes.len()]);
    // By process: when its first launched kernel starts, and when that launch ended.
    let mut firsts = vec![(Picos::MAX, 0); timeline.processes.len()];
    let has_own_steps = |track: &Track| !timeline.processes[track.process.index()].steps.is_empty();
    for (id, track) in timeline.tracks.iter().enumerate().filter(|(_, track)| !has_own_steps(track)) {
        let marks = &timeline.step_index.by_host[timeline.processes[track.process.index()].host];
        let Some((drain, first)) = of_stream(timeline, track, marks) else { continue };
        let (steps, process) = (drain.fit(marks), track.process.index());
        firsts[process] = firsts[process].min(first);
        by_process[process].resize(steps.len(), Step { number: 0, span: Span::default() });
        for (whole, own) in by_process[process].iter_mut().zip(&steps) {
            let span = Span { start: whole.span.start.max(own.span.start), end: whole.span.end.max(own.span.end) };
            *whole = Step { number: own.number, span };
        }
        by_track.insert(TrackId::new(id), steps);
    }
    for ((process, mut steps), (start, launched)) in timeline.processes.iter_mut().zip(by_process).zip(firsts) {
        for step in steps.iter_mut().filter(|step| start - launched > QUEUED && step.span.end > start) {
            step.span.start = step.span.start.max(start);
        }
        process.steps.extend(steps);
    }
    timeline.step_index.by_track = by_track;
}

/// With the start of its first launched kernel, and the end of that launch.
fn of_stream(timeline: &Timeline, track: &Track, marks: &[Step]) -> Option<(Drain, (Picos, Picos))> {
    let lanes = timeline.lanes_of(track);
    let place = |slice: usize| timeline.launches.partition_point(|&(_, kernel)| kernel.index() < slice);
    let own = &timeline.launches[place(lanes.first()?.slices.start)..place(lanes.last()?.slices.end)];
    let spans = own.iter().map(|&(launch, kernel)| (timeline.span_of(launch), timeline.span_of(kernel)));
    let (first_launch, first) = spans.clone().min_by_key(|(_, kernel)| kernel.start)?;
    // A kernel that stays resident ends no step.
    let is_resident = |kernel: &Span| marks.len() > 2 && kernel.duration() > timeline.activity.duration() / 2;
    let mut ends: Vec<_> =
        spans.filter(|(_, kernel)| !is_resident(kernel)).map(|(launch, kernel)| (launch.start, kernel.end)).collect();
    // Where the first known launch comes later, the kernels before it are not backlog but a thread's that was not traced.
    if first_launch.start < marks.first()?.span.end {
        let before = lanes
            .iter()
            .flat_map(|lane| timeline.overlapping(lane, Span { start: 0, end: first.start - 1 }))
            .map(SliceId::new);
        let backlog = before.filter(|&slice| timeline.call_of(slice).role.is_on_device());
        ends.extend(backlog.map(|slice| timeline.span_of(slice).end).max().map(|end| (-1, end)));
    }
    Some((Drain::new(ends), (first.start, first_launch.end)))
}

/// XLA runs programs on a CPU in the order of their dispatch, on other threads.
pub fn fit_to_cpu_programs(timeline: &mut Timeline, marking: impl Iterator<Item = TrackId>) {
    if timeline.processes.iter().any(|process| process.is_accelerator) {
        return;
    }
    let find = |kind| slices_where(timeline, |call| ProducerSet::runtime_call(timeline, call) == Some(kind));
    let (dispatches, completions) = (find(RuntimeCall::Dispatch), find(RuntimeCall::Completion));
    let mut marking: Vec<_> = marking.collect();
    marking.dedup();
    for track in marking {
        let process = timeline.tracks[track.index()].process;
        let times = |marks: &[super::Mark], time: fn(Span) -> Picos| {
            let own = marks.iter().filter(|mark| timeline.tracks[mark.track.index()].process == process);
            let mut times: Vec<_> = own.map(|mark| time(mark.span)).collect();
            times.sort_unstable();
            times
        };
        let (starts, ends) = (times(&dispatches, |span| span.start), times(&completions, |span| span.end));
        let Some(backlog) = ends.len().checked_sub(starts.len()).filter(|_| !starts.is_empty()) else { continue };
        let drain = Drain::new(std::iter::repeat_n(-1, backlog).chain(starts).zip(ends).collect());
        let process = &mut timeline.processes[process.index()];
        let marks = timeline.step_index.by_host[process.host].clone();
        process.steps = drain.fit(&marks);
        timeline.step_index.by_track.insert(track, marks);
    }
}
