//! ONNX Runtime's session profiler.

use super::{Evidence, Named, Producer, StepSign};
use crate::profile::StrId;
use crate::timeline::Role;

/// How the slice of a node's own work ends.
pub const KERNEL_TIME: &str = "_kernel_time";

pub struct OnnxRuntime;

impl Producer for OnnxRuntime {
    fn name(&self) -> &'static str {
        "ONNX Runtime"
    }

    fn wrote(&self, evidence: &Evidence) -> bool {
        evidence.has_category(&["Node"]) && evidence.names().any(|name| name.ends_with(KERNEL_TIME))
    }

    fn role(&self, slice: &Named) -> Option<Role> {
        (slice.is_in(&["Node"]) && slice.label.framework_op != StrId::EMPTY).then_some(Role::Op)
    }

    fn step_sign(&self, title: &str) -> Option<(StepSign, &'static str)> {
        (title == "model_run").then_some((StepSign::Whole, "the model's runs"))
    }
}
