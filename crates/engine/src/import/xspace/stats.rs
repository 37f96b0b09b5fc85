//! An `XStat`, read in place.

use crate::import::wire::{self, Value};
use crate::timeline::{Arg, ArgsCodec};
use crate::{HashMap, units};
use std::cell::OnceCell;

pub const STAT_TAG: u8 = 4 << 3 | 2;
pub const ID_TAG: u8 = 1 << 3;

#[derive(Clone, Copy)]
pub enum StatValue<'a> {
    Integer(i128),
    Double(f64),
    Text(&'a [u8]),
    Bytes(&'a [u8]),
    /// The id of the stat whose name is the value.
    Reference(u64),
}

/// A stat's id, and its value.
#[inline]
pub fn stat(mut bytes: &[u8]) -> (u64, StatValue<'_>) {
    let (mut id, mut value) = (0, StatValue::Text(&[]));
    while let Some(field) = wire::field(&mut bytes) {
        match field {
            (1, Value::Varint(number), _) => id = number,
            (2, Value::Fixed64(bits), _) => value = StatValue::Double(f64::from_bits(bits)),
            (3, Value::Varint(number), _) => value = StatValue::Integer(number.into()),
            (4, Value::Varint(number), _) => value = StatValue::Integer((number as i64).into()),
            (5, _, text) => value = StatValue::Text(text),
            (6 | 8, _, bytes) => value = StatValue::Bytes(bytes),
            (7, Value::Varint(number), _) => value = StatValue::Reference(number),
            _ => {}
        }
    }
    (id, value)
}

/// The next of an event's fields, if it is a short stat that begins with a small id, as most are.
#[inline(always)]
fn usual_stat<'a>(fields: &mut &'a [u8]) -> Option<(u64, &'a [u8])> {
    let [STAT_TAG, len @ 2..0x80, ID_TAG, low, high, ..] = **fields else { return None };
    let id = match (low, high) {
        (0..0x80, _) => u64::from(low),
        (_, 0..0x80) => u64::from(low & 0x7f) | u64::from(high) << 7,
        _ => return None,
    };
    let (stat, rest) = fields[2..].split_at_checked(len.into())?;
    *fields = rest;
    Some((id, stat))
}

/// The id and the bytes of the next stat among an event's fields.
#[inline(always)]
pub fn next_stat<'a>(fields: &mut &'a [u8]) -> Option<(u64, &'a [u8])> {
    loop {
        if let stat @ Some(_) = usual_stat(fields) {
            return stat;
        }
        if let (4, _, stat) = wire::field(fields)? {
            return Some((wire::number_field(stat, 1), stat));
        }
    }
}

/// The stats in field `number` of a message.
#[inline]
pub fn stats_in(message: &[u8], number: u32) -> impl Iterator<Item = (u64, StatValue<'_>)> {
    wire::fields(message).filter(move |field| field.0 == number).map(|(.., bytes)| stat(bytes))
}

/// A plane's stat names. They arrive after the events whose arguments they decode.
#[derive(Default)]
pub struct StatNames(pub OnceCell<HashMap<u64, String>>);

impl StatNames {
    pub fn name(&self, id: u64) -> Option<&str> {
        self.0.get()?.get(&id).map(String::as_str)
    }

    pub fn arg(&self, (id, value): (u64, StatValue)) -> Arg {
        let value = match value {
            StatValue::Integer(number) => number.to_string(),
            StatValue::Double(number) => number.to_string(),
            StatValue::Text(text) => String::from_utf8_lossy(text).into_owned(),
            StatValue::Bytes(bytes) => format!("({} of binary data)", units::bytes(bytes.len() as f64)),
            StatValue::Reference(id) => self.name(id).unwrap_or_default().to_owned(),
        };
        Arg { name: self.name(id).map_or_else(|| format!("stat {id}"), str::to_owned), value }
    }
}

impl ArgsCodec for StatNames {
    fn is_terse(&self) -> bool {
        true
    }

    fn decode(&self, record: &[u8]) -> Vec<Arg> {
        stats_in(record, 4).map(|stat| self.arg(stat)).collect()
    }
}
