//! What the stacks in a memory snapshot say of a block.

use crate::producers::python::{file_name, is_users};

/// What the program was doing.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Stage {
    MakingModel,
    Forward,
    Backward,
    Optimizer,
    #[default]
    Unknown,
}

pub struct Frame<'a> {
    pub file: &'a str,
    pub function: &'a str,
    pub line: u32,
}

impl Frame<'_> {
    fn is_python(&self) -> bool {
        self.file.ends_with(".py") || self.file.starts_with('<')
    }

    /// It is neither C++, nor the interpreter's, nor one that only passes a call on.
    pub fn is_telling(&self) -> bool {
        const RELAYS: [&str; 7] = [
            "_call_impl",
            "_wrapped_call_impl",
            "decorate_context",
            "decorate_autocast",
            "wrapper",
            "_use_grad",
            "inner",
        ];
        self.is_python() && !self.file.starts_with("<frozen") && (self.is_users() || !RELAYS.contains(&self.function))
    }

    pub fn is_users(&self) -> bool {
        self.is_python() && is_users(self.file)
    }

    pub fn is_layer(&self) -> bool {
        self.is_python() && self.function == "forward"
    }

    /// `train.py:87:step`, as the code view has it.
    pub fn name(&self) -> String {
        format!("{}:{}:{}", file_name(self.file), self.line, self.function)
    }

    /// `MmBackward0`, for a C++ frame of the backward pass.
    pub fn autograd_node(&self) -> Option<&str> {
        self.function
            .strip_prefix("torch::autograd::generated::")?
            .split("::")
            .next()
            .filter(|node| node.contains("Backward"))
    }

    fn stage(&self) -> Option<Stage> {
        let is_in = |folder| self.file.contains(folder);
        Some(match self.function {
            _ if is_in("torch/optim/") || is_in("/optimizers/") => Stage::Optimizer,
            "backward" | "_engine_run_backward" | "unpack_hook" | "recompute_fn" => Stage::Backward,
            name if name.starts_with("torch::autograd::Engine::") => Stage::Backward,
            "forward" => Stage::Forward,
            "_apply" | "reset_parameters" | "__init__" if is_in("torch/nn/") => Stage::MakingModel,
            "from_pretrained" | "load_state_dict" => Stage::MakingModel,
            _ => return None,
        })
    }
}

/// `frames` are outermost first. The backward pass runs on a thread of its own, which has no Python stack.
pub fn stage(frames: &[Frame], has_python_stacks: bool) -> Stage {
    let is_bare = has_python_stacks && !frames.iter().any(Frame::is_python);
    let stages = || frames.iter().filter_map(Frame::stage);
    // An optimizer can run the model, and a backward pass can run layers again.
    let known = [Stage::Backward, Stage::Forward].into_iter().find(|&wanted| stages().any(|stage| stage == wanted));
    known.or(stages().next()).unwrap_or(if is_bare { Stage::Backward } else { Stage::Unknown })
}

pub fn ends_step(mark: &str) -> bool {
    mark.starts_with("Optimizer.step#")
}
