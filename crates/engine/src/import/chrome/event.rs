//! One trace event, scanned and not yet understood.

use super::json::{Scanner, Stop, Token};
use super::keys::Keys;
use super::pattern::{Gap, Number};
use crate::bytes::number_len;
use crate::producers::hints::Hint;
use std::ops::Index;

#[derive(Clone, Copy, PartialEq)]
pub enum Field {
    Phase,
    Name,
    Category,
    Pid,
    Tid,
    Ts,
    Dur,
    Id,
    /// `id2`: an object that says how far its id is known.
    ScopedId,
    Scope,
    BindingPoint,
    BindId,
    FlowOut,
    /// The whole object, braces included.
    Args,
    Other,
}

impl Field {
    fn named(key: &[u8]) -> Self {
        match key {
            b"ph" => Self::Phase,
            b"name" => Self::Name,
            b"cat" => Self::Category,
            b"pid" => Self::Pid,
            b"tid" => Self::Tid,
            b"ts" => Self::Ts,
            b"dur" => Self::Dur,
            b"id" => Self::Id,
            b"id2" => Self::ScopedId,
            b"scope" => Self::Scope,
            b"bp" => Self::BindingPoint,
            b"bind_id" => Self::BindId,
            b"flow_out" => Self::FlowOut,
            b"args" => Self::Args,
            _ => Self::Other,
        }
    }
}

/// It is filled again for each event. A field that the event lacks is empty.
#[derive(Default)]
pub struct Event<'a> {
    values: [Token<'a>; Field::Other as usize + 1],
    /// A bit for each field that it has.
    present: u32,
    /// The arguments that say what the event is.
    pub hints: Vec<(Hint, Token<'a>)>,
    /// All of it, braces included.
    pub text: &'a [u8],
    /// The numbers in which its repeats will differ from it.
    pub gaps: Vec<Gap>,
    has_args: bool,
    /// Whether it needed repair, has a field twice, or has something else where a gap needs a number.
    is_odd: bool,
}

/// What has been learnt of one file's keys.
pub struct EventKeys {
    fields: Keys<Field>,
    args: Keys<Option<Hint>>,
}

impl Default for EventKeys {
    fn default() -> Self {
        Self { fields: Keys::new(Field::named), args: Keys::new(Hint::named) }
    }
}

impl<'a> Index<Field> for Event<'a> {
    type Output = Token<'a>;

    #[inline(always)]
    fn index(&self, field: Field) -> &Token<'a> {
        if self.present >> field as u32 & 1 == 1 {
            &self.values[field as usize]
        } else {
            &Token { raw: &[], is_escaped: false }
        }
    }
}

impl<'a> Event<'a> {
    pub fn has_keys(&self) -> bool {
        self.present != 0
    }

    /// Its arguments' object, unless that is empty.
    pub fn args(&self) -> Option<&'a [u8]> {
        self.has_args.then_some(self[Field::Args].raw)
    }

    /// Whether a pattern can say all that it does.
    pub fn may_repeat(&self) -> bool {
        let is_whole = matches!(self[Field::Phase].raw, b"X" | b"i" | b"I" | b"s" | b"t" | b"f");
        is_whole && !self.is_odd && self[Field::BindId].raw.is_empty() && self[Field::ScopedId].raw.is_empty()
    }

    /// The id that ties it to other events, and the process to which that id is confined, if any.
    #[inline]
    pub fn id(&self) -> (Token<'a>, &'a [u8]) {
        let scoped = self[Field::ScopedId].raw;
        match if scoped.is_empty() { None } else { members(scoped).next() } {
            Some((reach, id)) => (id, if reach.raw == b"local" { self[Field::Pid].raw } else { &[] }),
            None => (self[Field::Id], &[]),
        }
    }

    /// `scanner` is at the opening brace.
    #[inline(never)]
    pub fn scan(&mut self, scanner: &mut Scanner<'a>, keys: &mut EventKeys) -> Result<(), Stop> {
        // See `Scanner::aside`.
        let mut copy = *scanner;
        let answer = self.scan_fields(&mut copy, keys);
        *scanner = copy;
        answer
    }

    #[inline(always)]
    fn scan_fields(&mut self, scanner: &mut Scanner<'a>, keys: &mut EventKeys) -> Result<(), Stop> {
        (self.present, self.has_args, self.is_odd) = (0, false, false);
        self.hints.clear();
        self.gaps.clear();
        self.text = scanner.rest();
        let (start, mut place) = (scanner.at, 0);
        scanner.at += 1;
        while let Some(mut field) = keys.fields.next(scanner, &mut place)? {
            let value = if field == Field::Args && scanner.peek()? == b'{' {
                self.scan_args(scanner, &mut keys.args)?
            } else {
                field = if field == Field::Args { Field::Other } else { field };
                scanner.usual_value()?
            };
            match field {
                Field::Ts => self.is_odd |= !self.add_gap(Number::Ts, value, 0),
                Field::Dur => self.is_odd |= !self.add_gap(Number::Dur, value, 0),
                Field::Id => self.is_odd |= !self.add_gap(Number::Id, value, 0),
                _ => {}
            }
            self.is_odd |= field != Field::Other && self.present >> field as u32 & 1 == 1;
            self.values[field as usize] = value;
            self.present |= 1 << field as u32;
        }
        self.text = scanner.since(start);
        self.is_odd |= scanner.saw_bare_quote || scanner.saw_bare_word;
        Ok(())
    }

    #[inline(always)]
    fn scan_args(&mut self, scanner: &mut Scanner<'a>, keys: &mut Keys<Option<Hint>>) -> Result<Token<'a>, Stop> {
        let (start, mut place, mut member) = (scanner.at, 0, 0);
        scanner.at += 1;
        while let Some(hint) = keys.next(scanner, &mut place)? {
            let value = scanner.usual_value()?;
            if hint.is_none_or(Hint::is_tie) {
                self.is_odd |= !self.add_gap(Number::Arg(hint), value, member) && hint.is_some();
            }
            if let Some(hint) = hint {
                self.hints.push((hint, value));
            }
            member += 1;
        }
        self.has_args = member > 0;
        Ok(Token { raw: scanner.since(start), is_escaped: false })
    }

    /// False if the value is no plain number.
    #[inline(always)]
    fn add_gap(&mut self, number: Number, value: Token, member: usize) -> bool {
        let start = value.raw.as_ptr().addr() - self.text.as_ptr().addr();
        let is_number = self.text[start..].first_chunk().and_then(number_len) == Some(value.raw.len());
        if is_number {
            self.gaps.push(Gap { number, place: start..start + value.raw.len(), member });
        }
        is_number
    }
}

pub fn members(object: &[u8]) -> impl Iterator<Item = (Token<'_>, Token<'_>)> {
    let mut scanner = Scanner::new(object);
    let is_object = scanner.expect(b'{').is_ok();
    std::iter::from_fn(move || Some((scanner.next_key().ok().filter(|_| is_object)??, scanner.value().ok()?)))
}
