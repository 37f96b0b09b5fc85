//! The options, applied to a timeline. Names and depth are decided once for each call, and times for each slice.

use super::Table;
use crate::options::{Field, Options, OptionsError, Patterns, PoolMatcher, Statistic};
use crate::profile::{Metric, OpId, Profile};
use crate::timeline::{Bits, Call, Role, Timeline};
use crate::tree::{NodeId, Tree, View};
use crate::units::PS_PER_US;

pub struct ShownSlices {
    pub shown: Bits,
    /// Hidden, but drawn dimmed because shown slices are nested in them, or because they mark steps.
    pub context: Bits,
}

/// How each call stands to one list of name regexes.
#[derive(Clone, Copy, Default)]
struct Standing {
    matches: bool,
    /// It is nested in a match, or its op lies in a scope or row that matches.
    is_inside: bool,
}

struct Filter<'a> {
    timeline: &'a Timeline,
    scopes: &'a Table,
    /// A tree whose rows have names that the slices themselves lack, such as op types.
    rows: Option<(&'a Tree, &'a Table)>,
}

impl Profile {
    /// `tree` is the view on screen, if it was built from the timeline. Slices then answer to their rows' names too.
    pub fn shown_slices(&self, options: &Options, tree: Option<&Tree>) -> Result<ShownSlices, OptionsError> {
        let timeline = &self.timeline;
        let tree = tree.filter(|tree| matches!(tree.view(), View::Op | View::Category | View::Program | View::Code));
        let (scopes, rows) = (self.table(View::Scope), tree.map(|tree| self.table(tree.view())));
        let filter = Filter { timeline, scopes: &scopes, rows: tree.zip(rows.as_deref()) };
        let mut is_shown = filter.by_names(options)?;
        filter.apply_types(options, &mut is_shown)?;
        self.apply_op_thresholds(options, &scopes, &mut is_shown);

        let mut holds_shown = vec![false; is_shown.len()];
        for (index, call) in timeline.calls.iter().enumerate().rev() {
            holds_shown[index] |= matches!(call.role, Role::Step | Role::DeviceStep);
            if let Some(parent) = call.parent.filter(|_| call.depth > 1) {
                holds_shown[parent.index()] |= is_shown[index] || holds_shown[index];
            }
        }
        let is_context: Vec<_> =
            is_shown.iter().zip(holds_shown).map(|(&is_shown, holds)| holds && !is_shown).collect();
        let [mut shown, mut context] = timeline.slices_of_both([&is_shown, &is_context]);

        let micros = options.min_micros.max(options.min_cpu_micros).max(self.accelerator_threshold(options));
        let (least, slices) = (micros.saturating_mul(PS_PER_US), &timeline.slices);
        for bits in [&mut shown, &mut context] {
            if least > 0 {
                bits.retain_pairs(
                    &slices.start,
                    &slices.end,
                    #[inline(always)]
                    move |start, end| end - start >= least,
                );
            }
            let Some(step) = self.step_span(options.step) else { continue };
            for lane in &timeline.lanes {
                let mut inside = timeline.overlapping(lane, step);
                // What only touches the step belongs to its neighbour.
                let only_touches = |&slice: &usize| slices.end[slice] == step.start && slices.start[slice] < step.start;
                inside.start += inside.clone().take_while(only_touches).count();
                inside.end -= inside.clone().rev().take_while(|&slice| slices.start[slice] == step.end).count();
                bits.clear(lane.slices.start..inside.start);
                bits.clear(inside.end..lane.slices.end);
            }
        }
        Ok(ShownSlices { shown, context })
    }

    /// A threshold on a metric that the file lacks is ignored.
    fn accelerator_threshold(&self, options: &Options) -> i64 {
        if self.timeline.processes.iter().any(|process| process.is_accelerator) {
            options.min_accelerator_micros
        } else {
            0
        }
    }

    /// A slice has only its duration, so thresholds on anything else look at its op.
    fn apply_op_thresholds(&self, options: &Options, scopes: &Table, is_shown: &mut [bool]) {
        let (needs_device, needs_host) = (self.accelerator_threshold(options) > 0, options.min_cpu_micros > 0);
        for (call, is_shown) in self.timeline.calls.iter().zip(&mut *is_shown) {
            *is_shown &= i64::from(call.depth) <= options.max_depth;
            *is_shown &= if call.role.is_on_device() { !needs_host } else { !needs_device };
        }
        let others = Statistic::ALL.into_iter().filter(|statistic| !statistic.is_time());
        let thresholds = others.map(|statistic| (statistic.metric, options.number(statistic.threshold)));
        let thresholds: Vec<_> =
            thresholds.chain([(Metric::Runs, options.min_occurrence)]).filter(|&(_, least)| least > 0).collect();
        if thresholds.is_empty() {
            return;
        }
        let metrics = self.measure(super::Source::Timeline, View::Scope, options.step, &Default::default()).metrics;
        for (metric, least) in thresholds.into_iter().filter(|&(metric, _)| metrics.has(metric)) {
            for (record, is_shown) in scopes.records.iter().zip(&mut *is_shown) {
                *is_shown &= record.is_some_and(|record| metrics.get(metric, record.index()) >= least);
            }
        }
    }

    /// For each call, whether its time is in `node` or below it. `tree` can be of any source.
    pub fn calls_under(&self, tree: &Tree, node: NodeId) -> Vec<bool> {
        let mut is_under = vec![false; tree.node_count()];
        for index in node.index()..tree.node_count() {
            let parent = tree.parent(NodeId::new(index));
            is_under[index] = index == node.index() || parent.is_some_and(|parent| is_under[parent.index()]);
        }
        self.nodes_of_calls(tree).into_iter().map(|node| node.is_some_and(|node| is_under[node.index()])).collect()
    }

