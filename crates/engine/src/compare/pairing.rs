//! Which node of one tree is which node of the other.

use crate::{
    HashMap,
    names::within,
    profile::{Metric, XlaOp},
    tree::{NodeId, Tree},
};
use std::cmp::Reverse;

/// What is known of a node among its siblings.
struct Identity<'a> {
    node: NodeId,
    /// Without its parent's name, which may itself have been renumbered.
    name: &'a str,
    /// Set where the name is only an instruction's, which the compiler hands out anew each time.
    instruction: Option<&'a XlaOp>,
}

type Key<'a> = [&'a str; 5];

/// Each round pairs what the stricter ones before it left over.
const ROUNDS: [for<'a> fn(&Identity<'a>) -> Option<Key<'a>>; 4] = [
    |it| {
        Some(
            it.instruction
                .map_or([it.name, "", "", "", ""], |op| [it.name, "", &op.provenance, &op.category, &op.shape]),
        )
    },
    |it| it.instruction.map(|op| ["", stem(&op.name), &op.provenance, &op.category, &op.shape]),
    |it| {
        it.instruction
            .filter(|op| !op.provenance.is_empty())
            .map(|op| ["", "", &op.provenance, &op.category, &op.shape])
    },
    // An op whose shape changed, or a program whose id did.
    |it| match it.instruction {
        Some(op) if op.provenance.is_empty() => Some(["", stem(&op.name), "", &op.category, ""]),
        Some(op) => Some(["", "", &op.provenance, &op.category, ""]),
        None => Some([without_id(it.name), "", "", "", ""]),
    },
];

/// `fusion` for `fusion.12` and `fusion.3.clone`.
fn stem(instruction: &str) -> &str {
    instruction.split('.').next().unwrap_or_default()
}

/// `jit_step` for `jit_step(8412)`.
fn without_id(name: &str) -> &str {
    let before_id = name.strip_suffix(')').map(|name| name.trim_end_matches(|it: char| it.is_ascii_digit()));
    before_id.and_then(|name| name.strip_suffix('(')).unwrap_or(name)
}

/// The largest first, so that among several alike the large pair with the large.
fn identities(tree: &Tree, parent: Option<NodeId>, metric: Metric) -> Vec<Identity<'_>> {
    let Some(parent) = parent else { return Vec::new() };
    let identify = |node| {
        let name = within(tree.name(node), tree.name(parent));
        let mut instructions = tree.members(node).iter().filter_map(|&op| tree.ops()[op].xla());
        Identity { node, name, instruction: instructions.find(|op| op.name == name) }
    };
    let mut children: Vec<_> = tree.all_children(parent).map(identify).collect();
    children.sort_by_key(|child| Reverse(tree.own(metric, child.node)));
    children
}

/// Every child of the two parents, shown or not, with its counterpart if it has one.
pub(super) fn pair_children(
    trees: [&Tree; 2],
    parents: [Option<NodeId>; 2],
    metric: Metric,
) -> Vec<[Option<NodeId>; 2]> {
    let [before, mut after] = [0, 1].map(|side| identities(trees[side], parents[side], metric));
    let mut is_paired = vec![false; before.len()];
    let mut pairs = Vec::new();
    for key_of in ROUNDS {
        let mut waiting = HashMap::<Key, Vec<usize>>::default();
        for (place, identity) in before.iter().enumerate().rev().filter(|&(place, _)| !is_paired[place]) {
            key_of(identity).into_iter().for_each(|key| waiting.entry(key).or_default().push(place));
        }
        after.retain(|identity| {
            let Some(place) = key_of(identity).and_then(|key| waiting.get_mut(&key)?.pop()) else { return true };
            is_paired[place] = true;
            pairs.push([Some(before[place].node), Some(identity.node)]);
            false
        });
    }
    let removed = before.iter().zip(is_paired).filter(|&(_, is_paired)| !is_paired);
    pairs.extend(removed.map(|(identity, _)| [Some(identity.node), None]));
    pairs.extend(after.iter().map(|identity| [None, Some(identity.node)]));
    pairs
}
