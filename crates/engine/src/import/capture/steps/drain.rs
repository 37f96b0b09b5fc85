//! Moves each step to when its work ran.
//!
//! ```text
//! host     [1][2][3]
//! device   ~backlog~[   1   ][   2   ][   3   ]
//! ```
//!
//! A step begins once all that was launched before it has ended, and ends once all that it launched has.

use super::marks::{Mark, slices_where};
use crate::HashMap;
use crate::import::capture::backlog;
use crate::producers::RuntimeCall;
use crate::timeline::{Call, ProducerSet, Span, StepSpan, Timeline, Track, TrackId};
use crate::units::{PS_PER_US, Picos};

/// A kernel that starts this long after its launch was behind other work.
const QUEUED: Picos = 1000 * PS_PER_US;

#[derive(Clone, Copy)]
struct Launched {
    launch: Span,
    kernel: Span,
}

impl Launched {
    fn was_queued(&self) -> bool {
        self.kernel.start - self.launch.end > QUEUED
    }
}

/// Each launch's time, with when it and all before it had ended.
struct Drain(Vec<(Picos, Picos)>);

impl Drain {
    #[inline(never)]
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

    #[inline(never)]
    fn fit(&self, marks: &[StepSpan]) -> Vec<StepSpan> {
        let fitted = |mark: &StepSpan| StepSpan {
            number: mark.number,
            span: Span { start: self.after(mark.span.start), end: self.after(mark.span.end) },
        };
        marks.iter().map(fitted).collect()
    }
}

#[inline(never)]
pub fn fit_to_devices(timeline: &mut Timeline) {
    let mut by_track = HashMap::default();
    let mut by_process = vec![Vec::<StepSpan>::new(); timeline.processes.len()];
    let mut first_kernels: Vec<Option<Launched>> = vec![None; timeline.processes.len()];
    let lost = lost_by_stream(timeline);
    for (id, track) in timeline.tracks.iter().enumerate() {
        let process = track.process.index();
        let marks = &timeline.step_index.by_host[timeline.processes[process].host];
        if !timeline.processes[process].steps.is_empty() || marks.is_empty() {
            continue;
        }
        let launched = launched_on(timeline, track);
        let Some(first) = launched.iter().copied().min_by_key(|own| own.kernel.start) else { continue };
        if first_kernels[process].is_none_or(|known| first.kernel.start < known.kernel.start) {
            first_kernels[process] = Some(first);
        }
        let mut ends = ends_on_stream(timeline, track, marks, &launched, first);
        if let Some(lost) = lost.get(&TrackId::new(id)) {
            ends.extend(ends_of_lost(launched, lost));
        }
        let steps = Drain::new(ends).fit(marks);
        if by_process[process].is_empty() {
            by_process[process].clone_from(&steps);
        }
        for (whole, own) in by_process[process].iter_mut().zip(&steps) {
            whole.span = whole.span.later(own.span);
        }
        by_track.insert(TrackId::new(id), steps);
    }
    for ((process, mut steps), first) in timeline.processes.iter_mut().zip(by_process).zip(first_kernels) {
        // The device was still at work from before the capture, whether the file shows that or not.
        if let Some(first) = first.filter(Launched::was_queued) {
            for step in steps.iter_mut().filter(|step| step.span.end > first.kernel.start) {
                step.span.start = step.span.start.max(first.kernel.start);
            }
        }
        process.steps.extend(steps);
    }
    timeline.step_index.by_track = by_track;
}

#[inline(never)]
fn launched_on(timeline: &Timeline, track: &Track) -> Vec<Launched> {
    let times = |&(launch, kernel)| Launched { launch: timeline.span_of(launch), kernel: timeline.span_of(kernel) };
    timeline.launches_on(track).iter().map(times).collect()
}

