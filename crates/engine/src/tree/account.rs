//! What is counted: `account_type_regexes` turns the ops' metrics into those of the nodes.

use super::{NodeId, SCOPE_TYPE, View, layout::Layout};
use crate::{
    batch::in_batches,
    options::Patterns,
    profile::{Metrics, Ops},
};

#[derive(Default)]
pub(super) struct Accounts {
    /// By op: how many times it counts.
    pub picks: Vec<u16>,
    pub is_accounted: Vec<bool>,
    /// Accounted, or kept for the sake of a descendant that is.
    pub survives: Vec<bool>,
    pub own: Metrics,
    /// In the op view they depend on the order of the rows, and are filled in once that is known.
    pub totals: Metrics,
}

impl Accounts {
    /// Without numbers, until [`Self::sum`].
    pub fn new(ops: &Ops, view: View, layout: &Layout, types: &Patterns) -> Self {
        let picks = picks(ops, view, types);
        let is_just_everything = types.matches_everything() && types.split().len() == 1;
        let is_empty_accounted = if view.is_grouped() { is_just_everything } else { types.matches(SCOPE_TYPE) };
        let mut is_accounted = vec![false; layout.len()];
        if is_empty_accounted {
            (1..layout.len()).for_each(|node| is_accounted[node] = layout.members.of(NodeId::new(node)).is_empty());
        }
        for (node, &picks) in layout.nodes.iter().zip(&picks) {
            node.iter().for_each(|node| is_accounted[node.index()] |= picks > 0);
        }
        let mut survives = is_accounted.clone();
        if view != View::Graph {
            let below = layout.has_descendant_among(&is_accounted);
            survives.iter_mut().zip(below).for_each(|(survives, is_needed)| *survives |= is_needed);
        }
        Self { picks, is_accounted, survives, ..Self::default() }
    }

    pub fn sum(&mut self, ops: &Ops, view: View, layout: &Layout, metrics: &Metrics) {
        // Freed first, so that two sets of columns never exist at once.
        (self.own, self.totals) = (Metrics::new(layout.len()), Metrics::default());
        let Self { picks, survives, own, totals, .. } = self;
        // tfprof counts a scope that is not accounted, if anything within it is.
        let counts_survivors = ops.is_tfprof && view == View::Scope;
        let survivors = |node: &Option<NodeId>| node.is_some_and(|node| survives[node.index()]).into();
        let counts = if counts_survivors { &layout.nodes.iter().map(survivors).collect() } else { &*picks };
        for metric in metrics.present() {
            let (sums, values) = (own.column_mut(metric), metrics.column(metric).unwrap_or_default());
            in_batches(0..counts.len(), |ops| {
                add_to(sums, &layout.nodes[ops.clone()], &values[ops.clone()], &counts[ops])
            });
        }
        if view != View::Op {
            *totals = subtree_sums(own, layout, None);
        }
    }
}

#[inline(always)]
fn add_to(sums: &mut [i64], nodes: &[Option<NodeId>], values: &[i64], counts: &[u16]) {
    for ((node, &value), &count) in nodes.iter().zip(values).zip(counts) {
        let Some(node) = node else { continue };
        // No branch could foresee which ops count.
        let value = if count <= 1 { value * i64::from(count) } else { value.saturating_mul(count.into()) };
        sums[node.index()] = sums[node.index()].saturating_add(value);
    }
}

/// In tfprof's groups an op counts once for each regex that it matches. Everywhere else it counts once.
fn picks(ops: &Ops, view: View, types: &Patterns) -> Vec<u16> {
    let lists = if ops.is_tfprof && view.is_grouped() { types.split() } else { vec![types.clone()] };
    let mut picks = vec![0_u16; ops.records.len()];
    for list in &lists {
        let matches = picks.iter_mut().zip(ops.with_type(list));
        matches.for_each(|(picks, matches)| *picks = picks.saturating_add(matches.into()));
    }
    picks
}

/// For each node, the sum of the own values of the counted nodes in its subtree. `None` counts all.
pub(super) fn subtree_sums(own: &Metrics, layout: &Layout, is_counted: Option<&[bool]>) -> Metrics {
    let mut totals = own.clone();
    for metric in own.present() {
        let sums = totals.column_mut(metric);
        if let Some(is_counted) = is_counted {
            sums.iter_mut().zip(is_counted).filter(|(_, is_counted)| !**is_counted).for_each(|(sum, _)| *sum = 0);
        }
        layout.sum_subtrees(sums);
    }
    totals
}

/// For each row, its own value plus those of the rows after it. The root gets the sum of all.
pub(super) fn running_sums(own: &Metrics, rows: &[NodeId]) -> Metrics {
    let mut totals = Metrics::new(own.rows());
    for metric in own.present() {
        let sums = totals.column_mut(metric);
        for row in rows.iter().rev() {
            sums[0] = sums[0].saturating_add(own.get(metric, row.index()));
            sums[row.index()] = sums[0];
        }
    }
    totals
}
