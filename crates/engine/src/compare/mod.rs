//! Two profiles in one tree, to see what changed between them.

mod pairing;
mod report;

use crate::{
    batch::in_batches,
    options::{Options, Statistic},
    profile::{Metric, Profile},
    query::Source,
    tree::{ByNode, NodeId, Tree, View},
};
use pairing::Pairing;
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
    #[inline(always)]
    pub fn difference(self) -> i64 {
        self.after.saturating_sub(self.before)
    }

    /// 0.05 for 5% more. `None` for something new.
    pub fn fraction(self) -> Option<f64> {
        (self.before != 0).then(|| self.difference() as f64 / self.before as f64)
    }

    /// Sorts the largest change first, whichever its direction.
    #[inline(always)]
    pub fn rank(self) -> impl Ord {
        Reverse((self.difference().unsigned_abs(), self.after))
    }
}

/// A node of one tree. One that the tree lacks has nothing.
#[derive(Default)]
struct Reading {
    is_shown: bool,
    has_children: bool,
    own: i64,
    total: i64,
}

impl Reading {
    #[inline(always)]
    fn of(tree: &ByNode, node: Option<NodeId>) -> Self {
        let Some(node) = node.map(NodeId::index) else { return Self::default() };
        let (own, total) = (tree.own[node], tree.total[node]);
        Self { is_shown: tree.is_shown[node], has_children: tree.has_children[node], own, total }
    }
}

/// A pair under the present options.
#[derive(Clone, Copy)]
struct Node {
    /// By side.
    is_shown: [bool; 2],
    has_children: bool,
    /// The nearest shown ancestor.
    parent: NodeId,
    own: Change,
    total: Change,
}

/// It shows the nodes that either tree shows, with the values of both, so that one which crosses a threshold does not
/// seem to appear from nothing. Its [`NodeId`]s are its own, and parents come before their children.
pub struct Comparison {
    statistic: Statistic,
    is_per_step: bool,
    has_shares_only: bool,
    pairing: Pairing,
    nodes: Vec<Node>,
}

/// The statistic that the trees are ordered by, or else time.
fn common_statistic(trees: [&Tree; 2]) -> Result<Statistic, CompareError> {
    let statistic = ([trees[1].options().order_by.as_str(), "micros"].into_iter())
        .filter_map(Statistic::from_word)
        .find(|statistic| trees.iter().all(|tree| tree.has(statistic.metric)))
        .ok_or(CompareError::NoCommonMetric)?;
    if statistic.is_time() && trees[0].ops().has_shares_only != trees[1].ops().has_shares_only {
        return Err(CompareError::SharesAgainstDurations);
    }
    Ok(statistic)
}

impl Comparison {
    /// The trees are of one view, under the same options. What is compared is the statistic that they are ordered
    /// by, or else time.
    pub fn new(before: Side, after: Side) -> Result<Self, CompareError> {
        let trees = [before.tree, after.tree];
        let (statistic, has_shares_only) = (common_statistic(trees)?, after.tree.ops().has_shares_only);
        let pairing = Pairing::new(trees, statistic.metric);
        let mut merged = Self { statistic, is_per_step: false, has_shares_only, pairing, nodes: Vec::new() };
        merged.read([before, after]);
        Ok(merged)
    }

    /// Follows the trees to their new options, and says whether the nodes kept their ids. They do unless the view or
    /// the statistic changed. Where siblings that are alike were paired by size, `step` and `account_type_regexes`
    /// count too. On an error the last result stays.
    pub fn update(&mut self, before: Side, after: Side) -> Result<bool, CompareError> {
        let trees = [before.tree, after.tree];
        let is_kept = common_statistic(trees)? == self.statistic && self.pairing.holds_for(trees);
        if is_kept {
            self.read([before, after]);
        } else {
            *self = Self::new(before, after)?;
        }
        Ok(is_kept)
    }

