//! Bytes as text. encoding_rs's own decoders would add its tables for every legacy encoding to the worker's download.

use encoding_rs::{Encoding, UTF_8, UTF_16LE};

/// UTF-8, or the UTF-16 that a byte-order mark announces. What is neither becomes U+FFFD.
pub fn decode(bytes: &[u8]) -> String {
    match Encoding::for_bom(bytes).unwrap_or((UTF_8, 0)) {
        (encoding, mark_len) if encoding == UTF_8 => String::from_utf8_lossy(&bytes[mark_len..]).into_owned(),
        (encoding, mark_len) => String::from_utf16_lossy(&code_units(&bytes[mark_len..], encoding)),
    }
}

pub fn code_units(utf16: &[u8], encoding: &Encoding) -> Vec<u16> {
    let unit = if encoding == UTF_16LE { u16::from_le_bytes } else { u16::from_be_bytes };
    utf16.as_chunks().0.iter().copied().map(unit).collect()
}
