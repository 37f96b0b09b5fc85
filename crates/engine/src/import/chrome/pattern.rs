//! An event's text with gaps for its numbers.
//!
//! ```text
//! {"ph": "X", "name": "aten::add", "tid": 7, "ts": ____, "dur": __, "args": {"Ev Idx": ___, "Input Dims": [[8], [8]]}}
//! ```

use super::record::Numbers;
use crate::bytes::{differences, number_len};
use crate::producers::hints::{Hint, correlation_with};
use std::ops::Range;

/// What a number that changes from event to event stands for.
#[derive(Clone, Copy, PartialEq)]
pub enum Number {
    Ts,
    Dur,
    Id,
    /// An argument. Its hint is one that only ties the event to others.
    Arg(Option<Hint>),
}

#[derive(Clone)]
pub struct Gap {
    pub number: Number,
    /// Within the event's text.
    pub place: Range<usize>,
    /// For an argument, how many come before it.
    pub member: usize,
}

/// As much of the text as is compared at once.
struct Block {
    text: [u8; 16],
    /// A bit for each byte of `text` that is in use.
    mask: u16,
    len: u8,
    followed_by: Option<Number>,
}

pub struct Pattern(Box<[Block]>);

/// What stood in the gaps.
#[derive(Default)]
pub struct Filling<'a> {
    pub ts: &'a [u8],
    pub dur: &'a [u8],
    pub id: &'a [u8],
    pub correlation: u64,
    pub args: Numbers,
}

/// The text before each gap, and that after the last.
#[inline(always)]
pub fn pieces<'a>(text: &'a [u8], gaps: &'a [Gap]) -> impl Iterator<Item = &'a [u8]> {
    (0..gaps.len() + 1).map(move |index| {
        let start = index.checked_sub(1).map_or(0, |before| gaps[before].place.end);
        &text[start..gaps.get(index).map_or(text.len(), |gap| gap.place.start)]
    })
}

impl Pattern {
    pub fn new(text: &[u8], gaps: &[Gap]) -> Self {
        let mut blocks = Vec::new();
        for (index, piece) in pieces(text, gaps).enumerate() {
            for part in piece.chunks(16) {
                let mut text = [0; 16];
                text[..part.len()].copy_from_slice(part);
                let mask = u16::MAX >> (16 - part.len());
                blocks.push(Block { text, mask, len: part.len() as u8, followed_by: None });
            }
            if let Some((block, gap)) = blocks.last_mut().zip(gaps.get(index)) {
                block.followed_by = Some(gap.number);
            }
        }
        Self(blocks.into())
    }

    /// The length of the event that `bytes` begins with, if it has this pattern. Near the end of `bytes`, none has.
    #[inline(never)]
    pub fn fit<'a>(&self, bytes: &'a [u8], filling: &mut Filling<'a>) -> Option<usize> {
        let mut rest = bytes;
        (filling.dur, filling.id, filling.correlation) = (&[], &[], 0);
        filling.args.clear();
        for block in &self.0 {
            if differences(rest.first_chunk()?, &block.text) as u16 & block.mask != 0 {
                return None;
            }
            rest = rest.get(block.len.into()..)?;
            let Some(number) = block.followed_by else { continue };
            let ahead = rest.first_chunk()?;
            let len = number_len(ahead)?;
            let text = rest.split_off(..len)?;
            match number {
                Number::Ts => filling.ts = text,
                Number::Dur => filling.dur = text,
                Number::Id => filling.id = text,
                Number::Arg(hint) => {
                    filling.args.add(ahead, len)?;
                    if let Some(hint) = hint {
                        filling.correlation = correlation_with(filling.correlation, hint, text);
                    }
                }
            }
        }
        Some(bytes.len() - rest.len())
    }
}
