//! A profile under the current query. Each stage is redone only when what it depends on has changed.

use crate::protocol::{Query, Status};
use opscope_engine::options::{Field, Options, OptionsError, Patterns};
use opscope_engine::profile::{Measured, Profile};
use opscope_engine::query::{ShownSlices, Source};
use opscope_engine::timeline::Selection;
use opscope_engine::tree::{NodeId, Tree, View};
use std::cell::OnceCell;

#[derive(PartialEq)]
pub enum Change {
    None,
    /// The same nodes, filtered anew.
    Filter,
    /// Other nodes.
    View,
}

pub struct Filtered {
    pub profile: Profile,
    pub view: Option<(View, Source)>,
    pub tree: Option<Tree>,
    /// The last options that were good, with the profile's choices filled in.
    pub options: Options,
    error: Option<OptionsError>,
    asked: Option<Query>,
    /// The step and selection that the tree's numbers are for.
    measured: (i64, Selection),
    slices: OnceCell<ShownSlices>,
    /// By call: its row in this view.
    call_rows: OnceCell<Vec<Option<NodeId>>>,
}

impl Filtered {
    pub fn new(profile: Profile) -> Self {
        let options = profile.default_options();
        Self {
            profile,
            view: None,
            tree: None,
            options,
            error: None,
            asked: None,
            measured: Default::default(),
            slices: OnceCell::new(),
            call_rows: OnceCell::new(),
        }
    }

    pub fn update(&mut self, query: &Query) -> Change {
        if self.asked.as_ref() == Some(query) {
            return Change::None;
        }
        self.asked = Some(query.clone());
        let profile = &self.profile;
        let with_source = |view| Some((view, profile.source_for(view, query.source)?));
        let first_source = query.source.into_iter().chain(profile.sources()).next();
        // An op_profile is best known by its own hierarchy.
        let likeliest = if first_source == Some(Source::OpProfile) { View::Category } else { View::Scope };
        let view = query.view.into_iter().chain([likeliest]).chain(View::ALL).find_map(with_source);
        let change = if view == self.view { Change::Filter } else { Change::View };

        let measured = (query.options.step, query.selection.clone());
        if change == Change::View || measured != self.measured {
            self.tree.take_if(|_| change == Change::View);
            if let Some((view, source)) = view {
                let measure = || profile.measure(source, view, measured.0, &measured.1);
                match &mut self.tree {
                    Some(tree) => tree.remeasure(|| measure().metrics),
                    None => {
                        let Measured { ops, metrics } = measure();
                        self.tree = Some(Tree::new(ops, view, metrics));
                    }
                }
            }
        }
        (self.view, self.measured) = (view, measured);

        let mut options = query.options.clone();
        if options.order_by.is_empty() {
            let is_op_profile = view.is_some_and(|(_, source)| source == Source::OpProfile);
            options.order_by = if is_op_profile { "micros".into() } else { profile.default_options().order_by };
        }
        self.error = self.tree.as_mut().and_then(|tree| tree.apply(&options).err());
        // Without a tree, nothing has checked the regexes.
        if self.error.is_some() || self.tree.is_none() {
            options = Options { step: options.step, ..self.options.clone() };
            self.tree.iter_mut().for_each(|tree| tree.apply(&options).expect("these options were applied before"));
        }
        if change == Change::View {
            self.call_rows.take();
        }
        if change == Change::View || options != self.options {
            self.slices.take();
        }
        self.options = options;
        change
    }

    pub fn slices(&self) -> &ShownSlices {
        self.slices.get_or_init(|| {
            let tree = self.tree.as_ref().filter(|_| self.view.is_some_and(|(_, source)| source == Source::Timeline));
            self.profile.shown_slices(&self.options, tree).expect("these options were applied to the tree")
        })
    }

    /// Empty without a tree.
    pub fn call_rows(&self) -> &[Option<NodeId>] {
        self.call_rows.get_or_init(|| self.tree.iter().flat_map(|tree| self.profile.nodes_of_calls(tree)).collect())
    }

    /// By call: whether its time is in a row or below it.
    pub fn calls_under(&self, row: NodeId) -> Vec<bool> {
        let subtree = self.tree.as_ref().map_or(0..0, |tree| tree.subtree(row));
        self.call_rows().iter().map(|row| row.is_some_and(|row| subtree.contains(&row.index()))).collect()
    }

    pub fn steps(&self) -> Vec<i64> {
        self.view.map(|(_, source)| self.profile.steps(source)).unwrap_or_default()
    }

    /// A slice answers to its own name, where its row in the scope view has a whole path.
    fn names_a_slice(&self, field: Field) -> bool {
        let patterns = Patterns::new(field, &self.options.get(field));
        field != Field::AccountTypeRegexes && patterns.is_ok_and(|patterns| self.profile.has_slice_named(&patterns))
    }

    pub fn status(&self, is_for_timeline: bool) -> Status {
        let Some(tree) = &self.tree else { return Status::default() };
        let ignored =
            tree.ignored_fields().into_iter().map(|field| (field, "Ignored: this file does not record that."));
        let mut unanchored = tree.unanchored_hints();
        unanchored.retain(|&field| !(is_for_timeline && self.names_a_slice(field)));
        let mut hints: Vec<_> =
            ignored.chain(unanchored.iter().map(|&field| (field, "It must match the whole name."))).collect();
        let steps = self.steps();
        if self.options.step >= 0 && !steps.contains(&self.options.step) {
            hints.push((
                Field::Step,
                if steps.is_empty() { "Ignored: no steps are marked." } else { "There is no such step." },
            ));
        }
        hints.extend(quirks(tree));
        Status {
            view: self.view,
            error: self.error.clone(),
            shown_rows: tree.shown_count() as u32,
            all_rows: tree.node_count() as u32 - 1,
            steps,
            unanchored,
            order_by: self.options.order_by.clone(),
            hints: hints.into_iter().map(|(field, hint)| (field, hint.to_owned())).collect(),
        }
    }
}

/// Where tfprof's meaning of a field that is in use would surprise.
fn quirks(tree: &Tree) -> impl Iterator<Item = (Field, &'static str)> + use<> {
    let (view, is_grouped) = (tree.view(), matches!(tree.view(), View::Op | View::Code));
    let defaults = Options::default();
    let changed: Vec<_> = tree.options().differences(&defaults).collect();
    changed.into_iter().filter_map(move |field| {
        let quirk = match (view, field) {
            (View::Op, Field::MaxDepth) => "In the op view this counts rows, from 0.",
            (View::Op, Field::StartNameRegexes) => "The op view begins at the first match.",
            (View::Op, Field::TrimNameRegexes) => "The op view ends before the first match.",
            (View::Code, Field::MinOccurrence | Field::AccountDisplayedOpOnly) => "The code view ignores this.",
            (View::Code, Field::TrimNameRegexes) => "In the code view the match goes too.",
            (_, Field::MinOccurrence | Field::MinParams | Field::MinFloatOps) if !is_grouped => {
                "Tests a row's own value, not its total."
            }
            (View::Op, _) if field.name().starts_with("min_") && field != Field::MinOccurrence => {
                "The op view tests the running total."
            }
            _ => return None,
        };
        Some((field, quirk))
    })
}
