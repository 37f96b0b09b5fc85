//! The category, program, type, scope and pass that each op counts for.

use super::op_rows::OpRows;
use crate::facts::Scopes;
use crate::groups::Groups;
use crate::profile::{Op, Ops, StrId, Strings};

/// Id, title and definition, in the order of [`crate::facts::Pass`].
pub const PASSES: [(&str, &str, &str); 3] = [
    ("forward", "Forward", "Ops that their names mark neither as gradients nor as the optimizer's."),
    ("backward", "Backward", "Ops under transpose(…), gradient_tape, gradients, or an autograd node."),
    ("optimizer", "Optimizer", "Ops under an optimizer's scope, and those that apply an update."),
];

/// The groups that an op counts for, other than its scope. Ops are many, and their kinds are few.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Kind {
    /// Every XLA op has one, and no other op.
    pub category: Option<StrId>,
    pub program: Option<StrId>,
    pub op_type: StrId,

    /// Its place in [`PASSES`], and the title there.
    pub pass: (usize, StrId),
}

#[derive(Default)]
pub struct OpGroups {
    pub names: Strings,
    pub kinds: Vec<Kind>,
    /// Each a place in `kinds`, and a scope. The ops of one cell count for all the same groups.
    pub cells: Vec<(u32, StrId)>,
    /// By op.
    pub cell_of: Vec<u32>,
}

impl OpGroups {
    pub fn new(rows: &OpRows, scopes: Scopes) -> Self {
        let (ops, mut all, mut kinds, mut cells) = (rows.ops(), Self::default(), Groups::new(), Groups::new());
        for op in &ops.records {
            let (xla, (path, op_type)) = (op.xla(), scopes.framework_op(ops, op));
            // An XLA op lies in the framework op that it was compiled from.
            let folded = rows.folded(op.xla().map_or(Some(op.name), |_| ops.scope_of(op.name)));
            let (pass, scope) = (scopes.pass(path, op_type) as usize, scopes.scope_of(folded.unwrap_or(path)));
            let kind = Kind {
                category: xla.map(|xla| all.names.intern(&xla.category)),
                program: xla.filter(|xla| !xla.program.is_empty()).map(|xla| all.names.intern(&xla.program)),
                op_type: all.names.intern(op_type),

                pass: (pass, all.names.intern(PASSES[pass].1)),
            };
            let scope = all.names.intern(if scope.is_empty() { "(no scope)" } else { &scope });
            let cell = (kinds.place(kind, || kind) as u32, scope);
            all.cell_of.push(cells.place(cell, || cell) as u32);
        }
        Self { kinds: kinds.items, cells: cells.items, ..all }
    }
}

/// The row of the scope view that is an op's innermost scope, as [`OpGroups::cells`] has it.
pub fn scope_row<'a>(ops: &'a Ops, op: &Op, scopes: Scopes) -> Option<&'a str> {
    let outer = std::iter::successors(ops.scope_of(op.name), |&name| ops.scope_of(name));
    // An XLA op lies in the framework op that it was compiled from.
    let mut outer = outer.skip(op.xla().is_some().into()).map(|name| &ops.strings[name]);
    outer.find(|name| name.rsplit('/').next().is_some_and(|part| !scopes.model_scope(part).is_empty()))
}
