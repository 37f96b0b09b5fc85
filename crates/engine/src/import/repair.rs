//! Repairs a message that is cut off or damaged, so that what came before can be decoded.

use super::text_form::structure;
use super::wire::{self, Value};
use prost::encoding::{WireType, encode_key, encode_varint};
use prost_reflect::MessageDescriptor;

/// How much may be decoded in search of the place where a message is damaged.
const MAX_SEARCHED_BYTES: usize = 50_000_000;

/// The longest start of a message that gives a wire form, with its length. Decoders do not say where they failed, so
/// this finds the place by halving.
pub fn longest_start(len: usize, wire_up_to: impl Fn(usize) -> Option<Vec<u8>>) -> Option<(usize, Vec<u8>)> {
    let (mut good, mut bad, mut searched) = ((0, Vec::new()), len, 0);
    while bad - good.0 > 1 && searched < MAX_SEARCHED_BYTES {
        let middle = good.0.midpoint(bad);
        searched += middle;
        match wire_up_to(middle) {
            Some(wire) => good = (middle, wire),
            None => bad = middle,
        }
    }
    Some(good).filter(|(_, wire)| !wire.is_empty())
}

/// What producers write bare, and how protobuf's JSON spells it.
const BARE_WORDS: [(&str, &str); 4] =
    [("NaN", r#""NaN""#), ("Infinity", r#""Infinity""#), ("-Infinity", r#""-Infinity""#), ("N/A", "null")];

/// `found` gets the offset of each.
pub fn bare_words(json: &str, mut found: impl FnMut(usize)) -> String {
    let (mut repaired, mut copied) = (String::new(), 0);
    for (at, _) in structure(json) {
        let is_here = |(word, _): &(&str, &str)| at >= copied && json.as_bytes()[at..].starts_with(word.as_bytes());
        if let Some((word, spelling)) = BARE_WORDS.into_iter().find(is_here) {
            found(at);
            repaired.extend([&json[copied..at], spelling]);
            copied = at + word.len();
        }
    }
    repaired + &json[copied..]
}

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

pub struct ClosedText {
    pub text: String,
    /// The original ended with a bracket open.
    pub was_cut: bool,
}

/// A JSON or text form up to its last closing bracket, with the brackets open there closed. `None` if it has none.
pub fn text(text: &str) -> Option<ClosedText> {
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
    let text = text[..=last].chars().chain(open_at_last.into_iter().rev()).collect();
    Some(ClosedText { text, was_cut: !closers.is_empty() })
}
