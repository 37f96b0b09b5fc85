use super::{Parameters, intervals::clipped};
use crate::Explorer;
use crate::facts::Facts;
use crate::memo::Memo;
use crate::options::Options;
use crate::profile::Profile;
use crate::query::keep_selected;
use crate::timeline::{Bits, Selection, SliceId, Span, Timeline};
use crate::units::Picos;
use std::rc::Rc;

/// What an analysis is asked.
pub struct Query<'a> {
    pub explorer: &'a Explorer<'a>,
    pub profile: &'a Profile,
    pub timeline: &'a Timeline,
    pub facts: Facts<'a>,
    pub options: &'a Options,
    pub parameters: &'a Parameters,
    /// The chosen range or step, and the chosen tracks.
    pub selection: Selection,
}

impl<'a> Query<'a> {
    pub fn new(explorer: &'a Explorer<'a>, parameters: &'a Parameters) -> Self {
        let (profile, selection) =
            (explorer.profile(), Selection { span: explorer.window(), ..explorer.selection().clone() });
        Self {
            explorer,
            profile,
            timeline: &profile.timeline,
            facts: profile.facts(),
            options: explorer.options(),
            parameters,
            selection,
        }
    }

    /// What takes a pass over all slices or ops, kept by its type until it is asked for with another key.
    pub fn kept<K: PartialEq + 'static, V: 'static>(&self, key: K, make: impl FnOnce() -> V) -> Rc<V> {
        self.profile.derived.get::<Memo<K, V>>().get(key, make)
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

    pub fn host_name(&self, host: usize) -> String {
        self.timeline.hosts[host].title()
    }
}