    fn read(&mut self, sides: [Side; 2]) {
        let (metric, [before, after]) = (self.statistic.metric, sides.map(|side| side.steps as i64));
        // Parameters are the same in every step.
        self.is_per_step = metric != Metric::Parameters && before != after && before.min(after) > 0;
        let divided = |change: Change| match self.is_per_step {
            true => Change { before: change.before / before, after: change.after / after },
            false => change,
        };
        let (pairs, nodes, [earlier, later]) =
            (&self.pairing.pairs, &mut self.nodes, sides.map(|side| side.tree.by_node(metric)));
        let is_of_rows = sides[1].tree.view() == View::Op;
        let (is_shown, has_children, own, total) = Default::default();
        nodes.resize(pairs.len(), Node { is_shown, has_children, parent: NodeId::ROOT, own, total });
        in_batches(0..pairs.len(), |batch| {
            for (index, pair) in batch.clone().zip(&pairs[batch]) {
                let (before, after) = (Reading::of(&earlier, pair.sources[0]), Reading::of(&later, pair.sources[1]));
                let own = divided(Change { before: before.own, after: after.own });
                // A running total says nothing about its row.
                let is_row = is_of_rows && index > 0;
                let total = if is_row { own } else { divided(Change { before: before.total, after: after.total }) };
                let above = &nodes[pair.parent.index()];
                let parent = if above.is_shown[0] | above.is_shown[1] { pair.parent } else { above.parent };
                let has_children = before.has_children | after.has_children;
                nodes[index] = Node { is_shown: [before.is_shown, after.is_shown], has_children, parent, own, total };
            }
        });
    }

    /// What is compared.
    pub fn statistic(&self) -> Statistic {
        self.statistic
    }

    /// Whether the values are for one step, because the profiles have different numbers of them.
    pub fn is_per_step(&self) -> bool {
        self.is_per_step
    }

    /// Shown or not, and with the root.
    pub fn node_count(&self) -> usize {
        self.nodes.len()
    }

    /// Where the two differ, its name in the later profile.
    pub fn name(&self, node: NodeId) -> &str {
        let side = usize::from(self.sources(node)[1].is_some() && self.nodes[node.index()].is_shown != [true, false]);
        self.pairing.name(node, side)
    }

    #[inline(always)]
    pub fn is_shown(&self, node: NodeId) -> bool {
        let [before, after] = self.nodes[node.index()].is_shown;
        before | after
    }

    /// The nearest shown ancestor.
    pub fn parent(&self, node: NodeId) -> Option<NodeId> {
        (node != NodeId::ROOT).then(|| self.nodes[node.index()].parent)
    }

    /// Whether anything is shown below it.
    pub fn has_children(&self, node: NodeId) -> bool {
        self.nodes[node.index()].has_children
    }

    /// The largest change first.
    pub fn children(&self, node: NodeId) -> Vec<NodeId> {
        let mut children = self.unsorted_children(node);
        children.sort_by_key(|&child| self.total(child).rank());
        children
    }

    /// As [`Self::children`], but by number.
    pub fn unsorted_children(&self, node: NodeId) -> Vec<NodeId> {
        let (mut children, mut next, pairs) = (Vec::new(), node.index() + 1, &self.pairing.pairs);
        in_batches(next..pairs[node.index()].end as usize, |batch| {
            while next < batch.end {
                let is_shown = self.is_shown(NodeId::new(next));
                if is_shown {
                    children.push(NodeId::new(next));
                }
                next = if is_shown || !self.nodes[next].has_children { pairs[next].end as usize } else { next + 1 };
            }
        });
        children
    }

    /// The node in the earlier tree, and in the later one.
    pub fn sources(&self, node: NodeId) -> [Option<NodeId>; 2] {
        self.pairing.pairs[node.index()].sources
    }

    /// Without the root.
    fn shown_nodes(&self) -> impl DoubleEndedIterator<Item = NodeId> {
        (1..self.nodes.len()).map(NodeId::new).filter(|&node| self.is_shown(node))
    }

    pub fn own(&self, node: NodeId) -> Change {
        self.nodes[node.index()].own
    }

    /// With its descendants.
    #[inline(always)]
    pub fn total(&self, node: NodeId) -> Change {
        self.nodes[node.index()].total
    }

    /// A flat list in which nothing counts twice, the largest change first: each leaf's total, and the own value of
    /// every other node that has one.
    pub fn ops(&self) -> Vec<(NodeId, Change)> {
        let value = |node| if self.has_children(node) { self.own(node) } else { self.total(node) };
        let mut ops: Vec<_> = self.shown_nodes().map(|node| (node, value(node))).collect();
        ops.retain(|&(_, change)| change != Change::default());
        ops.sort_by_key(|&(_, change)| change.rank());
        ops
    }
}
