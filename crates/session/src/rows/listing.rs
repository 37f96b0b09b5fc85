//! The open rows, counted at once but put in order only as far as someone looks.

use super::Rows;
use super::order::{Order, leading};
use opscope_engine::batch::in_batches;
use opscope_engine::tree::NodeId;
use std::collections::HashMap;

const HOT_PATH_DEPTH: usize = 24;

/// An open row.
struct Branch {
    node: NodeId,
    /// An index into `Listing::branches`. The root is its own parent.
    parent: usize,
    children: Vec<NodeId>,
    /// How many rows are listed below it.
    rows_below: usize,
}

pub struct Listing {
    /// Parents first.
    branches: Vec<Branch>,
    branch_of: HashMap<NodeId, usize>,
    /// The first rows, with their depths.
    listed: Vec<(NodeId, u32)>,
    /// The last answer of [`Self::position`].
    located: Option<(NodeId, Option<usize>)>,
}

impl Listing {
    /// `chosen` is, by node, whether the user opened or closed it. Other rows are open if they are on the hottest path.
    pub fn new(rows: &dyn Rows, chosen: &[Option<bool>]) -> Self {
        let mut branches = Vec::new();
        // With its depth, if it is on the hottest path.
        let mut pending = vec![(NodeId::ROOT, 0, Some(0))];
        pending.retain(|_| rows.has_children(NodeId::ROOT) && chosen.first() != Some(&Some(false)));
        while let Some((node, parent, hot_depth)) = pending.pop() {
            let children = rows.children(node);
            let hot_depth = hot_depth.filter(|&depth| depth < HOT_PATH_DEPTH).map(|depth| depth + 1);
            let hot = hot_depth.and_then(|_| hottest(rows, &children)).filter(|&child| is_worth_opening(rows, child));
            in_batches(0..children.len(), |batch| {
                for &child in &children[batch] {
                    let is_hot = Some(child) == hot;
                    if chosen.get(child.index()).copied().flatten().unwrap_or(is_hot) && rows.has_children(child) {
                        pending.push((child, branches.len(), hot_depth.filter(|_| is_hot)));
                    }
                }
            });
            branches.push(Branch { node, parent, rows_below: children.len(), children });
        }
        for index in (1..branches.len()).rev() {
            let Branch { parent, rows_below, .. } = branches[index];
            branches[parent].rows_below += rows_below;
        }
        let branch_of = branches.iter().enumerate().map(|(index, branch)| (branch.node, index)).collect();
        Self { branches, branch_of, listed: Vec::new(), located: None }
    }

    pub fn row_count(&self) -> usize {
        1 + self.branches.first().map_or(0, |root| root.rows_below)
    }

    pub fn is_open(&self, node: NodeId) -> bool {
        self.branch_of.contains_key(&node)
    }

    /// The nearest open ancestor.
    pub fn row_above(&self, rows: &dyn Rows, node: NodeId) -> Option<NodeId> {
        std::iter::successors(rows.parent(node), |&node| rows.parent(node)).find(|&node| self.is_open(node))
    }

    /// The rows before position `end`, with their depths.
    pub fn rows_up_to(&mut self, end: usize, order: &Order) -> &[(NodeId, u32)] {
        let end = end.min(self.row_count());
        if self.listed.len() < end {
            // More than is asked for, so that scrolling on seldom lists them again.
            let wanted = self.row_count().min(end * 4);
            self.listed.clear();
            let mut pending = vec![(NodeId::ROOT, 0)];
            while let Some((node, depth)) = pending.pop().filter(|_| self.listed.len() < wanted) {
                self.listed.push((node, depth));
                if let Some(&branch) = self.branch_of.get(&node) {
                    let first = leading(&self.branches[branch].children, wanted - self.listed.len(), order);
                    pending.extend(first.into_iter().rev().map(|child| (child, depth + 1)));
                }
            }
        }
        &self.listed[..end]
    }

    /// `None` if it is hidden, or in a closed row.
    pub fn position(&mut self, rows: &dyn Rows, node: NodeId, order: &Order) -> Option<usize> {
        if self.located.is_none_or(|(known, _)| known != node) {
            let listed = self.listed.iter().position(|&(listed, _)| listed == node);
            self.located = Some((node, listed.or_else(|| self.count_rows_before(rows, node, order))));
        }
        self.located?.1
    }

    fn count_rows_before(&self, rows: &dyn Rows, mut node: NodeId, order: &Order) -> Option<usize> {
        let mut count = 0;
        while node != NodeId::ROOT {
            let above = &self.branches[self.branch_of[&self.row_above(rows, node)?]];
            above.children.iter().find(|&&child| child == node)?;
            for &sibling in above.children.iter().filter(|&&sibling| order.compare(sibling, node).is_lt()) {
                let branch = rows.has_children(sibling).then(|| self.branch_of.get(&sibling)).flatten();
                count += 1 + branch.map_or(0, |&branch| self.branches[branch].rows_below);
            }
            (node, count) = (above.node, count + 1);
        }
        Some(count)
    }
}

/// The first of those with the most heat, if any has some.
fn hottest(rows: &dyn Rows, nodes: &[NodeId]) -> Option<NodeId> {
    let mut best = (0.0, None);
    in_batches(0..nodes.len(), |batch| {
        for &node in &nodes[batch] {
            let heat = rows.heat(node);
            if heat > best.0 {
                best = (heat, Some(node));
            }
        }
    });
    best.1
}

/// Fused instructions have no time of their own, and would only push the ops off the screen.
fn is_worth_opening(rows: &dyn Rows, node: NodeId) -> bool {
    rows.has_children(node) && rows.children(node).into_iter().any(|child| rows.heat(child) > 0.0)
}
