use super::ByteBuf;
use opscope_engine::Family;
use opscope_engine::timeline::Span;
use serde::{Deserialize, Serialize};

/// How many colours names are spread over. Colours count from 1.
pub const COLORS: u8 = 24;

/// Colours beyond those are greys, for what is in no family where others are.
pub const GREYS: u8 = 4;

/// The same in the tree, the timeline and every chart.
pub fn color_of(family: Family) -> u8 {
    match family {
        Family::Matmul => 14,
        Family::Attention => 22,
        Family::Convolution => 12,
        Family::Norm => 4,
        Family::Elementwise => 8,
        Family::Reduction => 2,
        Family::Indexing => 24,
        Family::Optimizer => 17,
        Family::Communication => 19,
        Family::Copy => 11,
        _ => COLORS + 1,
    }
}

/// A painted pixel is its colour and these flags. 0 is an empty pixel.
pub mod paint {
    pub const COLOR: u8 = 0b1_1111;
    pub const DIMMED: u8 = 1 << 5;
    /// The last pixel of a slice, drawn darker to part it from the next.
    pub const EDGE: u8 = 1 << 6;
}

/// A slice, named so that a link finds it again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SliceKey {
    pub track: u32,
    /// Its lane within the track.
    pub depth: u32,
    pub span: Span,
    /// How many slices of its lane come before it with the same times. Only those of no length can.
    pub twin: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Found {
    pub key: SliceKey,
    pub title: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Direction {
    Previous,
    Next,
    Outer,
    Inner,
    FlowSource,
    FlowTarget,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Search {
    pub text: String,
    pub is_regex: bool,
    /// The slices of the critical path stand in for matches.
    pub is_critical_path: bool,
    /// So do those of this query's result. No link holds it, as a stranger's query must wait for a click.
    pub sql: String,
}

impl Search {
    pub fn is_empty(&self) -> bool {
        self.text.is_empty() && !self.is_critical_path && self.sql.is_empty()
    }
}

/// Where a search goes on from.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Whence {
    /// The match is another slice.
    Slice(SliceKey),
    /// The match can be a slice that is going on then.
    Time(i64),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Matches {
    pub count: u32,
    /// With its place among them, from 1.
    pub found: Option<(u32, Found)>,
}

/// What the filters did to the timeline.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Lanes {
    /// By track: how many of its lanes are needed. 0 hides it.
    pub depths: Vec<u32>,
    pub shown_slices: u32,
    pub all_slices: u32,
    /// The time that the minimap covers.
    pub extent: Span,
    /// How many lanes are busy over that time, on hosts and on accelerators.
    pub busy: [Vec<f32>; 2],
}

/// A run of device pixels, in picoseconds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Window {
    pub start: f64,
    pub pixel: f64,
    pub width: u32,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Frame {
    pub window: Window,
    /// Ascending.
    pub lanes: Vec<u32>,
    /// A row of `window.width` pixels for each lane, with the slices that are too thin to be blocks.
    pub pixels: ByteBuf,
    pub blocks: Vec<Block>,
    pub titles: Vec<String>,
    /// For each counter asked for, its peak in each [`COUNTER_STEP`] pixels. NaN before its first sample.
    pub counters: Vec<(u32, Vec<f32>)>,
    pub arrows: Vec<(SliceKey, SliceKey)>,
}

pub const COUNTER_STEP: u32 = 2;

/// A slice that is wide enough to be drawn on its own.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Block {
    pub lane: u32,
    pub start: f64,
    pub end: f64,
    pub paint: u8,
    /// An index into [`Frame::titles`].
    pub title: u32,
}
