//! Chrome trace JSON: `{"traceEvents": [...]}`, the bare array, or an event to a line.

mod decimal;
mod event;
mod json;
mod keys;
mod pattern;
mod phases;
mod record;
mod repeats;

pub use json::top_level_keys;

use super::Fault;
use super::capture::{Capture, Tables};
use super::stream::Reader;
use crate::profile::Trouble;
use crate::timeline::Arg;
use crate::units::PS_PER_NS;
use event::{Event, EventKeys, members};
use json::{Scanner, Stop, leads_to_event};
use pattern::Filling;
use phases::Phases;
use record::JsonArgs;
use repeats::Repeats;
use std::rc::Rc;

/// Longer top-level values are tables that nothing here reads.
const MAX_FACT_BYTES: usize = 64 * 1024;
/// The exporter counts slices before it stops, and then adds a few of its own.
const CAPPED_EXPORT: std::ops::RangeInclusive<u64> = 999_000..=1_001_000;
/// A scan can fail this far into the next event.
const LEAD_BYTES: usize = 64;

#[derive(Clone, Copy, PartialEq)]
enum Place {
    /// Before a document, or after one.
    Outside,
    InObject,
    InEvents {
        is_bare: bool,
    },
    /// After damage, looking for the next event.
    Lost {
        is_bare: bool,
    },
}

struct Document<'a> {
    phases: Phases<'a>,
    keys: EventKeys,
    repeats: Repeats,
    place: Place,
    has_event_list: bool,
    /// The farthest that a failed scan has reached. Going back before it again and again would be quadratic.
    failed_at: u64,
}

/// Whether it begins with an event, as a file with one to a line does.
pub fn is_event(head: &[u8]) -> bool {
    top_level_keys(head).is_some_and(|(keys, _)| keys.iter().any(|key| key == "ph"))
}

pub async fn read(reader: &mut Reader<'_>, tables: &mut Tables, capture: &mut Capture) -> Result<(), Fault> {
    let args = Rc::new(JsonArgs::default());
    tables.args.begin(args.clone());
    let place = if is_event(reader.available()) { Place::InEvents { is_bare: true } } else { Place::Outside };
    let (phases, keys, repeats) = (Phases::new(tables, capture), EventKeys::default(), Repeats::new(args));
    let mut document = Document { phases, keys, repeats, place, has_event_list: false, failed_at: 0 };
    loop {
        let taken = document.scan(reader.available(), reader.position())?;
        reader.consume(taken);
        if !reader.want_more().await? {
            break;
        }
    }
    let Document { phases, place, has_event_list, .. } = document;
    let is_trace = has_event_list || phases.has_seen_a_phase;
    phases.finish()?;

    let is_from_xspace = Arg::find(&capture.host.facts, "metadata").is_some_and(|text| text.contains("highres-ticks"));
    if is_from_xspace && CAPPED_EXPORT.contains(&capture.slice_count()) {
        tables.notices.add(Trouble::LooksCapped, None);
    }
    // The format lets a bare array stay open, but not in the middle of an event.
    let may_end = matches!(place, Place::Outside | Place::InEvents { is_bare: true } | Place::Lost { .. });
    let is_whole = may_end && (reader.available().trim_ascii().is_empty() || matches!(place, Place::Lost { .. }));
    match (is_whole, is_trace) {
        (false, _) => Err(Fault::Cut),
        (true, false) => Err(Fault::Unrecognised),
        (true, true) => Ok(()),
    }
}

