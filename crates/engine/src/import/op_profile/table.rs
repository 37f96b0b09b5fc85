//! A tree's nodes as a table of ops.

use super::instruction::Encoded;
use super::node::Xla;
use super::walk::{MEASURES, NOT_LISTED, Role, Root, Values, Visit};
use crate::HashMap;
use crate::producers::xla::{XlaNames, operands_in};
use crate::profile::{Details, FlatOutline, Measured, Metric, Metrics, Op, OpId, Ops, StrId};
use std::rc::Rc;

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
    let mut table = Table { root, ops: Ops::default(), columns: Default::default(), categories: HashMap::default() };
    table.ops.has_shares_only = root.time <= 0.0;
    // Growing would copy them, and memory is slow to touch for the first time. Names are under half of the tree.
    table.ops.strings.reserve(root.nodes, root.wire.len() / 2);
    table.ops.records.reserve(root.nodes);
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
                let names = XlaNames { name, program: visit.program, category, provenance };
                Op { frame, ..self.ops.xla_record(names, self.encoded(visit)) }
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

    fn set_next_values(&mut self, own: &Values) {
        for (column, &value) in self.columns.iter_mut().zip(own) {
            if value > 0.0 {
                column.reserve(self.root.nodes.saturating_sub(column.len()));
                column.resize(self.ops.records.len(), 0);
                column.push(value.round() as i64);
            }
        }
    }

    fn encoded(&self, visit: &Visit) -> Rc<Encoded> {
        Rc::new(Encoded::new(self.root.wire.slice_ref(visit.wire), visit.program.clone()))
    }

    fn as_written(&mut self, visit: &Visit, parent: Option<OpId>) -> Op {
        let name = self.ops.strings.intern(visit.head.name);
        let Some(xla) = &visit.head.xla else { return Op { name, kind: name, parent, ..Op::default() } };
        let kind = self.ops.strings.intern(xla.category_or_of(visit.head.name));

        let details = Some(Box::new(Details { xla: Some(self.encoded(visit)), ..Details::default() }));
        Op { name, kind, parent, details, ..Op::default() }
    }

    fn category(&mut self, name: &str) -> OpId {
        *self.categories.entry(self.ops.strings.intern(name)).or_insert_with(|| self.ops.group(None, name))
    }
}
