//! The state of PyTorch's caching allocator, and the history that led to it.

use super::{StrId, Strings};

#[derive(Default)]
pub struct Snapshot {
    pub file: String,
    pub strings: Strings,
    pub frames: Vec<StackFrame>,
    /// Indices of frames, innermost first. The first is empty.
    pub stacks: Vec<Box<[u32]>>,
    /// As they were when it was taken.
    pub segments: Vec<Segment>,
    /// By device.
    pub histories: Vec<Vec<Entry>>,
    /// The name of each range that the program marked, and when it ended.
    pub marks: Vec<(StrId, i64)>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct StackFrame {
    pub file: StrId,
    pub function: StrId,
    pub line: u32,
}

/// Memory that the allocator has from the device.
pub struct Segment {
    pub device: usize,
    pub address: u64,
    pub bytes: u64,
    pub is_expandable: bool,
    /// Its blocks that are in use.
    pub blocks: Vec<Entry>,
}

#[derive(Clone, Copy)]
pub struct Entry {
    pub action: Action,
    /// For a failure, the device's free bytes.
    pub address: u64,
    pub bytes: u64,
    /// Unix time, or 0 if the file has none.
    pub micros: i64,
    pub stack: u32,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Action {
    Allocate,
    Free,
    Reserve,
    Release,
    Fail,
}
