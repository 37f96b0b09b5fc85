//! `order_by`. Siblings are sorted when someone asks for them, so a filter never sorts the whole tree.

use super::{NodeId, Tree, View};
use crate::{batch::in_batches, options::Statistic, profile::Metric};

impl Tree {
    /// The shown nodes that have `node` as their nearest shown ancestor, in order.
    pub fn children(&self, node: NodeId) -> Vec<NodeId> {
        if self.view == View::Op && node == NodeId::ROOT {
            return self.rows.iter().copied().filter(|&row| self.is_shown(row)).collect();
        }
        let mut children = Vec::new();
        let mut next = node.index() + 1;
        while next < self.layout.subtree_ends[node.index()] as usize {
            if self.shown.is_shown[next] {
                children.push(NodeId::new(next));
            } else if self.shown.has_shown_descendant[next] {
                next += 1;
                continue;
            }
            next = self.layout.subtree_ends[next] as usize;
        }
        self.sort(&mut children);
        children
    }

    /// Shown or not, in the order in which the view was built.
    pub(crate) fn all_children(&self, node: NodeId) -> impl Iterator<Item = NodeId> + '_ {
        let ends = &self.layout.subtree_ends;
        let within = move |next: usize| (next < ends[node.index()] as usize).then(|| NodeId::new(next));
        std::iter::successors(within(node.index() + 1), move |child| within(ends[child.index()] as usize))
    }

    /// Every shown node with its number of shown ancestors, from the root on, as a report lists them.
    pub fn walk(&self) -> impl Iterator<Item = (NodeId, usize)> + '_ {
        let mut pending = vec![(NodeId::ROOT, 0)];
        std::iter::from_fn(move || {
            let (node, depth) = pending.pop()?;
            if self.has_children(node) {
                pending.extend(self.children(node).into_iter().rev().map(|child| (child, depth + 1)));
            }
            Some((node, depth))
        })
    }

    /// Stable, so ties keep the order in which the view was built.
    pub(super) fn sort(&self, nodes: &mut [NodeId]) {
        let word = self.options.order_by.as_str();
        let mut descend = |key: &dyn Fn(NodeId) -> i64| sort_descending(nodes, key);
        let counts_runs = word == "occurrence" && self.counts_runs();
        match Statistic::from_word(word) {
            Some(statistic) if self.view == View::Op => descend(&|node| self.own(statistic.metric, node)),
            Some(statistic) => descend(&|node| self.total(statistic.metric, node)),
            None if counts_runs && matches!(self.view, View::Op | View::Calls) => {
                descend(&|node| self.own(Metric::Runs, node));
            }
            None if counts_runs => descend(&|node| self.total(Metric::Runs, node)),
            None if word == "occurrence" && self.view.is_grouped() => descend(&|node| self.occurrence(node)),
            None if word.is_empty() => {}
            None => nodes.sort_by_key(|&node| self.name(node)),
        }
    }
}

/// Hiding the scopes can leave a million siblings, which a radix sort takes in a few passes.
fn sort_descending(nodes: &mut [NodeId], key: &dyn Fn(NodeId) -> i64) {
    let mut keyed = Vec::with_capacity(nodes.len());
    in_batches(0..nodes.len(), |batch| keyed.extend(nodes[batch].iter().map(|&node| (!key(node), node))));
    radsort::sort_by_key(&mut keyed, |&(key, _)| key);
    nodes.iter_mut().zip(keyed).for_each(|(node, (_, sorted))| *node = sorted);
}
