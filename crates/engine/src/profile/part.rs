use super::Format;
use crate::import::{Fault, Input, read_range};
use crate::{proto::wire_to_text, units};

/// Decoding a message as text takes many times its size.
const MAX_TEXT_BYTES: u64 = 4_000_000;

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

    /// Its content for reading: indented JSON, a message's text form, or plain text. The error says why it has none.
    pub async fn text(&self) -> Result<String, String> {
        if self.size > MAX_TEXT_BYTES {
            return Err(format!("At {}, it is too large to show as text.", units::bytes(self.size as f64)));
        }
        let mut stored = Vec::new();
        self.read(|chunk| stored.extend_from_slice(chunk)).await.map_err(|fault| fault.to_string())?;
        let mut content = Vec::new();
        let unpacked = Input::from_bytes("", stored);
        read_range(&unpacked, 0, MAX_TEXT_BYTES, |chunk| content.extend_from_slice(chunk))
            .await
            .map_err(|fault| fault.to_string())?;
        if let Ok(json) = serde_json::from_slice::<serde_json::Value>(&content) {
            return Ok(format!("{json:#}"));
        }
        let decoded = self.format.and_then(Format::message).and_then(|message| wire_to_text(message, &content).ok());
        decoded
            .or_else(|| String::from_utf8(content).ok())
            .ok_or_else(|| "It is binary data that opscope cannot show.".into())
    }
}
