//! Two profiles in one tree, to see what changed between them.

mod pairing;
mod report;

use crate::{
    options::{Options, Statistic},
    profile::{Metric, Profile, StrId, Strings},
    query::Source,
    sort,
    tree::{NodeId, Tree, View},
};
use std::cmp::Reverse;

/// One of the two profiles.
#[derive(Clone, Copy)]
pub struct Side<'a> {
    pub tree: &'a Tree,
    /// How many steps the tree's numbers add up. Zero if that is unknown.
    pub steps: usize,
}

impl<'a> Side<'a> {
    /// `tree` is a view of `profile`, from `source` or else from its richest source.
    pub fn new(profile: &Profile, source: Option<Source>, tree: &'a Tree) -> Self {
        let source = profile.source_for(tree.view(), source);
        let steps = source.map_or(0, |source| profile.steps(source).len());
        let is_one_step = tree.options().step >= 0 || source == Some(Source::Graph);
        Self { tree, steps: if is_one_step { steps.min(1) } else { steps } }
    }
}

/// Options that hide nothing, ordered by accelerator time if both profiles have it.
pub fn default_options(before: &Profile, after: &Profile) -> Options {
    Some(after.default_options()).filter(|options| *options == before.default_options()).unwrap_or_default()
}

/// Why two profiles cannot be compared.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum CompareError {
    #[error("only one of the profiles has durations; the other has only shares of time")]
    SharesAgainstDurations,
    #[error("the profiles do not both have times: order by a statistic that both have, such as params")]
    NoCommonMetric,
}

/// A value in both profiles. It is zero where one lacks the node.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Change {
    pub before: i64,
    pub after: i64,
}

impl Change {
    pub fn difference(self) -> i64 {
        self.after.saturating_sub(self.before)
    }

    /// 0.05 for 5% more. `None` for something new.
    pub fn fraction(self) -> Option<f64> {
        (self.before != 0).then(|| self.difference() as f64 / self.before as f64)
    }

    /// Sorts the largest change first, whichever its direction.
    pub fn rank(self) -> impl Ord {
        Reverse((self.difference().unsigned_abs(), self.after))
    }
}

struct Node {
    name: StrId,
    parent: NodeId,
    children: Vec<NodeId>,
    sources: [Option<NodeId>; 2],
    own: Change,
    total: Change,
}

/// The nodes that either tree shows, with the values of both, so that one which crosses a threshold does not seem
/// to appear from nothing. Its [`NodeId`]s are its own, and parents come before their children.
pub struct Comparison {
    statistic: Statistic,
    is_per_step: bool,
    has_shares_only: bool,
    names: Strings,
    nodes: Vec<Node>,
}

impl Comparison {
    /// The trees are of one view, under the same options. What is compared is the statistic that they are ordered
    /// by, or else time.
    pub fn new(before: Side, after: Side) -> Result<Self, CompareError> {
        let trees = [before.tree, after.tree];
        let statistic = ([after.tree.options().order_by.as_str(), "micros"].into_iter())
            .filter_map(Statistic::from_word)
            .find(|statistic| trees.iter().all(|tree| tree.has(statistic.metric)))
            .ok_or(CompareError::NoCommonMetric)?;
        if statistic.is_time() && before.tree.ops().has_shares_only != after.tree.ops().has_shares_only {
            return Err(CompareError::SharesAgainstDurations);
        }
        // Parameters are the same in every step.
        let grows_with_steps = statistic.metric != Metric::Parameters;
        let is_per_step = grows_with_steps && before.steps != after.steps && before.steps.min(after.steps) > 0;
        let change = |sources: [Option<NodeId>; 2], value: fn(&Tree, Metric, NodeId) -> i64| {
            let of = |side: Side, node: Option<NodeId>| {
                let steps = if is_per_step { side.steps as i64 } else { 1 };
                node.map_or(0, |node| value(side.tree, statistic.metric, node) / steps)
            };
            Change { before: of(before, sources[0]), after: of(after, sources[1]) }
        };

        let has_shares_only = after.tree.ops().has_shares_only;
        let mut merged = Self { statistic, is_per_step, has_shares_only, names: Strings::default(), nodes: Vec::new() };
        let mut pending = vec![([Some(NodeId::ROOT); 2], NodeId::ROOT)];
        while let Some((sources, mut parent)) = pending.pop() {
            let present = || trees.into_iter().zip(sources).filter_map(|(tree, node)| Some((tree, node?)));
            if let Some((tree, node)) = present().rfind(|&(tree, node)| tree.is_shown(node)) {
                let (name, own) = (merged.names.intern(tree.name(node)), change(sources, Tree::own));
                // A running total says nothing about its row.
                let is_row = tree.view() == View::Op && node != NodeId::ROOT;
                let total = if is_row { own } else { change(sources, Tree::total) };
                merged.nodes.push(Node { name, parent, children: Vec::new(), sources, own, total });
                parent = NodeId::new(merged.nodes.len() - 1);
            }
            if present().any(|(tree, node)| tree.has_children(node)) {
                let pairs = pairing::pair_children(trees, sources, statistic.metric);
                pending.extend(pairs.into_iter().rev().map(|pair| (pair, parent)));
            }
        }
        merged.link_children();
        Ok(merged)
    }

    fn link_children(&mut self) {
        let mut ranked: Vec<_> = (1..self.nodes.len()).map(NodeId::new).collect();
        ranked.sort_by_key(|&node| self.total(node).rank());
        for node in ranked {
            let parent = self.nodes[node.index()].parent;
            self.nodes[parent.index()].children.push(node);
        }
    }

    /// What is compared.
    pub fn statistic(&self) -> Statistic {
        self.statistic
    }

    /// Whether the values are for one step, because the profiles have different numbers of them.
    pub fn is_per_step(&self) -> bool {
        self.is_per_step
    }

    /// With the root.
    pub fn node_count(&self) -> usize {
        self.nodes.len()
    }

    /// Where the two differ, its name in the later profile.
    pub fn name(&self, node: NodeId) -> &str {
        &self.names[self.nodes[node.index()].name]
    }

    pub fn parent(&self, node: NodeId) -> Option<NodeId> {
        (node != NodeId::ROOT).then(|| self.nodes[node.index()].parent)
    }

    /// The largest change first.
    pub fn children(&self, node: NodeId) -> &[NodeId] {
        &self.nodes[node.index()].children
    }

    /// The node in the earlier tree, and in the later one.
    pub fn sources(&self, node: NodeId) -> [Option<NodeId>; 2] {
        self.nodes[node.index()].sources
    }

    pub fn own(&self, node: NodeId) -> Change {
        self.nodes[node.index()].own
    }

    /// With its descendants.
    pub fn total(&self, node: NodeId) -> Change {
        self.nodes[node.index()].total
    }

    /// A flat list in which nothing counts twice, the largest change first: each leaf's total, and the own value of
    /// every other node that has one.
    pub fn ops(&self) -> Vec<(NodeId, Change)> {
        let value = |node| if self.children(node).is_empty() { self.total(node) } else { self.own(node) };
        let mut ops: Vec<_> = (1..self.nodes.len()).map(NodeId::new).map(|node| (node, value(node))).collect();
        ops.retain(|&(_, change)| change != Change::default());
        sort::by_key(&mut ops, |&(_, change)| change.rank());
        ops
    }
}
