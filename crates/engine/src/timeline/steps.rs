//! A step on each track. A device runs behind its host, so one step lies at different times on theirs.

use super::{ProcessId, Selection, SliceId, Span, Step, Timeline, TrackId};
use crate::HashMap;

/// Where a step lies that a track does not have.
pub(crate) const NOWHERE: Span = Span { start: -1, end: -1 };

/// Every list is in time order.
#[derive(Default)]
pub(crate) struct StepIndex {
    /// What stands for steps in a job that marks none.
    pub inferred_from: Option<std::borrow::Cow<'static, str>>,
    /// By number: a slice that marks it.
    pub marks: HashMap<i64, SliceId>,
    /// As they are marked, before they are fitted to the work that they launched.
    pub by_host: Vec<Vec<Step>>,
    /// For tracks whose steps are not their process's.
    pub by_track: HashMap<TrackId, Vec<Step>>,
}

/// A selection, or without its range a step.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct Extent {
    pub selection: Selection,
    pub step: Option<i64>,
}

pub(crate) fn span_among(steps: &[Step], number: i64) -> Option<Span> {
    // Numbers mostly ascend.
    let place = steps.binary_search_by_key(&number, |step| step.number).ok();
    place.or_else(|| steps.iter().position(|step| step.number == number)).map(|place| steps[place].span)
}

impl Timeline {
    /// A negative step is none. So is any where no steps are marked. Digests cannot be narrowed.
    pub(crate) fn extent(&self, step: i64, selection: &Selection) -> Extent {
        if self.digested_events.is_some() {
            return Extent::default();
        }
        let step = Some(step).filter(|&step| step >= 0 && !self.steps.is_empty() && selection.span.is_none());
        Extent { selection: selection.clone(), step }
    }

    /// Its own, or else its host's.
    pub(crate) fn steps_of(&self, process: ProcessId) -> &[Step] {
        let process = &self.processes[process.index()];
        let of_host = self.step_index.by_host.get(process.host).map_or(&[][..], Vec::as_slice);
        [&process.steps[..], of_host].into_iter().find(|steps| !steps.is_empty()).unwrap_or(&self.steps)
    }

    pub(crate) fn step_on(&self, track: TrackId, number: i64) -> Option<Span> {
        let own = self.step_index.by_track.get(&track).map(Vec::as_slice);
        span_among(own.unwrap_or_else(|| self.steps_of(self.tracks[track.index()].process)), number)
    }

    /// `None` for all of it.
    pub(crate) fn extent_on(&self, extent: &Extent, track: TrackId) -> Option<Span> {
        extent.selection.span.or_else(|| Some(self.step_on(track, extent.step?).unwrap_or(NOWHERE)))
    }
}
