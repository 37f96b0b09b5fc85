//! What importers produce and queries read.

mod graph;
mod id;
mod metrics;
mod ops;
mod strings;

pub use graph::{AllocatorLevel, Execution, Graph};
pub(crate) use graph::{GraphNode, Run, StepRecord};
pub(crate) use id::define_id;
pub use metrics::{Metric, Metrics};
pub use ops::{Details, Frame, FrameId, Op, OpId, Ops, XlaOp};
pub use strings::{StrId, Strings};