impl Document<'_> {
    /// Takes as many whole items as `bytes` holds, and returns their length.
    fn scan(&mut self, bytes: &[u8], offset: u64) -> Result<usize, Fault> {
        let mut scanner = Scanner::new(bytes);
        let (mut event, mut filling) = (Event::default(), Filling::default());
        loop {
            if let Place::Lost { is_bare } = self.place {
                let rest = &bytes[scanner.at..];
                let Some(found) = next_event(rest) else { return Ok(scanner.at + undecided_tail(rest)) };
                scanner.at += found;
                self.place = Place::InEvents { is_bare };
            }
            if let Place::InEvents { .. } = self.place {
                let here = offset + scanner.at as u64;
                scanner.at += self.repeats.add_guessed(scanner.rest(), here, &mut filling, &mut self.phases)?;
            }
            let Ok(next) = scanner.peek() else { return Ok(bytes.len()) };
            let start = scanner.at;
            let here = offset + start as u64;
            let answer = match (self.place, next) {
                (Place::InEvents { .. }, b'{') => match event.scan(&mut scanner, &mut self.keys) {
                    Ok(()) => {
                        self.note_repairs(&mut scanner, here);
                        self.repeats.add_scanned((&event, &bytes[start..]), here, &mut filling, &mut self.phases)?;
                        Ok(())
                    }
                    Err(stop) => Err(stop),
                },
                (Place::InObject, _) => self.member(&mut scanner).map(|()| self.note_repairs(&mut scanner, here)),
                _ => self.punctuation(next).map(|()| scanner.at += 1),
            };
            match answer {
                Ok(()) => {}
                Err(Stop::Short) => return Ok(start),
                Err(Stop::Malformed) => {
                    self.phases.tables.notices.add(Trouble::UnreadableEvent, Some(here));
                    self.place = Place::Lost { is_bare: self.place == Place::InEvents { is_bare: true } };
                    let resume = self.failed_at.saturating_sub(offset).min(bytes.len() as u64) as usize;
                    self.failed_at = self.failed_at.max(offset + scanner.at as u64);
                    scanner = Scanner::new(bytes);
                    // A comma or a bracket that was out of place can still lead to an event.
                    scanner.at = resume.saturating_sub(LEAD_BYTES).max(start + usize::from(next == b'{'));
                }
            }
        }
    }

    #[inline(always)]
    fn note_repairs(&mut self, scanner: &mut Scanner, offset: u64) {
        if std::mem::take(&mut scanner.saw_bare_quote) {
            self.phases.tables.notices.add(Trouble::BareQuote, Some(offset));
        }
        if std::mem::take(&mut scanner.saw_bare_word) {
            self.phases.tables.notices.add(Trouble::BareWord, Some(offset));
        }
    }

    #[inline(always)]
    fn punctuation(&mut self, byte: u8) -> Result<(), Stop> {
        self.place = match (self.place, byte) {
            (Place::Outside, b'{') | (Place::InEvents { is_bare: false }, b']') => Place::InObject,
            (Place::Outside, b'[') => Place::InEvents { is_bare: true },
            (Place::InEvents { is_bare: true }, b']') => Place::Outside,
            _ => return Err(Stop::Malformed),
        };
        Ok(())
    }

    fn member(&mut self, scanner: &mut Scanner) -> Result<(), Stop> {
        let Some(key) = scanner.next_key()? else {
            self.place = Place::Outside;
            return Ok(());
        };
        let name = key.text();
        if name == "traceEvents" {
            scanner.expect(b'[')?;
            (self.place, self.has_event_list) = (Place::InEvents { is_bare: false }, true);
            return Ok(());
        }
        let mut at_value = *scanner;
        let value = scanner.value()?;
        let capture = &mut *self.phases.capture;
        match name.as_str() {
            "baseTimeNanoseconds" => capture.base = value.number::<i64>().map_or(0, i128::from) * i128::from(PS_PER_NS),
            "host_name" => capture.host.name = value.text(),
            "distributedInfo" => {
                capture.host.rank =
                    members(value.raw).find(|(key, _)| key.raw == b"rank").and_then(|(_, n)| n.number());
            }
            _ => {}
        }
        if value.raw.len() <= MAX_FACT_BYTES && capture.host.facts.len() < 256 {
            capture.host.facts.push(Arg { name, value: at_value.value_text()? });
        }
        Ok(())
    }
}

/// Where the next object begins that stands where an event can, and opens with a key.
fn next_event(bytes: &[u8]) -> Option<usize> {
    memchr::memchr_iter(b'{', bytes)
        .find(|&brace| leads_to_event(&bytes[..brace]) && bytes[brace + 1..].trim_ascii_start().starts_with(b"\""))
}

/// Where the end of a chunk begins that may yet turn out to lead to an event.
fn undecided_tail(bytes: &[u8]) -> usize {
    let before_brace = bytes.trim_ascii_end().strip_suffix(b"{").unwrap_or(bytes);
    before_brace.iter().rposition(|byte| !matches!(byte, b' ' | b'\t')).unwrap_or(before_brace.len())
}
