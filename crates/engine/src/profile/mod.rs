//! What importers produce and queries read.

mod id;
mod metrics;
mod ops;
mod strings;

pub(crate) use id::define_id;
pub use metrics::{Metric, Metrics};
pub use ops::{Details, Frame, FrameId, Op, OpId, Ops, XlaOp};
pub use strings::{StrId, Strings};
