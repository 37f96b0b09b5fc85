//! The groups of a bottom-up tree. Each is made when its parent is first opened: making them all would take time
//! quadratic in the depth.

use opscope_engine::batch::in_batches;
use opscope_engine::names::within;
use opscope_engine::profile::{Metric, StrId, Strings};
use opscope_engine::tree::{NodeId, Tree, View};
use std::ops::Range;

/// A row whose self time is in a group.
#[derive(Clone, Copy)]
struct Member {
    row: NodeId,
    /// The ancestor by whose name it is grouped next. The root, once it has no more.
    next: NodeId,
}

pub struct Group {
    pub parent: NodeId,
    /// A row with its name: the one above its heaviest member.
    pub sample: NodeId,
    pub total: i64,
    pub runs: i64,
    pub has_children: bool,
    heaviest: i64,
    members: Range<u32>,
    children: Option<Range<u32>>,
}

#[derive(Default)]
pub struct Callers {
    /// By row: its short name. They hold for as long as the view does.
    names: Vec<StrId>,
    /// By name: the last group that was made for it.
    last_groups: Vec<u32>,
    /// By row: its nearest shown ancestor.
    shown_parents: Vec<NodeId>,
    members: Vec<Member>,
    /// By node. Empty when the filters have changed.
    groups: Vec<Group>,
}

pub fn short_name(tree: &Tree, row: NodeId) -> &str {
    let parent = tree.parent(row).filter(|_| tree.view() == View::Scope);
    parent.map_or(tree.name(row), |parent| within(tree.name(row), tree.name(parent)))
}

impl Group {
    fn new(parent: NodeId) -> Self {
        let sample = NodeId::ROOT;
        Self { parent, sample, total: 0, runs: 0, has_children: false, heaviest: 0, members: 0..0, children: None }
    }

    #[inline(always)]
    fn add(&mut self, tree: &Tree, metric: Metric, row: NodeId) {
        self.total = self.total.saturating_add(tree.own(metric, row));
        self.runs = self.runs.saturating_add(tree.own(Metric::Runs, row));
        self.members.end += 1;
    }
}

impl Callers {
    /// To be called when the same rows have been filtered anew.
    pub fn refresh(&mut self) {
        self.groups.clear();
    }

    pub fn groups(&self) -> &[Group] {
        &self.groups
    }

    /// Makes the root, unless it is there.
    pub fn prepare(&mut self, tree: &Tree, metric: Metric) {
        if !self.groups.is_empty() {
            return;
        }
        if self.names.is_empty() {
            let mut names = Strings::default();
            self.names = (0..tree.node_count()).map(|row| names.intern(short_name(tree, NodeId::new(row)))).collect();
            (self.last_groups, self.shown_parents) = (vec![0; names.len()], vec![NodeId::ROOT; tree.node_count()]);
        }
        self.last_groups.fill(0);
        self.members.clear();
        let mut root = Group::new(NodeId::ROOT);
        in_batches(1..tree.node_count(), |rows| {
            for row in rows.map(NodeId::new) {
                let parent = tree.parent(row).unwrap_or(NodeId::ROOT);
                self.shown_parents[row.index()] =
                    if tree.is_shown(parent) { parent } else { self.shown_parents[parent.index()] };
                if tree.is_shown(row) && tree.own(metric, row) > 0 {
                    root.add(tree, metric, row);
                    self.members.push(Member { row, next: row });
                }
            }
        });
        self.groups.push(Group { has_children: !self.members.is_empty(), ..root });
    }

    pub fn children(&mut self, tree: &Tree, metric: Metric, node: NodeId) -> Vec<NodeId> {
        let known = self.groups[node.index()].children.clone();
        let children = known.unwrap_or_else(|| self.divide(tree, metric, node));
        self.groups[node.index()].children = Some(children.clone());
        children.map(|child| NodeId::new(child as usize)).collect()
    }

    /// Sorts a group's members into new groups, by counting. They take over its part of `members`.
    fn divide(&mut self, tree: &Tree, metric: Metric, node: NodeId) -> Range<u32> {
        let Self { names, last_groups, shown_parents, members, groups } = self;
        let (Range { start, end }, first) = (groups[node.index()].members.clone(), groups.len() as u32);
        let old = members[start as usize..end as usize].to_vec();
        let going_on = |batch: Range<usize>| old[batch].iter().copied().filter(|member| member.next != NodeId::ROOT);
        in_batches(0..old.len(), |batch| {
            for Member { row, next } in going_on(batch) {
                let number = &mut last_groups[names[next.index()].index()];
                if *number < first {
                    *number = groups.len() as u32;
                    groups.push(Group::new(node));
                }
                let group = &mut groups[*number as usize];
                group.add(tree, metric, row);
                group.has_children |= shown_parents[next.index()] != NodeId::ROOT;
                if tree.own(metric, row) >= group.heaviest {
                    (group.heaviest, group.sample) = (tree.own(metric, row), next);
                }
            }
        });
        let mut free = start;
        for group in &mut groups[first as usize..] {
            (group.members, free) = (free..free, free + group.members.end);
        }
        in_batches(0..old.len(), |batch| {
            for Member { row, next } in going_on(batch) {
                let group = &mut groups[last_groups[names[next.index()].index()] as usize];
                members[group.members.end as usize] = Member { row, next: shown_parents[next.index()] };
                group.members.end += 1;
            }
        });
        first..groups.len() as u32
    }
}
