//! Protobuf's wire format, for the messages that are too large or too many to decode with prost.

use super::stream::Reader;
use super::{Fault, limits};

/// No decoder goes deeper.
pub const MAX_DEPTH: usize = 100;
/// A tag and a varint.
pub const MAX_HEADER_BYTES: usize = 20;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Value {
    Varint(u64),
    Fixed64(u64),
    Fixed32,
    /// The length of the bytes that follow the header.
    Bytes(u64),
}

#[inline(always)]
pub fn varint(bytes: &mut &[u8]) -> Option<u64> {
    if let [first @ 0..0x80, rest @ ..] = *bytes {
        *bytes = rest;
        return Some(u64::from(*first));
    }
    // Times take five to eight bytes, and no branch could foresee how many.
    if let Some(&word) = bytes.first_chunk()
        && let word = u64::from_le_bytes(word)
        && let ends @ 1.. = !word & 0x8080_8080_8080_8080
    {
        *bytes = &bytes[ends.trailing_zeros() as usize / 8 + 1..];
        let word = word & (ends ^ (ends - 1));
        let word = (word & 0x007f_007f_007f_007f) | (word & 0x7f00_7f00_7f00_7f00) >> 1;
        let word = (word & 0x0000_3fff_0000_3fff) | (word & 0x3fff_0000_3fff_0000) >> 2;
        return Some((word & 0x0fff_ffff) | (word >> 32) << 28);
    }
    let (mut value, mut place) = (0, 0);
    while place < 10 {
        let byte = *bytes.get(place)?;
        value |= u64::from(byte & 0x7f) << (7 * place);
        place += 1;
        if byte < 0x80 {
            *bytes = &bytes[place..];
            return Some(value);
        }
    }
    None
}

/// A field's number and value. `None` if the bytes end first or are no field.
#[inline(always)]
pub fn header(bytes: &mut &[u8]) -> Option<(u32, Value)> {
    let tag = u32::try_from(varint(bytes)?).ok().filter(|&tag| tag >= 8)?;
    let value = match tag & 7 {
        0 => Value::Varint(varint(bytes)?),
        1 => Value::Fixed64(u64::from_le_bytes(bytes.split_off(..8)?.try_into().ok()?)),
        2 => Value::Bytes(varint(bytes)?),
        5 => bytes.split_off(..4).map(|_| Value::Fixed32)?,
        _ => return None,
    };
    Some((tag >> 3, value))
}

/// The next field of a message in memory, with its bytes if it has any.
#[inline(always)]
pub fn field<'a>(message: &mut &'a [u8]) -> Option<(u32, Value, &'a [u8])> {
    let mut rest = *message;
    let (number, value) = header(&mut rest)?;
    let bytes = if let Value::Bytes(len) = value { rest.split_off(..usize::try_from(len).ok()?)? } else { &[] };
    *message = rest;
    Some((number, value, bytes))
}

pub fn fields(mut message: &[u8]) -> impl Iterator<Item = (u32, Value, &[u8])> {
    std::iter::from_fn(move || field(&mut message))
}

#[inline]
pub fn text_field(message: &[u8], number: u32) -> &[u8] {
    fields(message).find(|field| field.0 == number).map_or(&[], |(.., text)| text)
}

#[inline]
pub fn number_field(message: &[u8], number: u32) -> u64 {
    let value = fields(message).find(|field| field.0 == number);
    if let Some((_, Value::Varint(value), _)) = value { value } else { 0 }
}

impl Reader<'_> {
    /// The next field of a message that ends at offset `end`, or with the stream.
    #[inline]
    pub async fn next_field(&mut self, end: Option<u64>) -> Result<Option<(u32, Value)>, Fault> {
        if end.is_some_and(|end| self.position() >= end) {
            return Ok(None);
        }
        if self.available().len() < MAX_HEADER_BYTES {
            self.want(MAX_HEADER_BYTES).await?;
        }
        let (at, had) = (self.position(), self.available().len());
        let mut rest = self.available();
        let Some((number, value)) = header(&mut rest) else {
            return match had {
                0 if end.is_none() => Ok(None),
                0..MAX_HEADER_BYTES => Err(Fault::Cut),
                _ => Err(Fault::Damaged(format!("byte {at} begins no field"))),
            };
        };
        let taken = had - rest.len();
        self.consume(taken);
        match value {
            Value::Bytes(len) if self.position().checked_add(len).is_none_or(|to| to > end.unwrap_or(u64::MAX)) => {
                Err(Fault::Damaged(format!("the field at byte {at} is longer than its message")))
            }
            _ => Ok(Some((number, value))),
        }
    }

    /// The bytes of the field whose header was just read.
    #[inline]
    pub async fn field_bytes(&mut self, len: u64) -> Result<&[u8], Fault> {
        if (self.available().len() as u64) < len {
            if let Err(refusal) = limits::ITEM_BYTES.check(len) {
                // A length that the file cannot honour is a cut, however large it is.
                self.skip(len).await?;
                return Err(refusal);
            }
            self.want(len as usize).await?;
            if (self.available().len() as u64) < len {
                return Err(Fault::Cut);
            }
        }
        Ok(self.consume(len as usize))
    }

    pub async fn field_text(&mut self, len: u64) -> Result<String, Fault> {
        Ok(String::from_utf8_lossy(self.field_bytes(len).await?).into_owned())
    }

    pub async fn field_message<M: prost::Message + Default>(&mut self, len: u64) -> Result<M, Fault> {
        M::decode(self.field_bytes(len).await?).map_err(Fault::damaged)
    }

    pub async fn skip_field(&mut self, value: Value) -> Result<(), Fault> {
        if let Value::Bytes(len) = value { self.skip(len).await } else { Ok(()) }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn varints_of_every_length_read_back() {
        let values = (0..64).flat_map(|shift| [u64::MAX >> shift, 0x9e37_79b9_7f4a_7c15 >> shift]);
        for (value, following) in values.flat_map(|value| [(value, 0), (value, 9)]) {
            let mut bytes = Vec::new();
            prost::encoding::encode_varint(value, &mut bytes);
            assert_eq!(super::varint(&mut &bytes[..bytes.len() - 1]), None);
            bytes.extend(vec![0xff; following]);
            let mut rest = &bytes[..];
            assert_eq!((super::varint(&mut rest), rest.len()), (Some(value), following));
        }
    }
}
