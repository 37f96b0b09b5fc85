//! One trace event, scanned and not yet understood.

use super::json::{Scanner, Stop, Token};
use crate::import::capture::Hint;
use crate::timeline::{Arg, ArgsCodec};

/// A field that the event lacks is empty.
#[derive(Default)]
pub struct Event<'a> {
    pub phase: Token<'a>,
    pub name: Token<'a>,
    pub category: Token<'a>,
    pub pid: Token<'a>,
    pub tid: Token<'a>,
    pub ts: Token<'a>,
    pub dur: Token<'a>,
    pub id: Token<'a>,
    pub scope: Token<'a>,
    pub binding_point: Token<'a>,
    pub bind_id: Token<'a>,
    pub flows_out: bool,
    /// The whole object, braces included.
    pub args: &'a [u8],
    pub has_keys: bool,
}

impl<'a> Event<'a> {
    /// Also fills `hints` with the arguments that say what the event is.
    #[inline(always)]
    pub fn scan(scanner: &mut Scanner<'a>, hints: &mut Vec<(Hint, Token<'a>)>) -> Result<Self, Stop> {
        let mut event = Self::default();
        hints.clear();
        scanner.expect(b'{')?;
        while let Some(key) = scanner.next_key()? {
            event.has_keys = true;
            if key.raw == b"args" && scanner.peek()? == b'{' {
                let start = scanner.at;
                scanner.at += 1;
                while let Some(key) = scanner.next_key()? {
                    let value = scanner.value()?;
                    if let Some(hint) = Hint::named(key.raw) {
                        hints.push((hint, value));
                    }
                }
                event.args = scanner.since(start);
                continue;
            }
            let value = scanner.value()?;
            match &*key.unescaped() {
                b"ph" => event.phase = value,
                b"name" => event.name = value,
                b"cat" => event.category = value,
                b"pid" => event.pid = value,
                b"tid" => event.tid = value,
                b"ts" => event.ts = value,
                b"dur" => event.dur = value,
                b"id" | b"id2" => event.id = value,
                b"scope" => event.scope = value,
                b"bp" => event.binding_point = value,
                b"bind_id" => event.bind_id = value,
                b"flow_out" => event.flows_out = value.raw == b"true",
                _ => {}
            }
        }
        Ok(event)
    }
}

/// The members of an object, or of several end to end, as a begin and its end leave them.
pub fn members(objects: &[u8]) -> impl Iterator<Item = (Token<'_>, Token<'_>)> {
    let mut scanner = Scanner::new(objects);
    let mut is_inside = false;
    std::iter::from_fn(move || {
        loop {
            if !std::mem::replace(&mut is_inside, true) {
                scanner.expect(b'{').ok()?;
            }
            match scanner.next_key().ok()? {
                Some(key) => return Some((key, scanner.value().ok()?)),
                None => is_inside = false,
            }
        }
    })
}

pub struct JsonArgs;

impl ArgsCodec for JsonArgs {
    fn decode(&self, record: &[u8]) -> Vec<Arg> {
        members(record).map(|(name, value)| Arg { name: name.text(), value: value.text() }).collect()
    }
}