    /// For each call, its row. Where the tree is of another source than the timeline, ops are matched by name.
    pub fn nodes_of_calls(&self, tree: &Tree) -> Vec<Option<NodeId>> {
        let (ops, table) = (tree.ops(), self.table(tree.view()));
        if std::rc::Rc::ptr_eq(ops, &table.ops) {
            return table.records.iter().map(|record| tree.node_of((*record)?)).collect();
        }
        let names = |id: OpId| {
            [&ops.strings[ops[id].name]].into_iter().chain(ops[id].xla().map(|xla| xla.name.trim_start_matches('%')))
        };
        let by_name: crate::HashMap<_, _> = ops.ids().flat_map(|id| names(id).map(move |name| (name, id))).collect();
        let scopes = self.table(View::Scope);
        let node = |(call, record): (&Call, &Option<OpId>)| {
            let by_path = record.and_then(|record| by_name.get(&scopes.ops.strings[scopes.ops[record].name]));
            tree.node_of(*by_path.or_else(|| by_name.get(self.timeline.title(call)))?)
        };
        self.timeline.calls.iter().zip(&scopes.records).map(node).collect()
    }
}

impl Filter<'_> {
    fn by_names(&self, options: &Options) -> Result<Vec<bool>, OptionsError> {
        type Rule = fn(Standing) -> bool;
        let rules: [(Field, Rule); 4] = [
            (Field::StartNameRegexes, |standing| standing.matches || standing.is_inside),
            (Field::TrimNameRegexes, |standing| !standing.is_inside),
            (Field::ShowNameRegexes, |standing| standing.matches),
            (Field::HideNameRegexes, |standing| !standing.matches),
        ];
        let mut is_shown = vec![true; self.timeline.calls.len()];
        for (field, keeps) in rules {
            let patterns = Patterns::new(field, &options.get(field))?;
            let everything = Standing { matches: true, is_inside: true };
            if (patterns.is_empty() && keeps(Standing::default()))
                || (patterns.matches_everything() && keeps(everything))
            {
                continue;
            }
            is_shown
                .iter_mut()
                .zip(self.standings(&patterns, field))
                .for_each(|(is_shown, standing)| *is_shown &= keeps(standing));
        }
        Ok(is_shown)
    }

    fn standings(&self, patterns: &Patterns, field: Field) -> Vec<Standing> {
        let needs_scopes = matches!(field, Field::StartNameRegexes | Field::TrimNameRegexes);
        let ops = &self.scopes.ops;
        let (mut names, mut paths) =
            (PoolMatcher::whole(patterns, &self.timeline.strings), PoolMatcher::whole(patterns, &ops.strings));
        let of_record = |op: &crate::profile::Op| Standing {
            matches: paths.matches(op.name),
            is_inside: needs_scopes
                && std::iter::successors(ops.scope_of(op.name), |&scope| ops.scope_of(scope))
                    .any(|scope| paths.matches(scope)),
        };
        let by_record: Vec<_> = ops.records.iter().map(of_record).collect();
        let by_row = self.rows.map(|(tree, _)| row_standings(tree, patterns)).unwrap_or_default();

        let mut standings: Vec<Standing> = Vec::with_capacity(self.timeline.calls.len());
        for (index, call) in self.timeline.calls.iter().enumerate() {
            let label = self.timeline.label(call);
            let op = self.scopes.records[index].map(|record| by_record[record.index()]).unwrap_or_default();
            let row = self
                .rows
                .and_then(|(tree, table)| Some(by_row[tree.node_of(table.records[index]?)?.index()]))
                .unwrap_or_default();
            let outer = call.parent.map(|parent| standings[parent.index()]).unwrap_or_default();
            standings.push(Standing {
                matches: op.matches || row.matches || names.matches(label.title) || names.matches(label.name),
                is_inside: op.is_inside || row.is_inside || outer.matches || outer.is_inside,
            });
        }
        standings
    }

    fn apply_types(&self, options: &Options, is_shown: &mut [bool]) -> Result<(), OptionsError> {
        let patterns = Patterns::new(Field::AccountTypeRegexes, &options.account_type_regexes)?;
        if patterns.matches_everything() {
            return Ok(());
        }
        let ops = &self.scopes.ops;
        let (mut types, mut categories) = (
            PoolMatcher::for_types(&patterns, &ops.strings),
            PoolMatcher::for_types(&patterns, &self.timeline.strings),
        );
        for ((call, record), is_shown) in self.timeline.calls.iter().zip(&self.scopes.records).zip(is_shown) {
            let by_op = record.is_some_and(|record| types.matches_a_type_of(&ops[record]));
            *is_shown &= by_op || categories.matches(self.timeline.label(call).category);
        }
        Ok(())
    }
}

fn row_standings(tree: &Tree, patterns: &Patterns) -> Vec<Standing> {
    // A category or a program has no slices but those of its ops.
    let rows_are_groups = matches!(tree.view(), View::Category | View::Program);
    let mut standings = vec![Standing::default()];
    for node in (1..tree.node_count()).map(NodeId::new) {
        let outer = tree.parent(node).map(|parent| standings[parent.index()]).unwrap_or_default();
        let matches = patterns.matches(tree.name(node)) || (rows_are_groups && outer.matches);
        standings.push(Standing { matches, is_inside: outer.matches || outer.is_inside });
    }
    standings
}
