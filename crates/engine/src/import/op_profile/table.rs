//! A tree's nodes as a table of ops.

use super::instruction::{self, Encoded};
use super::node;
use super::walk::{MEASURES, NOT_LISTED, Role, Root, Values, Visit};
use crate::HashMap;
use crate::producers::xla::operands_in;
use crate::profile::{Details, FlatOutline, Measured, Metric, Metrics, Op, OpId, Ops, StrId};
use std::rc::Rc;

#[derive(Clone, Copy, PartialEq)]
pub enum Shape {
    AsWritten,
    /// Only the ops that ran, named by their scopes.
    Flat,
    /// The ops that ran, under their categories.
    ByCategory,
}

/// The tree must have been walked without a fault before.
pub fn build(root: &Root, shape: Shape) -> Measured {
    let mut table = Table { root, ops: Ops::default(), own: Vec::new(), categories: HashMap::default() };
    table.ops.has_shares_only = root.time <= 0.0;
    root.walk(&mut |visit| table.visit(&visit, shape)).expect("this tree was walked before");
    if shape == Shape::Flat {
        table.ops.link_operands(|_, _| Vec::new());
    }
    let mut metrics = Metrics::new(table.own.len());
    for (place, metric) in MEASURES.into_iter().enumerate() {
        if metric == Metric::Time || table.own.iter().any(|values| values[place] > 0.0) {
            let column = metrics.column_mut(metric).iter_mut().zip(&table.own);
            column.for_each(|(cell, values)| *cell = values[place].round() as i64);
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
    if let Some(xla) = node::xla(visit.head) {
        let source = xla.source_info.as_ref();
        flat.has_sources |= source.is_some_and(|source| !source.stack_frame.is_empty() || !source.file_name.is_empty());
        flat.has_operands = flat.has_operands || !operands_in(&xla.expression).is_empty();
    }
}

struct Table<'a> {
    root: &'a Root,
    ops: Ops,
    own: Vec<Values>,
    categories: HashMap<StrId, OpId>,
}

impl Table<'_> {
    fn visit(&mut self, visit: &Visit, shape: Shape) -> Option<OpId> {
        let (name, xla) = (&visit.head.name, node::xla(visit.head));
        let op = match (shape, visit.role, xla) {
            (Shape::AsWritten, ..) => self.as_written(visit, visit.parent),
            (_, Role::Passive, _) => return None,
            (Shape::Flat, ..) if !is_in_flat(visit) => return None,
            (Shape::Flat, _, Some(xla)) => {
                let described = Rc::new(instruction::describe(visit.wire, visit.head, visit.program));
                let stack = xla.source_info.as_ref().map(|source| &source.stack_frame);
                let frame = self.ops.source_stack(stack.filter(|stack| !stack.is_empty()).unwrap_or(&described.source));
                Op { frame, ..self.ops.xla_record(&described) }
            }
            (Shape::ByCategory, _, Some(xla)) => {
                let category = self.category(instruction::category(name, xla));
                self.as_written(visit, Some(category))
            }
            (Shape::Flat, Role::Remainder, None) => {
                let (kind, unlisted) = (self.ops.strings.intern(name), self.ops.strings.intern(NOT_LISTED));
                Op { name: self.ops.intern_within(Some(unlisted), name), kind, ..Op::default() }
            }
            (Shape::ByCategory, Role::Remainder, None) => {
                let (kind, unlisted) = (self.ops.strings.intern(name), self.ops.strings.intern(NOT_LISTED));
                Op { name: unlisted, kind, parent: Some(self.category(name)), ..Op::default() }
            }
            (_, _, None) => self.as_written(visit, None),
        };
        self.own.push(visit.own);
        Some(self.ops.push(op))
    }

    fn as_written(&mut self, visit: &Visit, parent: Option<OpId>) -> Op {
        let name = self.ops.strings.intern(&visit.head.name);
        let Some(xla) = node::xla(visit.head) else { return Op { name, kind: name, parent, ..Op::default() } };
        let kind = self.ops.strings.intern(instruction::category(&visit.head.name, xla));
        let encoded = Encoded::new(self.root.wire.slice_ref(visit.wire), visit.program.clone());
        let details = Some(Box::new(Details { xla: Some(Rc::new(encoded)), ..Details::default() }));
        Op { name, kind, parent, details, ..Op::default() }
    }

    fn category(&mut self, name: &str) -> OpId {
        *self.categories.entry(self.ops.strings.intern(name)).or_insert_with(|| {
            self.own.push(Values::default());
            self.ops.group(None, name)
        })
    }
}
