use super::Format;
use std::{any::Any, rc::Rc};

/// A file that was opened, or a field of a response.
#[derive(Clone)]
pub struct Part {
    /// `encoded_trace`, a tool's name, or the file's own name. It can serve as a file name.
    pub name: String,
    /// The file that it is, or is in.
    pub file: String,
    /// `None` for what opscope does not read.
    pub format: Option<Format>,
    /// In bytes: as stored for a field, and unpacked for a file.
    pub size: u64,
    /// For a report, its content: JSON for `ReportTable`, and otherwise the wire form of its message.
    pub report: Option<Vec<u8>>,
    /// What the importer needs to read it again.
    pub(crate) origin: Rc<dyn Any>,
    /// Where it begins in the unpacked content of its origin.
    pub(crate) offset: u64,
}
