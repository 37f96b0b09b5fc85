//! The cost of matrix products and convolutions, from their shapes, for files that state none.

use super::{Cost, Facts, Precision, ShapedCase};
use crate::producers::xla;
use crate::timeline::{Label, ProducerSet, SliceId, Timeline};
use crate::units::Picos;

pub struct ShapedRun {
    pub slice: SliceId,
    /// An index into the cases.
    pub case: u32,
    /// That of the kernels that it launched, or on a CPU its own, with the ops in it.
    pub time: Picos,
}

/// Of one run of a label's XLA instruction.
pub fn instruction_cost(timeline: &Timeline, label: &Label) -> Option<Cost> {
    xla::cost(timeline.program_of(label)?.instruction(&timeline.strings[label.hlo_op])?)
}

/// That of an XLA instruction, from its text.
pub fn precision_of(expression: &str) -> Option<Precision> {
    xla::precision_in(expression)
}

impl<'a> Facts<'a> {
    /// That of the XLA instruction that a label stands for.
    pub fn instruction_precision(self, label: &Label) -> Option<Precision> {
        let timeline = self.timeline;
        let compiled =
            || precision_of(&timeline.program_of(label)?.instruction(&timeline.strings[label.hlo_op])?.text());
        precision_of(&timeline.strings[label.expression]).or_else(compiled)
    }

    /// The device time of what was launched within an op.
    pub fn launched_time(self, op: SliceId) -> Picos {
        self.profile.derived.get_or_init(|| Launched::new(self.timeline)).time_of(self.timeline, op)
    }
    /// Every run of an op whose cost follows from its recorded shapes.
    pub fn shaped_runs(self) -> &'a (Vec<ShapedCase>, Vec<ShapedRun>) {
        self.profile.derived.get_or_init(|| {
            let timeline = self.timeline;
            let shaped = ProducerSet::of_profile(self.profile).ask(|producer| producer.shaped_runs(timeline));
            let Some(shaped) = shaped.filter(|shaped| !shaped.runs.is_empty()) else { return Default::default() };
            let time = |slice| {
                if timeline.launches.is_empty() {
                    timeline.span_of(slice).duration()
                } else {
                    self.launched_time(slice)
                }
            };
            let runs = shaped.runs.into_iter().map(|(slice, case)| ShapedRun { slice, case, time: time(slice) });
            (shaped.cases, runs.collect())
        })
    }
}

/// Every launch by track and time, each with the device time of all launches before it.
struct Launched(Vec<((usize, Picos), Picos)>);

impl Launched {
    fn new(timeline: &Timeline) -> Self {
        let mut launches: Vec<_> = (timeline.launches.iter())
            .map(|&(launch, kernel)| {
                ((track(timeline, launch), timeline.span_of(launch).start), timeline.span_of(kernel).duration())
            })
            .chain([((usize::MAX, 0), 0)])
            .collect();
        launches.sort();
        let mut sum: Picos = 0;
        for (_, time) in &mut launches {
            (*time, sum) = (sum, sum.saturating_add(*time));
        }
        Self(launches)
    }

    /// The device time of what was launched within a slice.
    fn time_of(&self, timeline: &Timeline, slice: SliceId) -> Picos {
        let (track, span) = (track(timeline, slice), timeline.span_of(slice));
        let before = |time| self.0[self.0.partition_point(|&(at, _)| at < (track, time))].1;
        before(span.end) - before(span.start)
    }
}

fn track(timeline: &Timeline, slice: SliceId) -> usize {
    timeline.lanes[timeline.lane_of(slice)].track.index()
}
