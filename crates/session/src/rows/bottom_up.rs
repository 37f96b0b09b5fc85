//! A view turned over: each name with all its self time, and under it the rows that it was reached through.

use super::{ROOT_LABEL, Rows, column, within};
use crate::measures::{self, amount, quantity};
use crate::protocol::{Cell, TreeColumn};
use opscope_engine::profile::Metric;
use opscope_engine::tree::{NodeId, Tree, View};
use opscope_engine::units;
use std::cell::RefCell;
use std::cmp::Reverse;
use std::collections::HashMap;

struct Group {
    parent: NodeId,
    /// A row with its name.
    sample: NodeId,
    /// For each row whose self time is in it: the ancestor reached so far, that self time, and its runs.
    members: Vec<(NodeId, i64, i64)>,
    total: i64,
    runs: i64,
    children: Option<Vec<NodeId>>,
}

/// The nodes opened so far. Making them all would take time quadratic in the depth.
#[derive(Default)]
pub struct Callers(RefCell<Vec<Group>>);

pub struct BottomUp<'a> {
    tree: &'a Tree,
    metric: Metric,
    groups: &'a RefCell<Vec<Group>>,
}

impl<'a> BottomUp<'a> {
    pub fn new(tree: &'a Tree, callers: &'a Callers) -> Self {
        let metric = measures::primary(tree).metric;
        if callers.0.borrow().is_empty() {
            let shown = (1..tree.node_count()).map(NodeId::new).filter(|&node| tree.is_shown(node));
            let members = shown.map(|node| (node, tree.own(metric, node), tree.own(Metric::Runs, node)));
            callers.0.borrow_mut().push(group(NodeId::ROOT, members.filter(|member| member.1 > 0).collect()));
        }
        Self { tree, metric, groups: &callers.0 }
    }

    fn short_name(&self, row: NodeId) -> &'a str {
        let parent = self.tree.parent(row).filter(|_| self.tree.view() == View::Scope);
        parent.map_or(self.tree.name(row), |parent| within(self.tree.name(row), self.tree.name(parent)))
    }

    /// The row one step up from a member of `node`. The root's children are the members themselves.
    fn next_row(&self, node: NodeId, row: NodeId) -> Option<NodeId> {
        if node == NodeId::ROOT { Some(row) } else { self.tree.shown_parent(row).filter(|&row| row != NodeId::ROOT) }
    }

    fn share(&self, node: NodeId) -> f64 {
        self.weight(node) / self.weight(NodeId::ROOT).max(1.0)
    }
}

fn group(parent: NodeId, members: Vec<(NodeId, i64, i64)>) -> Group {
    let (total, runs) = members
        .iter()
        .fold((0_i64, 0_i64), |sums, member| (sums.0.saturating_add(member.1), sums.1.saturating_add(member.2)));
    let sample = members.iter().max_by_key(|member| member.1).map_or(NodeId::ROOT, |member| member.0);
    Group { parent, sample, members, total, runs, children: None }
}

impl Rows for BottomUp<'_> {
    fn node_count(&self) -> usize {
        self.groups.borrow().len()
    }

    /// The full name of its heaviest row, so that selecting it leads somewhere in the other views.
    fn name(&self, node: NodeId) -> &str {
        self.tree.name(if node == NodeId::ROOT { node } else { self.groups.borrow()[node.index()].sample })
    }

    fn label(&self, node: NodeId) -> &str {
        if node == NodeId::ROOT { ROOT_LABEL } else { self.short_name(self.groups.borrow()[node.index()].sample) }
    }

    fn parent(&self, node: NodeId) -> Option<NodeId> {
        (node != NodeId::ROOT).then(|| self.groups.borrow()[node.index()].parent)
    }

    fn has_children(&self, node: NodeId) -> bool {
        self.groups.borrow()[node.index()].members.iter().any(|member| self.next_row(node, member.0).is_some())
    }

    fn children(&self, node: NodeId) -> Vec<NodeId> {
        let mut groups = self.groups.borrow_mut();
        if let Some(children) = &groups[node.index()].children {
            return children.clone();
        }
        let mut by_name = HashMap::<&str, Vec<_>>::new();
        for &(row, own, runs) in &groups[node.index()].members {
            if let Some(row) = self.next_row(node, row) {
                by_name.entry(self.short_name(row)).or_default().push((row, own, runs));
            }
        }
        let mut made: Vec<_> = by_name.into_values().map(|members| group(node, members)).collect();
        made.sort_by_key(|group| (Reverse(group.total), group.sample));
        let children: Vec<_> = (groups.len()..groups.len() + made.len()).map(NodeId::new).collect();
        groups.extend(made);
        groups[node.index()].children.insert(children).clone()
    }

    fn weight(&self, node: NodeId) -> f64 {
        self.groups.borrow()[node.index()].total as f64
    }

    /// Only the root opens by itself: the list of names is the point.
    fn heat(&self, _node: NodeId) -> f64 {
        0.0
    }

    fn measure(&self, node: NodeId) -> (String, String) {
        (
            format!("{}, self", quantity(self.metric).1),
            measures::with_share(self.tree, self.metric, self.weight(node), self.share(node)),
        )
    }

    fn columns(&self) -> Vec<TreeColumn> {
        let definition = format!("{} of the top row itself, when reached this way", quantity(self.metric).1);
        let own = TreeColumn { is_ascending: Some(false), ..column("self", "Self", &definition) };
        vec![own, column("share", "Share", "Of everything shown"), column("count", "Count", "Runs of the top row")]
    }

    fn value(&self, column: usize, node: NodeId) -> Option<f64> {
        Some([self.weight(node), self.share(node), self.groups.borrow()[node.index()].runs as f64][column])
    }

    fn cell(&self, column: usize, node: NodeId) -> Cell {
        let value = self.value(column, node).unwrap_or(0.0);
        let text = match column {
            0 if self.metric == Metric::Time && self.tree.ops().has_shares_only => String::new(),
            0 => amount(self.metric, value),
            1 => units::percent(value),
            _ => amount(Metric::Runs, value),
        };
        Cell { text, value: Some(value), bar: (column == 1).then_some(value as f32) }
    }

    fn note(&self) -> String {
        "Bottom up: each name with all its self time. Open a row to see its callers.".into()
    }
}
