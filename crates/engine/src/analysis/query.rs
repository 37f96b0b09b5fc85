use super::estimate::{Cost, torch::Runs};
use super::{op_groups::OpGroups, ops::DeviceClock, split::Device};
use crate::HashMap;
use crate::memo::Memo;
use crate::options::{Options, OptionsError};
use crate::profile::{Measured, OpId, Profile};
use crate::timeline::{Bits, Call, Selection, SliceId, Span, Timeline};
use crate::tree::{Tree, View};
use std::cell::{OnceCell, Ref, RefCell};

/// What takes a pass over all slices or ops, and need not be redone for every filter.
#[derive(Default)]
pub struct Cache {
    pub(super) devices: OnceCell<Vec<Device>>,
    pub(super) torch_runs: OnceCell<Runs>,
    pub(super) op_groups: OnceCell<OpGroups>,
    /// By op: the first one of its name and program.
    pub(super) namesakes: OnceCell<Vec<OpId>>,
    /// By step.
    pub(super) device_clock: Memo<i64, DeviceClock>,
    /// By step.
    pub(super) hlo_estimates: Memo<i64, HashMap<OpId, Cost>>,
    scopes: RefCell<Option<Tree>>,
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

    /// The filtered scope view, if the profile has ops. Drop it before asking for it again.
    pub fn scopes(&self) -> Result<Option<Ref<'a, Tree>>, OptionsError> {
        let Some(source) = self.profile.source_for(View::Scope, None) else { return Ok(None) };
        let measure = || self.profile.measure(source, View::Scope, self.options.step, &Selection::default());
        let kept = &self.cache().scopes;
        match &mut *kept.borrow_mut() {
            Some(tree) => {
                let last_step = tree.options().step;
                tree.apply(self.options)?;
                if last_step != self.options.step {
                    tree.remeasure(|| measure().metrics);
                }
            }
            absent => {
                let Measured { ops, metrics } = measure();
                let mut tree = Tree::new(ops, View::Scope, metrics);
                tree.apply(self.options)?;
                *absent = Some(tree);
            }
        }
        Ok(Ref::filter_map(kept.borrow(), Option::as_ref).ok())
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
