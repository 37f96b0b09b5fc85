//! Slice arguments, left in their file's encoding and compressed in blocks until someone asks.

use crate::profile::define_id;
use serde::{Deserialize, Serialize};
use std::{cell::RefCell, rc::Rc};

/// LZ4 finds matches no farther back than this, and is quickest on inputs below it.
const BLOCK_BYTES: usize = 60_000;
/// Until the store is this large, terse records are not worth the time that compressing them takes.
const AMPLE_BYTES: usize = 128_000_000;
const RECORDS_PER_BLOCK: usize = 1024;
/// Neighbouring slices of different lanes lie in a few blocks.
const CACHED_BLOCKS: usize = 32;

define_id!(
    /// A block, and a record within it.
    ArgsId
);

/// A named value as text. A list or an object is JSON.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Arg {
    pub name: String,
    pub value: String,
}

impl Arg {
    pub fn new(name: impl Into<String>, value: impl ToString) -> Self {
        Self { name: name.into(), value: value.to_string() }
    }

    pub fn find<'a>(args: &'a [Self], name: &str) -> Option<&'a str> {
        args.iter().find(|arg| arg.name == name).map(|arg| arg.value.as_str())
    }
}

/// How one format's records are read back.
pub trait ArgsCodec {
    fn decode(&self, record: &[u8]) -> Vec<Arg>;

    /// Whether its records are so terse that compressing them gains little.
    fn is_terse(&self) -> bool {
        false
    }
}

struct Block {
    bytes: Box<[u8]>,
    is_packed: bool,
    /// The size of the records. Their end offsets follow them, four bytes each.
    records_len: usize,
    codec: Rc<dyn ArgsCodec>,
}

#[derive(Default)]
pub struct ArgStore {
    blocks: Vec<Block>,
    packed_len: usize,
    open: Vec<u8>,
    open_ends: Vec<[u8; 4]>,
    codec: Option<Rc<dyn ArgsCodec>>,
    scratch: Vec<u8>,
    unpacked: RefCell<[(Option<usize>, Vec<u8>); CACHED_BLOCKS]>,
}

impl ArgStore {
    /// Sets the codec of the records that follow.
    pub fn begin(&mut self, codec: Rc<dyn ArgsCodec>) {
        self.seal();
        self.codec = Some(codec);
    }

    #[inline(always)]
    pub fn push(&mut self, record: &[u8]) -> ArgsId {
        if self.open.len() + record.len() > BLOCK_BYTES || self.open_ends.len() == RECORDS_PER_BLOCK {
            self.seal();
        }
        self.open.extend_from_slice(record);
        self.open_ends.push((self.open.len() as u32).to_le_bytes());
        ArgsId::new(self.blocks.len() * RECORDS_PER_BLOCK + self.open_ends.len() - 1)
    }

    /// Makes the records so far readable.
    pub fn seal(&mut self) {
        let Some(codec) = self.codec.clone().filter(|_| !self.open_ends.is_empty()) else { return };
        let records_len = self.open.len();
        self.open.extend_from_slice(self.open_ends.as_flattened());
        let is_packed = !codec.is_terse() || self.packed_len > AMPLE_BYTES;
        let bytes: Box<[u8]> = if is_packed { self.pack() } else { self.open[..].into() };
        self.packed_len += bytes.len();
        self.blocks.push(Block { bytes, is_packed, records_len, codec });
        self.open.clear();
        self.open_ends.clear();
    }

    fn pack(&mut self) -> Box<[u8]> {
        self.scratch.resize(lz4_flex::block::get_maximum_output_size(self.open.len()), 0);
        let size = lz4_flex::compress_into(&self.open, &mut self.scratch).expect("the output has the maximum size");
        [&(self.open.len() as u32).to_le_bytes(), &self.scratch[..size]].concat().into()
    }

    pub fn packed_len(&self) -> usize {
        self.packed_len
    }

    pub fn with_record<T>(&self, id: ArgsId, read: impl FnOnce(&[u8]) -> T) -> T {
        let (number, record) = (id.index() / RECORDS_PER_BLOCK, id.index() % RECORDS_PER_BLOCK);
        let block = &self.blocks[number];
        let (held, unpacked) = &mut self.unpacked.borrow_mut()[number % CACHED_BLOCKS];
        if block.is_packed && held.replace(number) != Some(number) {
            *unpacked = lz4_flex::decompress_size_prepended(&block.bytes).expect("the store packed this block");
        }
        let bytes = if block.is_packed { &unpacked[..] } else { &block.bytes };
        let (ends, _) = bytes[block.records_len..].as_chunks();
        let end = |record: usize| u32::from_le_bytes(ends[record]) as usize;
        read(&bytes[record.checked_sub(1).map_or(0, end)..end(record)])
    }

    pub fn decode(&self, id: ArgsId) -> Vec<Arg> {
        self.with_record(id, |record| self.blocks[id.index() / RECORDS_PER_BLOCK].codec.decode(record))
    }
}
