//! What producers' names and categories mean.

use super::hints::is_framework_op;
use crate::profile::{StrId, Strings};
use crate::timeline::{Label, Role};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TrackKind {
    Thread,
    /// A GPU stream. Its slices never nest.
    Stream,
    /// A TPU's ops. A loop holds the ops of its body.
    XlaOps,
    Programs,
    Steps,
    /// It repeats time from other tracks.
    Derived,
}

impl TrackKind {
    pub fn of(process: &str, track: &str, is_async: bool) -> Self {
        let (process, track) = (process.to_lowercase(), track.to_lowercase());
        let is_device = process.contains("/device:") && !process.contains("/device:cpu") && !process.contains("/job:");
        match track.as_str() {
            _ if is_async => Self::Derived,
            "steps" => Self::Steps,
            "xla modules" => Self::Programs,
            "xla ops" | "sparse core ops" if !process.contains("gpu") => Self::XlaOps,
            // TensorFlow 1 lists each kernel on its own stream, and again on `stream:all`.
            _ if process.contains("stream:all") => Self::Stream,
            _ if process.contains("/stream:") || process.contains("/memcpy") => Self::Derived,
            "stream:all" => Self::Stream,
            _ if track.starts_with("stream:") || track == "memcpy" => Self::Derived,
            _ if track.starts_with("stream #") => Self::Stream,
            _ if is_device => Self::Derived,
            _ => Self::Thread,
        }
    }
}

/// Fills in what a label's name implies.
pub fn complete(label: &mut Label, strings: &mut Strings) {
    let name = &strings[label.name];
    if let Some(number) = name.strip_prefix("ProfilerStep#") {
        label.step = number.parse().ok();
    }
    if is_framework_op(name) {
        label.framework_op = label.name;
    } else if name.starts_with('%') && name.contains(" = ") {
        label.expression = label.name;
    }
    let instruction = strings[label.expression].strip_prefix('%').and_then(|text| text.split(' ').next());
    if let Some(instruction) = instruction.map(str::to_owned) {
        label.hlo_op = strings.intern(&instruction);
    } else if label.hlo_category != StrId::EMPTY && label.hlo_op == StrId::EMPTY {
        label.hlo_op = label.title;
    }
    // TensorFlow 1 titles what it cannot parse `unknown`, and puts the real name in an argument.
    if &strings[label.title] == "unknown" && label.framework_op != StrId::EMPTY {
        let path = strings[label.framework_op].to_owned();
        label.title = strings.intern(path.strip_suffix(":unknown").unwrap_or(&path));
    }
}

pub fn role(track: TrackKind, label: &Label, strings: &Strings, has_correlation: bool) -> Role {
    let (name, category) = (&strings[label.name], strings[label.category].to_lowercase());
    let is_copy =
        || ["memcpy", "memset"].iter().any(|word| name.get(..6).is_some_and(|s| s.eq_ignore_ascii_case(word)));
    match (track, category.as_str()) {
        (TrackKind::Steps, _) => Role::DeviceStep,
        (TrackKind::Derived, _) => Role::Marker,
        _ if label.is_derived => Role::Marker,
        (TrackKind::Programs, _) => Role::Program,
        (TrackKind::Stream, _) if is_copy() => Role::Transfer,
        (TrackKind::Stream | TrackKind::XlaOps, _) | (_, "kernel" | "mtia_ccp_events") => Role::Kernel,
        (_, "gpu_memcpy" | "gpu_memset" | "memcpy" | "memset") => Role::Transfer,
        (_, "gpu_user_annotation") if label.step.is_some() => Role::DeviceStep,
        (_, "gpu_user_annotation" | "cuda_sync" | "overhead") => Role::Marker,
        _ if name.starts_with("PyTorch Profiler") || name.starts_with("Iteration Start:") => Role::Marker,
        _ if name == "Record Window End" => Role::Marker,
        _ if label.step.is_some() => Role::Step,
        (_, "cuda_runtime" | "cuda_driver") => Role::Launch,
        _ if has_correlation => Role::Launch,
        _ if name.starts_with("nn.Module: ") => Role::Module,
        (_, "python_function") => Role::Python,
        _ if name.starts_with('$') => Role::Python,
        (_, "user_annotation") => Role::Annotation,
        (_, "cpu_op" | "operator") => Role::Op,
        // An allocation names the op that it is for, and is not that op.
        _ if matches!(name, "MemoryAllocation" | "MemoryDeallocation") => Role::Runtime,
        _ if label.hlo_op != StrId::EMPTY || label.framework_op != StrId::EMPTY => Role::Op,
        _ => Role::Runtime,
    }
}
