use super::estimate::{Cost, torch::Runs};
use super::{Parameters, intervals::clipped, op_groups::OpGroups, ops::DeviceClock, split::Device};
use crate::memo::Memo;
use crate::options::Options;
use crate::profile::{OpId, Profile};
use crate::query::{Source, keep_selected};
use crate::timeline::{Bits, Call, Selection, SliceId, Span, Timeline};
use crate::units::Picos;
use crate::{Explorer, HashMap};
use std::cell::OnceCell;

/// What takes a pass over all slices or ops, and need not be redone for every filter.
#[derive(Default)]
pub struct Cache {
    pub(super) devices: OnceCell<Vec<Device>>,
    pub(super) torch_runs: OnceCell<Runs>,
    pub(super) op_groups: Memo<Option<Source>, OpGroups>,
    /// By op: the first one of its name and program.
    pub(super) namesakes: Memo<Option<Source>, [OpId]>,
    pub(super) device_clock: Memo<Selection, DeviceClock>,
    pub(super) hlo_estimates: Memo<Selection, HashMap<OpId, Cost>>,
}

/// What an analysis is asked.
pub struct Query<'a> {
    pub explorer: &'a Explorer<'a>,
    pub profile: &'a Profile,
    pub timeline: &'a Timeline,
    pub options: &'a Options,
    pub parameters: &'a Parameters,
    /// The chosen range or step, and the chosen tracks.
    pub selection: Selection,
}

impl<'a> Query<'a> {
    pub fn new(explorer: &'a Explorer<'a>, parameters: &'a Parameters) -> Self {
        let (profile, selection) =
            (explorer.profile(), Selection { span: explorer.window(), ..explorer.selection().clone() });
        Self { explorer, profile, timeline: &profile.timeline, options: explorer.options(), parameters, selection }
    }

    pub fn cache(&self) -> &'a Cache {
        &self.profile.analysis_cache
    }

    /// The chosen range or step, or all of the timeline.
    pub fn window(&self) -> Span {
        self.selection.span.unwrap_or(self.timeline.span)
    }

    pub fn has_range(&self) -> bool {
        self.explorer.selection().span.is_some()
    }

    /// How many rows a table needs at most.
    pub fn max_rows(&self) -> usize {
        self.parameters.max_rows.max(1)
    }

    /// The slices that the filters and the selection leave.
    pub fn shown(&self) -> Bits {
        // The selection has the step, unless a range overrides it.
        let options = Options { step: -1, ..self.options.clone() };
        let mut shown = self.profile.shown_slices(&options, None).expect("the options were checked").shown;
        keep_selected(self.timeline, &self.selection, &mut shown);
        shown
    }

    /// The slices that the selection leaves, whatever the filters.
    pub fn selected(&self) -> Bits {
        let mut selected = Bits::all(self.timeline.slice_count());
        keep_selected(self.timeline, &self.selection, &mut selected);
        selected
    }

    /// How much of a slice lies in the window.
    pub fn time_of(&self, slice: SliceId) -> Picos {
        clipped(self.timeline.span_of(slice), self.window()).map_or(0, Span::duration)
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
