//! A tree's nodes as a table of ops.

use super::node::Xla;
use super::walk::{MEASURES, NOT_LISTED, Role, Root, Values, Visit};
use crate::HashMap;
use crate::bytes::are_equal;
use crate::producers::xla::{FrameworkOp, XlaNames, operands_in};
use crate::profile::{Details, FlatOutline, Measured, Metric, Metrics, Op, OpId, Ops, RowHash, StrId};
use std::rc::Rc;

const RECENT: usize = 1024;

#[derive(Clone, Copy, PartialEq)]
pub enum Shape {
    AsWritten,
    /// Only the ops that ran, named by their scopes.
    Flat,
    /// As `Flat`, with each op's inputs. That takes reading every instruction.
    Linked,
    /// The ops that ran, under their categories.
    ByCategory,
}

/// The tree must have been walked without a fault before.
pub fn build(root: &Root, shape: Shape) -> Measured {
    let mut table = Table {
        root,
        ops: Ops::default(),
        columns: Default::default(),
        categories: HashMap::default(),
        recent: vec![Default::default(); RECENT],
    };
    table.ops.has_shares_only = root.time <= 0.0;
    // Names are under half of the tree.
    table.ops.reserve(root.nodes(), root.wire.len() / 2);
    root.walk(&mut |visit| table.visit(&visit, shape)).expect("this tree was walked before");
    if shape == Shape::Linked {
        table.ops.link_operands(|_, _| Vec::new());
    }
    let mut metrics = Metrics::new(table.ops.records.len());
    for (metric, column) in MEASURES.into_iter().zip(table.columns) {
        if metric == Metric::Time || !column.is_empty() {
            metrics.set_column(metric, column);
        }
    }
    Measured { ops: Rc::new(table.ops), metrics }
}

fn is_in_flat(visit: &Visit) -> bool {
    visit.role != Role::Passive && visit.head.name != "IDLE"
}

pub fn note_for_flat(visit: &Visit, flat: &mut FlatOutline) {
    if !is_in_flat(visit) {
        return;
    }
    flat.has_ops = true;
    flat.has_flops |= visit.own[1] > 0.0;
    if let Some(xla) = &visit.head.xla {
        flat.has_sources |= !xla.stack.is_empty() || !xla.file.is_empty();
        flat.has_operands = flat.has_operands || !operands_in(&String::from_utf8_lossy(xla.expression)).is_empty();
    }
}

struct Table<'a> {
    root: &'a Root,
    ops: Ops,
    /// Each ends with its last value that is not zero.
    columns: [Vec<i64>; MEASURES.len()],
    categories: HashMap<StrId, OpId>,
    /// By the hash of a provenance. Neighbours often come from one framework op, in one category.
    recent: Vec<(String, FrameworkOp, StrId)>,
}

impl Table<'_> {
    fn visit(&mut self, visit: &Visit, shape: Shape) -> Option<OpId> {
        let (name, xla) = (visit.head.name, visit.head.xla.as_ref());
        let op = match (shape, visit.role, xla) {
            (Shape::AsWritten, ..) => self.as_written(visit, visit.parent),
            (_, Role::Passive, _) => return None,
            (Shape::Flat | Shape::Linked, ..) if !is_in_flat(visit) => return None,
            (Shape::Flat | Shape::Linked, _, Some(xla)) => {
                let frame = match xla {
                    Xla { stack: "", file: "", .. } => None,
                    Xla { stack: "", .. } => self.ops.source_stack(&xla.source()),
                    Xla { stack, .. } => self.ops.source_stack(stack),
                };
                let (category, provenance) = (xla.category_or_of(name), xla.framework_op());
                let (from, kind) = self.interned(provenance, category);
                let names = XlaNames { name, program: visit.program, category, provenance };
                Op { frame, ..self.ops.xla_record_from(from, kind, names, self.root.instruction(visit)) }
            }
            (Shape::ByCategory, _, Some(xla)) => {
                let category = self.category(xla.category_or_of(name));
                self.as_written(visit, Some(category))
            }
            (Shape::Flat | Shape::Linked, Role::Remainder, None) => {
                let (kind, unlisted) = (self.ops.strings.intern(name), self.ops.strings.intern(NOT_LISTED));
                Op { name: self.ops.intern_within(Some(unlisted), name), kind, ..Op::default() }
            }
            (Shape::ByCategory, Role::Remainder, None) => {
                let (kind, unlisted) = (self.ops.strings.intern(name), self.ops.strings.intern(NOT_LISTED));
                Op { name: unlisted, kind, parent: Some(self.category(name)), ..Op::default() }
            }
            (_, _, None) => self.as_written(visit, None),
        };
        self.set_next_values(&visit.own);
        Some(self.ops.push(op))
    }

    #[inline(always)]
    fn set_next_values(&mut self, own: &Values) {
        for (column, &value) in self.columns.iter_mut().zip(own) {
            if value > 0.0 {
                if column.len() != self.ops.records.len() || column.is_empty() {
                    column.reserve(self.root.nodes().saturating_sub(column.len()));
                    column.resize(self.ops.records.len(), 0);
                }
                column.push(value.round() as i64);
            }
        }
    }

    fn interned(&mut self, provenance: &str, category: &str) -> (FrameworkOp, StrId) {
        let (known, op, kind) = &mut self.recent[RowHash::of(provenance.as_bytes()).slot(RECENT)];
        if !are_equal(known.as_bytes(), provenance.as_bytes()) {
            provenance.clone_into(known);
            *op = self.ops.intern_framework_op(provenance);
        }
        if !are_equal(self.ops.strings.bytes(*kind), category.as_bytes()) {
            *kind = self.ops.strings.intern(category);
        }
        (*op, *kind)
    }

    fn as_written(&mut self, visit: &Visit, parent: Option<OpId>) -> Op {
        let name = self.ops.strings.intern(visit.head.name);
        let Some(xla) = &visit.head.xla else { return Op { name, kind: name, parent, ..Op::default() } };
        let kind = self.ops.strings.intern(xla.category_or_of(visit.head.name));

        let details = Some(Box::new(Details { xla: Some(self.root.instruction(visit)), ..Details::default() }));
        Op { name, kind, parent, details, ..Op::default() }
    }

    fn category(&mut self, name: &str) -> OpId {
        *self.categories.entry(self.ops.strings.intern(name)).or_insert_with(|| self.ops.group(None, name))
    }
}
