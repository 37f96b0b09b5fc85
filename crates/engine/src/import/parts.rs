//! Reads a part of a profile again.

use super::stream::Reader;
use super::unpack::unpack;
use super::{Fault, Input};
use crate::profile::{Format, Part};
use crate::{proto::wire_to_text, units};

/// Decoding a message as text takes many times its size.
const MAX_TEXT_BYTES: u64 = 4_000_000;

impl Part {
    pub(super) fn input(&self) -> &Input {
        self.origin.downcast_ref().expect("the loader made it")
    }

    /// Reads it again from its file, chunk by chunk. Nothing large is kept in memory for this.
    pub async fn read(&self, each_chunk: impl FnMut(&[u8])) -> Result<(), Fault> {
        read_range(self.input(), self.offset, self.size, each_chunk).await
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

async fn read_range(input: &Input, offset: u64, len: u64, mut each_chunk: impl FnMut(&[u8])) -> Result<(), Fault> {
    let mut reader = unpack(Reader::new((input.open)()?)).await?;
    // Unpacking has passed a byte-order mark or a frame already, and offsets count those.
    reader.skip(offset.saturating_sub(reader.position())).await?;
    let mut section = reader.section(len);
    while let size @ 1.. = section.want(1).await?.len() {
        each_chunk(section.consume(size));
    }
    Ok(())
}
