//! What an op's path says of the model: its pass, and its scope in the user's own names.

use super::{Facts, Pass};
use crate::producers::tensorflow::split_framework_op;
use crate::profile::{Op, Ops};
use crate::timeline::ProducerSet;

/// Reads the paths of one profile.
#[derive(Clone, Copy)]
pub struct Scopes(ProducerSet);

impl Facts<'_> {
    pub fn scopes(self) -> Scopes {
        Scopes(ProducerSet::of_profile(self.profile))
    }
}

impl Scopes {
    /// The path and type of the framework op that it is, or was compiled from.
    pub fn framework_op<'a>(self, ops: &'a Ops, op: &'a Op) -> (&'a str, &'a str) {
        match op.xla() {
            Some(xla) if !xla.provenance.is_empty() => split_framework_op(&xla.provenance),
            Some(xla) => (&xla.name, &xla.category),
            None => (&ops.strings[op.name], &ops.strings[op.kind]),
        }
    }

    pub fn pass(self, path: &str, op_type: &str) -> Pass {
        let mut found = self.0.ask(|producer| producer.pass_of_type(op_type));
        for pass in path.split('/').filter_map(|part| self.0.ask(|producer| producer.pass_of_scope(part))) {
            // An optimizer's scope can hold the gradients that it asks for.
            found = Some(if found == Some(Pass::Backward) { Pass::Backward } else { pass });
        }
        found.unwrap_or(Pass::Forward)
    }

    /// One part of a path, without the marks of compiling and differentiating. Empty if nothing else is left.
    pub fn model_scope(self, part: &str) -> &str {
        self.0.iter().fold(part, |part, producer| producer.model_scope(part).unwrap_or(part))
    }

    /// The same for an op and for its gradient: `jit(f)/transpose(jvp(block))/mlp/dot` is in `block/mlp`.
    pub fn scope_of(self, path: &str) -> String {
        let parts = path.rsplit_once('/').map_or("", |(scope, _)| scope).split('/').map(|part| self.model_scope(part));
        parts.filter(|part| !part.is_empty()).collect::<Vec<_>>().join("/")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_op_and_its_gradient_share_a_scope() {
        let scopes = Scopes(ProducerSet(u32::MAX));
        for (path, scope, pass) in [
            ("jit(step)/jvp(block_0)/mlp/dot_general", "block_0/mlp", Pass::Forward),
            ("jit(step)/transpose(jvp(block_0))/mlp/transpose", "block_0/mlp", Pass::Backward),
            ("gradient_tape/model/dense/MatMul", "model/dense", Pass::Backward),
            ("training/gradients_1/dense/MatMul_grad/MatMul", "training/dense", Pass::Backward),
            ("autograd::engine::evaluate_function: MmBackward0/MmBackward0/aten::mm", "", Pass::Backward),
            ("Linear_0/aten::linear/aten::transpose", "Linear_0", Pass::Forward),
            ("Optimizer.step#SGD.step/aten::add_", "Optimizer.step#SGD.step", Pass::Optimizer),
        ] {
            assert_eq!((&*scopes.scope_of(path), scopes.pass(path, "")), (scope, pass), "{path}");
        }
    }
}
