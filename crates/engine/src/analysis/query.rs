use super::{estimate::torch::Runs, ops::DeviceClock, split::Device};
use crate::memo::Memo;
use crate::options::{Options, OptionsError};
use crate::profile::Profile;
use crate::timeline::{Bits, Call, SliceId, Span, Timeline};
use std::cell::OnceCell;

/// What takes a pass over all slices, and is the same under any filter.
#[derive(Default)]
pub struct Cache {
    pub(super) devices: OnceCell<Vec<Device>>,
    pub(super) torch_runs: OnceCell<Runs>,
    /// By step.
    pub(super) device_clock: Memo<i64, DeviceClock>,
}

/// A profile under the user's options.
pub struct Query<'a> {
    pub profile: &'a Profile,
    pub timeline: &'a Timeline,
    pub options: &'a Options,
    /// The step that the options pick, if they pick one.
    pub step: Option<Span>,
}

impl<'a> Query<'a> {
    pub fn new(profile: &'a Profile, options: &'a Options) -> Self {
        Self { profile, timeline: &profile.timeline, options, step: profile.step_span(options.step) }
    }

    pub fn cache(&self) -> &'a Cache {
        &self.profile.analysis_cache
    }

    /// The chosen step, or all of the timeline.
    pub fn window(&self) -> Span {
        self.step.unwrap_or(self.timeline.span)
    }

    /// The slices that the filters leave on the timeline.
    pub fn shown(&self) -> Result<Bits, OptionsError> {
        Ok(self.profile.shown_slices(self.options, None)?.shown)
    }

    pub fn host_of(&self, call: &Call) -> usize {
        self.timeline.processes[call.process.index()].host
    }

    pub fn host_name(&self, host: usize) -> String {
        self.timeline.hosts[host].title()
    }

    /// Each slice whose call has a value, with that value. Those of one lane come in time order.
    pub fn slices_with<T: Copy>(&self, by_call: &[Option<T>]) -> impl Iterator<Item = (SliceId, T)> {
        let calls = self.timeline.slices.call.iter().enumerate();
        calls.filter_map(|(slice, call)| Some((SliceId::new(slice), by_call[call.index()]?)))
    }

    pub fn launch_of(&self, kernel: SliceId) -> Option<SliceId> {
        let launches = &self.timeline.launches;
        launches.binary_search_by_key(&kernel, |&(_, kernel)| kernel).ok().map(|place| launches[place].0)
    }
}
