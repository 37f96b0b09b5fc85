//! Closes a message that is cut off, so that what came before the cut can be decoded.

use super::text_form::structure;
use super::wire::{self, Value};
use prost::encoding::{WireType, encode_key, encode_varint};
use prost_reflect::MessageDescriptor;

/// A wire form without its last, partial value, and with the lengths around that made true. `None` if it is whole.
pub fn wire(bytes: &[u8], message: &MessageDescriptor) -> Option<Vec<u8>> {
    let (mut rest, mut message) = (bytes, Some(message.clone()));
    // For each open message: its whole fields, and the number of the field that is cut.
    let mut levels = Vec::new();
    while let Some(open) = message.take().filter(|_| levels.len() <= wire::MAX_DEPTH) {
        let from = rest;
        while wire::field(&mut rest).is_some() {}
        let whole = &from[..from.len() - rest.len()];
        let could_be_header = rest.len() < wire::MAX_HEADER_BYTES;
        let number = match wire::header(&mut rest) {
            Some((number, Value::Bytes(_))) => number,
            _ if levels.is_empty() && (whole.len() == from.len() || !could_be_header) => return None,
            _ => 0,
        };
        message = open.get_field(number).and_then(|field| field.kind().as_message().cloned());
        levels.push((whole, number));
    }
    Some(levels.into_iter().rfold(Vec::new(), |inner, (whole, number)| {
        let mut outer = whole.to_vec();
        if !inner.is_empty() {
            encode_key(number, WireType::LengthDelimited, &mut outer);
            encode_varint(inner.len() as u64, &mut outer);
            outer.extend(inner);
        }
        outer
    }))
}

/// A JSON or text form up to its last closing bracket, with the brackets open there closed. `None` if it has none.
pub fn text(text: &str) -> Option<String> {
    let (last, _) = structure(text).filter(|(_, byte)| b"}]>".contains(byte)).last()?;
    let mut closers = Vec::new();
    let mut open_at_last = Vec::new();
    for (at, byte) in structure(text) {
        match byte {
            b'{' => closers.push('}'),
            b'[' => closers.push(']'),
            b'<' => closers.push('>'),
            b'}' | b']' | b'>' => _ = closers.pop(),
            _ => {}
        }
        if at == last {
            open_at_last.clone_from(&closers);
        }
    }
    (!closers.is_empty()).then(|| text[..=last].chars().chain(open_at_last.into_iter().rev()).collect())
}
