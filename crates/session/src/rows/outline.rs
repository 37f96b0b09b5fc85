//! Which rows are open, and where the cursor is.

use super::{NAME_COLUMN, Rows, column, find, key_of, sorted_children};
use crate::names::{color, shortened};
use crate::protocol::{RowAction, RowWindow, Sort, TreeColumn, TreeRow};
use opscope_engine::tree::NodeId;
use std::collections::{HashMap, HashSet};

const HOT_PATH_DEPTH: usize = 24;
const MAX_WINDOW: u32 = 500;

#[derive(Default)]
pub struct Outline {
    /// What the user opened or closed. Other rows are open if they are on the hottest path.
    chosen: HashMap<NodeId, bool>,
    hot: HashSet<NodeId>,
    cursor: Option<NodeId>,
    /// The open rows with their depths. Empty when they must be listed again.
    listed: Vec<(NodeId, u32)>,
}

impl Outline {
    /// To be called when the same nodes have been filtered or sorted anew.
    pub fn refresh(&mut self) {
        self.listed.clear();
        self.hot.clear();
    }

    fn is_open(&self, node: NodeId) -> bool {
        self.chosen.get(&node).copied().unwrap_or(self.hot.contains(&node))
    }

    fn set_open(&mut self, node: NodeId, is_open: bool) {
        self.chosen.insert(node, is_open);
        self.listed.clear();
    }

    fn list(&mut self, rows: &dyn Rows, sort: Option<&Sort>) {
        if !self.listed.is_empty() {
            return;
        }
        self.hot.insert(NodeId::ROOT);
        let mut pending = vec![(NodeId::ROOT, 0)];
        while let Some((node, depth)) = pending.pop() {
            self.listed.push((node, depth));
            if rows.has_children(node) && self.is_open(node) {
                let children = sorted_children(rows, node, sort);
                let is_on_hot_path = self.hot.contains(&node) && (depth as usize) < HOT_PATH_DEPTH;
                if is_on_hot_path && children.iter().any(|&child| rows.has_children(child)) {
                    self.hot.extend(hottest(rows, &children).filter(|&child| is_worth_opening(rows, child)));
                }
                pending.extend(children.into_iter().rev().map(|child| (child, depth + 1)));
            }
        }
    }

    fn position(&self) -> Option<usize> {
        self.cursor.and_then(|cursor| self.listed.iter().position(|&(node, _)| node == cursor))
    }

    fn act(&mut self, rows: &dyn Rows, action: &RowAction) {
        let at = self.position();
        let node_at = |position: i64| self.listed[position.clamp(0, self.listed.len() as i64 - 1) as usize].0;
        let here = node_at(at.unwrap_or(0) as i64);
        match *action {
            RowAction::Reveal(ref key)
                if self.cursor.is_some_and(|cursor| at.is_some() && key_of(rows, cursor) == *key) => {}
            RowAction::Reveal(ref key) => {
                self.cursor = find(rows, key);
                let parent = self.cursor.and_then(|node| rows.parent(node));
                std::iter::successors(parent, |&node| rows.parent(node)).for_each(|node| self.set_open(node, true));
            }
            RowAction::MoveTo(position) => self.cursor = Some(node_at(position.into())),
            RowAction::MoveBy(step) => self.cursor = Some(node_at(at.map_or(0, |at| at as i64 + i64::from(step)))),
            RowAction::Toggle(position) => {
                let node = node_at(position.into());
                self.cursor = Some(node);
                self.set_open(node, !self.is_open(node));
            }
            RowAction::Right if rows.has_children(here) && self.is_open(here) => self.act(rows, &RowAction::MoveBy(1)),
            RowAction::Right => self.set_open(here, true),
            RowAction::Left if rows.has_children(here) && self.is_open(here) => self.set_open(here, false),
            RowAction::Left => {
                let (above, rest) = self.listed.split_at(at.unwrap_or(0));
                self.cursor =
                    above.iter().rfind(|&&(_, depth)| depth < rest[0].1).map(|&(node, _)| node).or(self.cursor);
            }
            RowAction::ExpandAll => {
                // A bottom-up tree makes its nodes as they are opened, and has no useful end.
                const MAX_OPENED: usize = 200_000;
                let mut pending = vec![here];
                for _ in 0..MAX_OPENED {
                    let Some(node) = pending.pop() else { break };
                    self.set_open(node, true);
                    pending.extend(rows.children(node).into_iter().filter(|&child| rows.has_children(child)));
                }
            }
        }
    }

    pub fn window(
        &mut self,
        rows: &dyn Rows,
        sort: Option<&Sort>,
        first: u32,
        count: u32,
        action: Option<&RowAction>,
    ) -> RowWindow {
        self.list(rows, sort);
        if let Some(action) = action {
            self.act(rows, action);
            self.list(rows, sort);
        }
        let mut columns = rows.columns();
        let row = |&(node, depth): &(NodeId, u32)| TreeRow {
            name: rows.name(node).to_owned(),
            label: shortened(rows.label(node)),
            color: color(rows.label(node)),
            depth,
            is_expanded: rows.has_children(node).then(|| self.is_open(node)),
            cells: (0..columns.len()).map(|column| rows.cell(column, node)).collect(),
        };
        let count = count.min(MAX_WINDOW) as usize;
        let first = (first as usize).min(self.listed.len().saturating_sub(count));
        let window = self.listed[first..].iter().take(count).map(row).collect();

        let (order_by, is_ascending) = (Some("name".into()), rows.is_by_name().then_some(true));
        columns.insert(0, TreeColumn { is_text: true, order_by, is_ascending, ..column(NAME_COLUMN, "Name", "") });
        if let Some(sort) = sort.filter(|sort| columns.iter().any(|column| column.id == sort.column)) {
            columns
                .iter_mut()
                .for_each(|column| column.is_ascending = (column.id == sort.column).then_some(sort.is_ascending));
        }
        RowWindow {
            columns,
            row_count: self.listed.len() as u32,
            first: first as u32,
            rows: window,
            cursor: self.position().zip(self.cursor).map(|(position, node)| (position as u32, key_of(rows, node))),
            note: rows.note(),
        }
    }
}

/// The first of those with the most heat, if any has some.
fn hottest(rows: &dyn Rows, nodes: &[NodeId]) -> Option<NodeId> {
    let warm = nodes.iter().map(|&node| (rows.heat(node), node)).filter(|&(heat, _)| heat > 0.0);
    warm.reduce(|best, next| if next.0 > best.0 { next } else { best }).map(|(_, node)| node)
}

/// Fused instructions have no time of their own, and would only push the ops off the screen.
fn is_worth_opening(rows: &dyn Rows, node: NodeId) -> bool {
    rows.has_children(node) && rows.children(node).into_iter().any(|child| rows.heat(child) > 0.0)
}
