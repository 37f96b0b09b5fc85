//! Takes off what is wrapped around the content: gzip, zstd, a text encoding, a gRPC frame.

use super::Fault;
use super::stream::{CHUNK_BYTES, Pending, Reader, Source};
use super::zstd::{Unzstd, is_zstd};
use encoding_rs::{Decoder, Encoding, UTF_8};
use flate2::{Decompress, FlushDecompress, Status};

pub const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];
const WINDOW_BITS: u8 = 15;
/// A server can gzip a `.gz` once more.
const MAX_GZIP_LAYERS: usize = 2;
/// Real traces shrink 10 to 40 times. Deflate can reach about 1,000.
const MAX_RATIO: u64 = 250;
const RATIO_FREE_BYTES: u64 = 64_000_000;
/// What is gzipped already barely shrinks. With the full allowance for each layer, the ratios would multiply.
const REPACKED_RATIO: u64 = 4;
const REPACKED_FREE_BYTES: u64 = 256_000;

pub(crate) async fn unpack(mut reader: Reader<'_>) -> Result<Reader<'_>, Fault> {
    for _ in 0..MAX_GZIP_LAYERS {
        if reader.want(2).await?.starts_with(&GZIP_MAGIC) {
            reader = Reader::new(Box::new(Inflate::gzip(reader)));
        }
    }

    if is_zstd(reader.want(4).await?) {
        reader = Reader::new(Box::new(Unzstd::new(reader)));
    }
    match Encoding::for_bom(reader.want(6).await?) {
        Some((encoding, mark_len)) if encoding == UTF_8 => _ = reader.consume(mark_len),
        Some((encoding, mark_len)) => {
            reader.consume(mark_len);
            reader = Reader::new(Box::new(Transcode {
                packed: reader,
                decoder: Some(encoding.new_decoder_without_bom_handling()),
            }))
        }
        // No message begins with a zero byte, but the five-byte frame of a saved gRPC body does.
        None if matches!(reader.available(), [0, _, _, _, _, tag, ..] if *tag != 0) => _ = reader.consume(5),
        None => {}
    }
    Ok(reader)
}

pub(super) fn check_ratio(produced: u64, taken: u64, holds_packed: bool) -> Result<(), Fault> {
    let (free, ratio) =
        if holds_packed { (REPACKED_FREE_BYTES, REPACKED_RATIO) } else { (RATIO_FREE_BYTES, MAX_RATIO) };
    if produced > free + taken * ratio {
        return Err(Fault::TooLarge(format!(
            "it unpacks to over {ratio} times its size. If it is a profile, unpack it first."
        )));
    }
    Ok(())
}

/// The inflated content of a gzip source, for those who inflate on another thread.
pub fn gunzip(source: Box<dyn Source>) -> impl Source {
    Inflate::gzip(Reader::new(source))
}

pub(crate) struct Inflate<'a> {
    packed: Reader<'a>,
    /// `None` between gzip members.
    stream: Option<Decompress>,
    produced: u64,
    holds_packed: bool,
    chunk: Vec<u8>,
}

impl<'a> Inflate<'a> {
    fn gzip(packed: Reader<'a>) -> Self {
        Self { packed, stream: None, produced: 0, holds_packed: false, chunk: vec![0; CHUNK_BYTES] }
    }

    /// For a zip entry, which has no header.
    pub fn raw(packed: Reader<'a>) -> Self {
        Self { stream: Some(Decompress::new(false)), ..Self::gzip(packed) }
    }

    pub fn zlib(packed: Reader<'a>) -> Self {
        Self { stream: Some(Decompress::new(true)), ..Self::gzip(packed) }
    }

    async fn inflate(&mut self, buffer: &mut Vec<u8>) -> Result<usize, Fault> {
        loop {
            let input = self.packed.want(2).await?;
            let stream = match &mut self.stream {
                Some(stream) => stream,
                None if input.starts_with(&GZIP_MAGIC) => self.stream.insert(Decompress::new_gzip(WINDOW_BITS)),
                None if input.iter().all(|&padding| padding == 0) => return Ok(0),
                None => return Err(Fault::damaged("something other than gzip follows the gzip data")),
            };
            let before = (stream.total_in(), stream.total_out());
            let status = stream.decompress(input, &mut self.chunk, FlushDecompress::None);
            let (taken, given) = (stream.total_in() - before.0, (stream.total_out() - before.1) as usize);
            self.packed.consume(taken as usize);
            buffer.extend_from_slice(&self.chunk[..given]);
            let start = &self.chunk[..given];
            self.holds_packed |= self.produced == 0 && (start.starts_with(&GZIP_MAGIC) || is_zstd(start));
            self.produced += given as u64;
            check_ratio(self.produced, self.packed.position(), self.holds_packed)?;
            match status {
                Err(error) => return Err(Fault::damaged(error)),
                Ok(Status::StreamEnd) => self.stream = None,
                Ok(_) if taken == 0 && given == 0 => return Err(Fault::Cut),
                Ok(_) => {}
            }
            if given > 0 {
                return Ok(given);
            }
        }
    }
}

impl Source for Inflate<'_> {
    fn read<'a>(&'a mut self, buffer: &'a mut Vec<u8>) -> Pending<'a, usize> {
        Box::pin(self.inflate(buffer))
    }
}

/// UTF-16 as UTF-8.
struct Transcode<'a> {
    packed: Reader<'a>,
    /// `None` after the end.
    decoder: Option<Decoder>,
}

impl Source for Transcode<'_> {
    fn read<'a>(&'a mut self, buffer: &'a mut Vec<u8>) -> Pending<'a, usize> {
        Box::pin(async move {
            let mut text = String::new();
            while text.is_empty()
                && let Some(decoder) = &mut self.decoder
            {
                let size = self.packed.want(1).await?.len();
                text.reserve(decoder.max_utf8_buffer_length(size).unwrap_or_default());
                _ = decoder.decode_to_string(self.packed.consume(size), &mut text, size == 0);
                self.decoder.take_if(|_| size == 0);
            }
            buffer.extend_from_slice(text.as_bytes());
            self.packed.damage.take_if(|_| text.is_empty()).map_or(Ok(text.len()), Err)
        })
    }
}
