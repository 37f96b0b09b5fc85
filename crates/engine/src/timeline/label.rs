use super::ProcessId;
use crate::profile::{StrId, define_id};

define_id!(
    /// An entry of `Timeline::labels`.
    LabelId
);
define_id!(
    /// An entry of `Timeline::calls`.
    CallId
);

/// What a file says of a slice, apart from its time and its other arguments. What it lacks is empty.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Label {
    /// As the file has it. It can be a whole HLO instruction.
    pub name: StrId,
    /// The producer's shorter name, or else `name`.
    pub title: StrId,
    pub category: StrId,
    /// The framework op, as `scope/name:Type`.
    pub framework_op: StrId,
    pub hlo_op: StrId,
    pub hlo_category: StrId,
    pub expression: StrId,
    pub program: StrId,
    pub program_id: Option<u64>,
    /// `file:line:column` lines, innermost first.
    pub source_stack: StrId,
    /// The compiler's estimates for one run.
    pub flops: Option<i64>,
    pub bytes: Option<i64>,
    pub hbm_bytes: Option<i64>,
    /// The step that it marks.
    pub step: Option<i64>,
    /// The file holds no such event: it is a begin drawn to the end of the capture, or a step that opscope marked.
    pub is_derived: bool,
}

/// What a slice is to the model.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    /// A framework or XLA op that ran on the host.
    Op,
    /// A range that the user named.
    Annotation,
    /// A PyTorch `nn.Module`.
    Module,
    Python,
    /// A call to an accelerator's runtime or driver.
    Launch,
    /// Anything else on the host.
    Runtime,
    /// A kernel on a GPU, or an XLA op on a TPU.
    Kernel,
    /// A copy or a fill on an accelerator.
    Transfer,
    /// A step, as the host marks it.
    Step,
    /// A step, as an accelerator's track repeats it.
    DeviceStep,
    /// One run of an XLA program, above its ops.
    Program,
    /// A span that marks the recording, or repeats time that other slices hold.
    Marker,
}

impl Role {
    /// Whether its time is accelerator time.
    pub fn is_on_device(self) -> bool {
        matches!(self, Self::Kernel | Self::Transfer)
    }

    /// Whether its time enters the trees.
    pub fn is_counted(self) -> bool {
        !matches!(self, Self::DeviceStep | Self::Program | Self::Marker)
    }
}

/// The slices of one process that share a label and a nesting.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Call {
    /// The enclosing call. For a kernel, the call that launched it, and for an autograd node its forward op's module.
    pub parent: Option<CallId>,
    pub label: LabelId,
    pub process: ProcessId,
    /// Nesting on its own track. The outermost slices have 1.
    pub depth: u32,
    pub role: Role,
}