/// Each launch's time, with the end of its kernel.
#[inline(never)]
fn ends_on_stream(
    timeline: &Timeline,
    track: &Track,
    marks: &[StepSpan],
    launched: &[Launched],
    first: Launched,
) -> Vec<(Picos, Picos)> {
    // A kernel that stays resident ends no step.
    let is_resident = |own: &Launched| marks.len() > 2 && own.kernel.duration() > timeline.activity.duration() / 2;
    let mut ends: Vec<_> =
        launched.iter().filter(|own| !is_resident(own)).map(|own| (own.launch.start, own.kernel.end)).collect();
    // Where the first known launch comes later, the kernels before it are not backlog but a thread's that was not traced.
    if first.launch.start < marks[0].span.end {
        let earlier = backlog::kernels_before(timeline, track, first.kernel.start);
        ends.extend(earlier.into_iter().map(|kernel| (-1, timeline.span_of(kernel).end)).max());
    }
    ends
}

/// The times of the launches whose kernels the file lacks, ascending. They are taken to be for the host's busiest stream.
#[inline(never)]
fn lost_by_stream(timeline: &Timeline) -> HashMap<TrackId, Vec<Picos>> {
    let mut lost = HashMap::<TrackId, Vec<Picos>>::default();
    let mut busiest = vec![(0, TrackId::new(0)); timeline.hosts.len()];
    for (id, track) in timeline.tracks.iter().enumerate() {
        let known = &mut busiest[timeline.processes[track.process.index()].host];
        *known = (*known).max((timeline.launches_on(track).len(), TrackId::new(id)));
    }
    for &launch in &timeline.lost_launches {
        let (launches, stream) = busiest[timeline.host_of(timeline.call_of(launch))];
        if launches > 0 {
            lost.entry(stream).or_default().push(timeline.span_of(launch).start);
        }
    }
    for times in lost.values_mut() {
        times.sort_unstable();
    }
    lost
}

/// Lost kernels that held up a later one share the time before it evenly, so that their steps keep their length.
fn ends_of_lost(mut launched: Vec<Launched>, lost: &[Picos]) -> Vec<(Picos, Picos)> {
    launched.sort_by_key(|own| (own.launch.start, own.kernel.start));
    let next_recorded = |time: &Picos| launched.partition_point(|own| own.launch.start < *time);
    let mut ends = Vec::new();
    for run in lost.chunk_by(|a, b| next_recorded(a) == next_recorded(b)) {
        let place = next_recorded(&run[0]);
        let Some(next) = launched.get(place).filter(|next| next.was_queued()) else { continue };
        let start = launched[..place].last().map_or(run[0], |previous| previous.kernel.end.max(run[0]));
        let each = (next.kernel.start - start) / run.len() as i64;
        for (&launch, count) in run.iter().zip(1..) {
            ends.push((launch, start + each * count));
        }
    }
    ends
}

/// XLA runs programs on a CPU in the order of their dispatch, on other threads.
#[inline(never)]
pub fn fit_to_cpu_programs(timeline: &mut Timeline, mut marking: Vec<TrackId>) {
    if timeline.processes.iter().any(|process| process.is_accelerator) {
        return;
    }
    let dispatches = slices_where(timeline, |call| is_call(timeline, call, RuntimeCall::Dispatch));
    let completions = slices_where(timeline, |call| is_call(timeline, call, RuntimeCall::Completion));
    marking.dedup();
    for track in marking {
        let process = timeline.tracks[track.index()].process;
        let times = |marks: &[Mark], time: fn(Span) -> Picos| {
            let own = marks.iter().filter(|mark| timeline.tracks[mark.track.index()].process == process);
            let mut times: Vec<_> = own.map(|mark| time(mark.span)).collect();
            times.sort_unstable();
            times
        };
        let starts = times(&dispatches, |span| span.start);
        let ends = times(&completions, |span| span.end);
        if starts.is_empty() || ends.len() < starts.len() {
            continue;
        }
        let backlog = std::iter::repeat_n(-1, ends.len() - starts.len());
        let drain = Drain::new(backlog.chain(starts).zip(ends).collect());
        let process = &mut timeline.processes[process.index()];
        let marks = timeline.step_index.by_host[process.host].clone();
        process.steps = drain.fit(&marks);
        timeline.step_index.by_track.insert(track, marks);
    }
}

fn is_call(timeline: &Timeline, call: &Call, kind: RuntimeCall) -> bool {
    ProducerSet::runtime_call(timeline, call) == Some(kind)
}
