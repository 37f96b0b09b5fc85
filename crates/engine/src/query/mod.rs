//! Questions to a profile. The page and the command line both ask through here.

mod slices;
mod source;
mod summary;
mod tables;

pub use crate::producers::short_kernel_name;
pub use slices::ShownSlices;
pub(crate) use slices::keep_selected;
pub use source::{Source, ViewError};
pub use summary::Summary;
pub use tables::Table;
