use super::Format;
use crate::import::{Fault, Input, read_range};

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
    pub(crate) origin: Input,
    /// Where it begins in the unpacked content of its origin.
    pub(crate) offset: u64,
}

impl Part {
    /// Reads it again from its file, chunk by chunk. Nothing large is kept in memory for this.
    pub async fn read(&self, each_chunk: impl FnMut(&[u8])) -> Result<(), Fault> {
        read_range(&self.origin, self.offset, self.size, each_chunk).await
    }
}
