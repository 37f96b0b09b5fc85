//! Zstandard, a block at a time.

use super::Fault;
use super::stream::{Pending, Reader, Source};
use super::unpack::check_ratio;
use ruzstd::decoding::{BlockDecodingStrategy, FrameDecoder};

const MAGIC: [u8; 4] = [0x28, 0xb5, 0x2f, 0xfd];
/// The largest block, with a frame's header and checksum.
pub const BLOCK_BYTES: usize = 128 * 1024 + 32;
/// An empty last block, and room for a checksum.
const CLOSING: [u8; 7] = [1, 0, 0, 0, 0, 0, 0];

fn is_skippable(head: &[u8]) -> bool {
    matches!(head, [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..])
}

pub fn is_zstd(head: &[u8]) -> bool {
    head.starts_with(&MAGIC) || is_skippable(head)
}

pub struct Unzstd<'a> {
    packed: Reader<'a>,
    /// `None` between frames.
    frame: Option<FrameDecoder>,
    produced: u64,
    /// It is reported once all that came before it has been handed on.
    fault: Option<Fault>,
}

impl<'a> Unzstd<'a> {
    pub fn new(packed: Reader<'a>) -> Self {
        Self { packed, frame: None, produced: 0, fault: None }
    }

    /// `None` at the end.
    async fn next_block(&mut self) -> Result<Option<Vec<u8>>, Fault> {
        let mut input = self.packed.want(BLOCK_BYTES).await?;
        let had = input.len();
        let failure = |error| if had < BLOCK_BYTES { Fault::Cut } else { Fault::damaged(error) };
        let mut bytes = Vec::new();
        match &mut self.frame {
            None if had == 0 => return Ok(None),
            None if is_skippable(input) => {
                let len = input
                    .get(4..)
                    .and_then(<[u8]>::first_chunk)
                    .map(|&len| u32::from_le_bytes(len))
                    .ok_or(Fault::Cut)?;
                return self.packed.skip(8 + u64::from(len)).await.map(|()| Some(bytes));
            }
            None => self.frame.insert(FrameDecoder::new()).init(&mut input).map_err(failure)?,
            Some(frame) => {
                if let Err(error) = frame.decode_blocks(&mut input, BlockDecodingStrategy::UptoBlocks(1)) {
                    // The decoder holds megabytes back until its frame ends.
                    _ = frame.decode_blocks(&CLOSING[..], BlockDecodingStrategy::All);
                    self.fault = Some(failure(error));
                }
                bytes = frame.collect().unwrap_or_default();
                if let Some(frame) = self.frame.take_if(|frame| frame.is_finished())
                    && frame
                        .get_checksum_from_data()
                        .is_some_and(|stated| Some(stated) != frame.get_calculated_checksum())
                {
                    self.fault.get_or_insert(Fault::damaged("its checksum is wrong"));
                }
            }
        }
        let taken = had - input.len();
        self.packed.consume(taken);
        Ok(Some(bytes))
    }
}

impl Source for Unzstd<'_> {
    fn read<'a>(&'a mut self, buffer: &'a mut Vec<u8>) -> Pending<'a, usize> {
        Box::pin(async move {
            loop {
                self.fault.clone().map_or(Ok(()), Err)?;
                let Some(bytes) = self.next_block().await? else { return self.packed.damage.take().map_or(Ok(0), Err) };
                self.produced += bytes.len() as u64;
                check_ratio(self.produced, self.packed.position(), false)?;
                buffer.extend_from_slice(&bytes);
                if !bytes.is_empty() {
                    return Ok(bytes.len());
                }
            }
        })
    }
}
