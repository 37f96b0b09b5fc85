//! The level-of-detail index, which lets a frame cost in proportion to its pixels.
//!
//! ```text
//! level 1  [               64 slices               ]
//! level 0  [ 8 ][ 8 ][ 8 ][ 8 ][ 8 ][ 8 ][ 8 ][ 8 ][ 8 ][ 8 ] …
//! ```
//!
//! A block that is narrower than a pixel stands in for all its slices. Blocks ignore lanes: a query stays within one
//! lane, and uses only blocks that lie wholly inside its range.

use super::{Bits, CallId, Slices};
use crate::batch::in_batches;
use crate::units::Picos;
use std::ops::Range;

const FAN_OUT_BITS: usize = 3;

#[derive(Clone, Copy)]
struct Block {
    start: Picos,
    end: Picos,
    longest: u32,
    /// Repeated from the longest slice, so that drawing a block touches no other memory.
    call: CallId,
    weight: f32,
}

#[derive(Default)]
pub struct Lod {
    levels: Vec<Vec<Block>>,
}

/// A slice, or a run of slices within one pixel.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Piece {
    pub start: Picos,
    pub end: Picos,
    /// The slice that gives it its colour.
    pub slice: usize,
    pub call: CallId,
    /// The longest duration in it, chosen or not. Of the pieces in one pixel, the heaviest is drawn.
    pub weight: f32,
}

#[inline(always)]
fn leaf(slices: &Slices, index: usize) -> Block {
    let (start, end) = (slices.start[index], slices.end[index]);
    Block { start, end, longest: index as u32, call: slices.call[index], weight: (end - start) as f32 }
}

#[inline(always)]
fn merge(left: Block, right: Block) -> Block {
    Block { start: left.start, end: right.end, ..if right.weight > left.weight { right } else { left } }
}

impl Lod {
    pub fn new(slices: &Slices) -> Self {
        fn level(below: usize, block: impl Fn(usize) -> Block) -> Vec<Block> {
            let parent = |number: usize| {
                let first = number << FAN_OUT_BITS;
                (first + 1..first + (1 << FAN_OUT_BITS)).map(&block).fold(block(first), merge)
            };
            let count = below >> FAN_OUT_BITS;
            let mut level = Vec::with_capacity(count);
            in_batches(0..count, |numbers| level.extend(numbers.map(parent)));
            level
        }
        let mut levels = vec![level(slices.start.len(), |index| leaf(slices, index))];
        while let Some(top) = levels.last().filter(|top| !top.is_empty()) {
            levels.push(level(top.len(), |index| top[index]));
        }
        Self { levels }
    }

    /// Visits the chosen slices of a range within one lane, in time order, with those closer than `pixel` merged.
    #[inline]
    pub fn visit(
        &self,
        slices: &Slices,
        range: Range<usize>,
        chosen: &Bits,
        pixel: Picos,
        mut draw: impl FnMut(Piece),
    ) {
        let mut next = range.start;
        while let Some(first) = chosen.first_in(next..range.end) {
            // The widest block that holds `first`, lies in what is left of the range, and fits in a pixel.
            let mut widest = None;
            for (level, blocks) in self.levels.iter().enumerate() {
                let shift = FAN_OUT_BITS * (level + 1);
                let (from, to) = (first >> shift << shift, ((first >> shift) + 1) << shift);
                match blocks.get(first >> shift) {
                    Some(block) if from >= next && to <= range.end && block.end - block.start <= pixel => {
                        widest = Some((block, to));
                    }
                    _ => break,
                }
            }
            next = widest.map_or(first + 1, |(_, to)| to);
            let block = match widest {
                Some((&block, _)) if chosen.contains(block.longest as usize) => block,
                Some((&block, _)) => Block { longest: first as u32, call: slices.call[first], ..block },
                None => leaf(slices, first),
            };
            let Block { start, end, longest, call, weight } = block;
            draw(Piece { start, end, slice: longest as usize, call, weight });
        }
    }
}
