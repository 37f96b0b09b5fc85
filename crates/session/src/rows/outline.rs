//! Which rows are open, and where the cursor is.

use super::listing::Listing;
use super::order::{Order, order_of};
use super::{NAME_COLUMN, Rows, column, find, key_of};
use crate::names::{color, shortened};
use crate::protocol::{RowAction, RowWindow, Sort, TreeColumn, TreeRow};
use opscope_engine::tree::NodeId;

const MAX_WINDOW: u32 = 500;

#[derive(Default)]
pub struct Outline {
    /// By node, as far as needed: whether the user opened or closed it.
    chosen: Vec<Option<bool>>,
    cursor: Option<NodeId>,
    listing: Option<Listing>,
}

impl Outline {
    /// To be called when the same nodes have been filtered or sorted anew.
    pub fn refresh(&mut self) {
        self.listing = None;
    }

    fn set_open(&mut self, node: NodeId, is_open: bool) {
        self.chosen.resize(self.chosen.len().max(node.index() + 1), None);
        self.chosen[node.index()] = Some(is_open);
        self.refresh();
    }

    fn listing(&mut self, rows: &dyn Rows) -> &mut Listing {
        self.listing.get_or_insert_with(|| Listing::new(rows, &self.chosen))
    }

    fn cursor_position(&mut self, rows: &dyn Rows, order: &Order) -> Option<usize> {
        let cursor = self.cursor?;
        self.listing(rows).position(rows, cursor, order)
    }

    /// The nearest row to a position.
    fn node_at(&mut self, rows: &dyn Rows, order: &Order, position: i64) -> NodeId {
        let end = position.clamp(0, i32::MAX.into()) as usize + 1;
        self.listing(rows).rows_up_to(end, order).last().map_or(NodeId::ROOT, |&(node, _)| node)
    }

    fn act(&mut self, rows: &dyn Rows, order: &Order, action: &RowAction) {
        let at = self.cursor_position(rows, order);
        let here = self.cursor.filter(|_| at.is_some()).unwrap_or(NodeId::ROOT);
        let is_open = self.listing(rows).is_open(here);
        match *action {
            RowAction::Reveal(ref key) if at.is_some() && key_of(rows, here) == *key => {}
            RowAction::Reveal(ref key) => {
                self.cursor = find(rows, key);
                let parent = self.cursor.and_then(|node| rows.parent(node));
                std::iter::successors(parent, |&node| rows.parent(node)).for_each(|node| self.set_open(node, true));
            }
            RowAction::MoveTo(position) => self.cursor = Some(self.node_at(rows, order, position.into())),
            RowAction::MoveBy(step) => {
                self.cursor = Some(self.node_at(rows, order, at.map_or(0, |at| at as i64 + i64::from(step))));
            }
            RowAction::Toggle(position) => {
                let node = self.node_at(rows, order, position.into());
                let was_open = self.listing(rows).is_open(node);
                self.cursor = Some(node);
                self.set_open(node, !was_open);
            }
            RowAction::Right if is_open => self.act(rows, order, &RowAction::MoveBy(1)),
            RowAction::Right => self.set_open(here, true),
            RowAction::Left if is_open => self.set_open(here, false),
            RowAction::Left => self.cursor = self.listing(rows).row_above(rows, here).or(self.cursor),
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
        let order = order_of(rows, sort);
        action.into_iter().for_each(|action| self.act(rows, &order, action));
        let listing = self.listing(rows);
        let (row_count, count) = (listing.row_count(), count.min(MAX_WINDOW) as usize);
        let first = (first as usize).min(row_count.saturating_sub(count));
        let listed = listing.rows_up_to(first + count, &order)[first..].to_vec();
        let mut columns = rows.columns();
        let row = |&(node, depth): &(NodeId, u32)| TreeRow {
            name: rows.name(node).to_owned(),
            label: shortened(rows.label(node)),
            color: color(rows.label(node)),
            depth,
            is_expanded: rows.has_children(node).then(|| listing.is_open(node)),
            cells: (0..columns.len()).map(|column| rows.cell(column, node)).collect(),
        };
        let window = listed.iter().map(row).collect();
        let cursor = self.cursor_position(rows, &order).zip(self.cursor);

        let (order_by, is_ascending) = (Some("name".into()), rows.is_by_name().then_some(true));
        columns.insert(0, TreeColumn { is_text: true, order_by, is_ascending, ..column(NAME_COLUMN, "Name", "") });
        if let Some(sort) = sort.filter(|sort| columns.iter().any(|column| column.id == sort.column)) {
            columns
                .iter_mut()
                .for_each(|column| column.is_ascending = (column.id == sort.column).then_some(sort.is_ascending));
        }
        RowWindow {
            columns,
            row_count: row_count as u32,
            first: first as u32,
            rows: window,
            cursor: cursor.map(|(position, node)| (position as u32, key_of(rows, node))),
            note: rows.note(),
        }
    }
}
