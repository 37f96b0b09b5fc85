//! The category, program, type, scope and pass that each op counts for.

use crate::profile::xla::split_framework_op;
use crate::profile::{Op, Ops, StrId, Strings};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Pass {
    Forward,
    Backward,
    Optimizer,
}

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
    pub fn new(ops: &Ops) -> Self {
        let mut all = Self::default();
        for op in &ops.records {
            let (xla, (path, op_type)) = (op.xla(), framework_op(ops, op));
            let pass = pass_of((path, op_type));
            all.categories.push(xla.map(|xla| xla.category.as_str()));
            all.programs.push(xla.map(|xla| xla.program.as_str()).filter(|program| !program.is_empty()));
            all.types.push(Some(op_type));
            all.scopes.push(Some(&scope_of(path)));
            all.passes.push(Some(PASSES[pass as usize].1));
            all.pass_of.push(pass);
        }
        all
    }
}

/// The path and type of the framework op that it is, or was compiled from.
fn framework_op<'a>(ops: &'a Ops, op: &'a Op) -> (&'a str, &'a str) {
    match op.xla() {
        Some(xla) if !xla.provenance.is_empty() => split_framework_op(&xla.provenance),
        Some(xla) => (&xla.name, &xla.category),
        None => (&ops.strings[op.name], &ops.strings[op.kind]),
    }
}

/// Whether a part of a path only says that what follows is a gradient.
fn marks_gradient(part: &str) -> bool {
    let is_autograd_node = part.trim_end_matches(|c: char| c.is_ascii_digit()).ends_with("Backward");
    is_autograd_node
        || part.starts_with("autograd::engine")
        || part.ends_with("AccumulateGrad")
        || ["gradient_tape", "gradients"].contains(&part.trim_end_matches(|c: char| c.is_ascii_digit() || c == '_'))
}

fn pass_of((path, op_type): (&str, &str)) -> Pass {
    const OPTIMIZERS: [&str; 8] = ["adam", "adamw", "sgd", "rmsprop", "adagrad", "adafactor", "lamb", "optax"];
    let is_optimizer = |part: &str| {
        part.get(..9).is_some_and(|start| start.eq_ignore_ascii_case("optimizer"))
            || OPTIMIZERS.iter().any(|name| name.eq_ignore_ascii_case(part))
    };
    if path.contains("transpose(") || path.split('/').any(marks_gradient) {
        Pass::Backward
    } else if op_type.trim_start_matches("Resource").starts_with("Apply") || path.split('/').any(is_optimizer) {
        Pass::Optimizer
    } else {
        Pass::Forward
    }
}

/// The same for an op and for its gradient: `jit(f)/transpose(jvp(block))/mlp/dot` is in `block/mlp`.
fn scope_of(path: &str) -> String {
    const TRANSFORMS: [&str; 5] = ["transpose(", "jvp(", "vmap(", "remat(", "checkpoint("];
    let unwrapped = path.rsplit_once('/').map_or("", |(scope, _)| scope).split('/').map(|mut part| {
        while let Some(inner) = TRANSFORMS.iter().find_map(|transform| part.strip_prefix(transform)) {
            part = inner.strip_suffix(')').unwrap_or(inner);
        }
        part
    });
    let scope = unwrapped.filter(|part| is_scope(part)).collect::<Vec<_>>().join("/");
    if scope.is_empty() { "(no scope)".into() } else { scope }
}

fn is_scope(part: &str) -> bool {
    let is_op = ["jit(", "pjit(", "aten::"].iter().any(|start| part.starts_with(start))
        || part.ends_with("_grad") && !part.contains('.');
    !part.is_empty() && !is_op && !marks_gradient(part)
}

/// The row of the scope view that is an op's innermost scope, as [`OpGroups::scopes`] has it.
pub fn scope_row<'a>(ops: &'a Ops, op: &Op) -> Option<&'a str> {
    let outer = std::iter::successors(ops.scope_of(op.name), |&name| ops.scope_of(name));
    // An XLA op lies in the framework op that it was compiled from.
    let mut outer = outer.skip(op.xla().is_some().into()).map(|name| &ops.strings[name]);
    outer.find(|name| name.rsplit('/').next().is_some_and(is_scope))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_op_and_its_gradient_share_a_scope() {
        for (path, scope, pass) in [
            ("jit(step)/jvp(block_0)/mlp/dot_general", "block_0/mlp", Pass::Forward),
            ("jit(step)/transpose(jvp(block_0))/mlp/transpose", "block_0/mlp", Pass::Backward),
            ("gradient_tape/model/dense/MatMul", "model/dense", Pass::Backward),
            ("training/gradients_1/dense/MatMul_grad/MatMul", "training/dense", Pass::Backward),
            ("autograd::engine::evaluate_function: MmBackward0/MmBackward0/aten::mm", "(no scope)", Pass::Backward),
            ("Linear_0/aten::linear/aten::transpose", "Linear_0", Pass::Forward),
            ("Optimizer.step#SGD.step/aten::add_", "Optimizer.step#SGD.step", Pass::Optimizer),
        ] {
            assert_eq!((&*scope_of(path), pass_of((path, ""))), (scope, pass), "{path}");
        }
    }
}
