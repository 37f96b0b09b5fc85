//! Guesses each key of an event from the one before it.
//!
//! A producer writes the same keys in the same order, over and over. So the text from one value to the next, such as
//! `, "dur": `, is mostly known already, and one comparison does for scanning it and for looking up its meaning.

use super::json::{Scanner, Stop, Token};
use crate::bytes::differences;

/// A longer lead, as in a deeply indented file, is scanned every time.
const MAX_LEAD_BYTES: usize = 32;
const PLACES: usize = 256;
/// How many leads are remembered for each place.
const GUESSES: usize = 4;

/// Stands for a key, as far as guessing the next one goes. Two keys that share one only cost some wrong guesses.
pub type Place = u8;

/// The text before a value, or up to the end of an object.
#[derive(Clone, Copy)]
struct Lead<M> {
    text: [[u8; 16]; 2],
    len: u8,
    /// A bit for each byte of `text` that is in use.
    mask: u32,
    place: Place,
    /// `None` for the end of the object.
    meaning: Option<M>,
}

/// The keys of one kind of object. `M` is what a key means.
pub struct Keys<M> {
    meaning_of: fn(&[u8]) -> M,
    leads: Box<[[Option<Lead<M>>; GUESSES]; PLACES]>,
}

impl<M: Copy> Keys<M> {
    pub fn new(meaning_of: fn(&[u8]) -> M) -> Self {
        Self { meaning_of, leads: Box::new([[None; GUESSES]; PLACES]) }
    }

    /// As [`Scanner::next_key`]. `place` is 0 at the start of an object.
    #[inline(always)]
    pub fn next(&mut self, scanner: &mut Scanner, place: &mut Place) -> Result<Option<M>, Stop> {
        if let Some(([low, high, ..], _)) =
            scanner.rest().first_chunk::<MAX_LEAD_BYTES>().map(|ahead| ahead.as_chunks())
        {
            let mut guesses = &self.leads[usize::from(*place)][..];
            while let [Some(lead), others @ ..] = guesses {
                if (differences(low, &lead.text[0]) | differences(high, &lead.text[1]) << 16) & lead.mask == 0 {
                    scanner.at += usize::from(lead.len);
                    *place = lead.place;
                    return Ok(lead.meaning);
                }
                guesses = others;
            }
        }
        let before = *place;
        let (meaning, after) = scanner.aside(|scanner| self.learn(scanner, before))?;
        *place = after;
        Ok(meaning)
    }

    fn learn(&mut self, scanner: &mut Scanner, before: Place) -> Result<(Option<M>, Place), Stop> {
        let start = scanner.at;
        let key = scanner.next_key()?.map(Token::unescaped);
        let meaning = key.as_deref().map(self.meaning_of);
        let place =
            key.as_deref().unwrap_or_default().iter().fold(1, |place: Place, &byte| place.wrapping_mul(31) ^ byte);
        if key.is_some() {
            scanner.peek()?;
        }
        let read = scanner.since(start);
        if read.len() <= MAX_LEAD_BYTES {
            let mut text = [[0; 16]; 2];
            text.as_flattened_mut()[..read.len()].copy_from_slice(read);
            let mask = u32::MAX >> (MAX_LEAD_BYTES - read.len());
            let guesses = &mut self.leads[usize::from(before)];
            guesses.copy_within(..GUESSES - 1, 1);
            guesses[0] = Some(Lead { text, len: read.len() as u8, mask, place, meaning });
        }
        Ok((meaning, place))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use proptest::sample::select;

    const KEYS: &[&str] =
        &["a", "b", "ab", "\\u0061", "", "Record function id", "a key that is too long to be guessed"];
    const GAPS: &[&str] = &["", "", " ", "\n  "];

    fn object() -> impl Strategy<Value = String> {
        let member = (select(GAPS), select(KEYS), select(GAPS), 0..200);
        let member = member.prop_map(|(before, key, after, value)| format!("{before}\"{key}\":{after}{value}"));
        prop::collection::vec(member, 0..6).prop_map(|members| format!("{{{}}}", members.join(",")))
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn guessing_reads_what_scanning_does(objects in prop::collection::vec(object(), 0..80)) {
            let (text, mut keys) = (objects.concat(), Keys::new(|key: &[u8]| crate::import::capture::digest(key)));
            let [mut guessed, mut scanned] = [Scanner::new(text.as_bytes()); 2];
            while guessed.expect(b'{').and(scanned.expect(b'{')).is_ok() {
                let mut place = 0;
                while let Some(key) = scanned.next_key().unwrap() {
                    prop_assert_eq!(keys.next(&mut guessed, &mut place), Ok(Some((keys.meaning_of)(&key.unescaped()))));
                    prop_assert_eq!(guessed.value(), scanned.value());
                }
                prop_assert_eq!(keys.next(&mut guessed, &mut place), Ok(None));
            }
            prop_assert_eq!(guessed.at, text.len());
        }
    }
}
