//! The category, program, type, scope and pass that each op counts for.

use super::op_rows::OpRows;
use crate::facts::{Pass, Scopes};
use crate::profile::{Op, Ops, StrId, Strings};

/// Id, title and definition, in the order of [`Pass`].
pub const PASSES: [(&str, &str, &str); 3] = [
    ("forward", "Forward", "Ops that their names mark neither as gradients nor as the optimizer's."),
    ("backward", "Backward", "Ops under transpose(…), gradient_tape, gradients, or an autograd node."),
    ("optimizer", "Optimizer", "Ops under an optimizer's scope, and those that apply an update."),
];

/// One way to divide the ops.
#[derive(Default)]
pub struct Grouping {
    pub names: Strings,
    /// By op: its group, if it is in one.
    pub groups: Vec<Option<StrId>>,
}

impl Grouping {
    fn push(&mut self, name: Option<&str>) {
        self.groups.push(name.map(|name| self.names.intern(name)));
    }
}

#[derive(Default)]
pub struct OpGroups {
    /// Every XLA op has one, and no other op.
    pub categories: Grouping,
    pub programs: Grouping,
    pub types: Grouping,
    pub scopes: Grouping,
    pub passes: Grouping,
    /// By op.
    pub pass_of: Vec<Pass>,
}

impl OpGroups {
    pub fn new(rows: &OpRows, scopes: Scopes) -> Self {
        let (ops, mut all) = (rows.ops(), Self::default());
        for op in &ops.records {
            let (xla, (path, op_type)) = (op.xla(), scopes.framework_op(ops, op));
            // An XLA op lies in the framework op that it was compiled from.
            let folded = rows.folded(op.xla().map_or(Some(op.name), |_| ops.scope_of(op.name)));
            let (pass, scope) = (scopes.pass(path, op_type), scopes.scope_of(folded.unwrap_or(path)));
            all.categories.push(xla.map(|xla| xla.category.as_str()));
            all.programs.push(xla.map(|xla| xla.program.as_str()).filter(|program| !program.is_empty()));
            all.types.push(Some(op_type));
            all.scopes.push(Some(if scope.is_empty() { "(no scope)" } else { &scope }));
            all.passes.push(Some(PASSES[pass as usize].1));
            all.pass_of.push(pass);
        }
        all
    }
}

/// The row of the scope view that is an op's innermost scope, as [`OpGroups::scopes`] has it.
pub fn scope_row<'a>(ops: &'a Ops, op: &Op, scopes: Scopes) -> Option<&'a str> {
    let outer = std::iter::successors(ops.scope_of(op.name), |&name| ops.scope_of(name));
    // An XLA op lies in the framework op that it was compiled from.
    let mut outer = outer.skip(op.xla().is_some().into()).map(|name| &ops.strings[name]);
    outer.find(|name| name.rsplit('/').next().is_some_and(|part| !scopes.model_scope(part).is_empty()))
}
