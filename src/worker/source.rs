//! A file as a stream, so that no copy of all of it ever exists.

use crate::file::File;
use crate::watch::Watch;
use js_sys::{ArrayBuffer, Uint8Array};
use opscope_engine::import::{Pending, Source};
use std::{io::SeekFrom, rc::Rc};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{ReadableStream, ReadableStreamByobReader, ReadableStreamDefaultReader, ReadableStreamReadResult};

/// What comes from the browser, or from another worker, at once.
pub const BATCH_BYTES: u32 = 2 << 20;
/// What is handed on at once. It stays in the processor's cache until it is parsed.
const CHUNK_BYTES: u32 = 256 * 1024;

/// Bytes that have arrived from the browser, to be handed on chunk by chunk.
pub struct Arrived {
    bytes: Uint8Array,
    taken: u32,
}

impl Arrived {
    pub fn new(bytes: Uint8Array) -> Self {
        Self { bytes, taken: 0 }
    }

    /// Nothing yet, in a buffer that has room for a batch.
    pub fn spent() -> Self {
        Self::new(Uint8Array::new_with_length(BATCH_BYTES).subarray(0, 0))
    }

    pub fn is_spent(&self) -> bool {
        self.taken == self.bytes.length()
    }

    /// To be filled again. New buffers are slow to touch, and pile up by the hundred megabytes before they are collected.
    pub fn buffer(&self) -> ArrayBuffer {
        self.bytes.buffer()
    }

    pub fn hand_on(&mut self, buffer: &mut Vec<u8>) -> usize {
        let chunk = self.bytes.subarray(self.taken, self.taken + CHUNK_BYTES);
        let size = chunk.length() as usize;
        buffer.reserve(size);
        chunk.copy_to_uninit(&mut buffer.spare_capacity_mut()[..size]);
        // SAFETY: the line above initialised these bytes.
        unsafe { buffer.set_len(buffer.len() + size) };
        self.taken += size as u32;
        size
    }
}

pub enum Reader {
    /// It fills our buffer.
    Byob(ReadableStreamByobReader),
    /// For Safari before 26.4, and for a fetch in other browsers before late 2023.
    Plain(ReadableStreamDefaultReader),
}

impl Reader {
    pub fn new(stream: &ReadableStream) -> Self {
        ReadableStreamByobReader::new(stream)
            .map_or_else(|_| Self::Plain(stream.get_reader().unchecked_into()), Self::Byob)
    }

    /// Empty at the end.
    pub async fn next(&self, spent: &ArrayBuffer) -> Result<Uint8Array, JsValue> {
        loop {
            let next = match self {
                Self::Byob(reader) => reader.read_with_array_buffer_view(&Uint8Array::new(spent)),
                Self::Plain(reader) => reader.read(),
            };
            let next: ReadableStreamReadResult = JsFuture::from(next).await?.unchecked_into();
            let arrived = next.get_value().dyn_into().unwrap_or_else(|_| Arrived::spent().bytes);
            if arrived.length() > 0 || next.get_done() == Some(true) {
                return Ok(arrived);
            }
        }
    }
}

impl Drop for Reader {
    fn drop(&mut self) {
        // A stream that has failed refuses, and an unheard refusal would be logged as an error.
        drop(JsFuture::from(match self {
            Self::Byob(reader) => reader.cancel(),
            Self::Plain(reader) => reader.cancel(),
        }));
    }
}

pub struct FileSource {
    file: Rc<File>,
    /// Where the stream begins. It is opened by the first read.
    offset: u64,
    reader: Option<Reader>,
    arrived: Arrived,
    watch: Rc<Watch>,
}

impl FileSource {
    pub fn new(file: Rc<File>, watch: Rc<Watch>) -> Self {
        Self { file, offset: 0, reader: None, arrived: Arrived::spent(), watch }
    }
}

impl Source for FileSource {
    fn read<'a>(&'a mut self, buffer: &'a mut Vec<u8>) -> Pending<'a, usize> {
        Box::pin(async move {
            if self.reader.is_none() {
                let had_size = self.file.known_size().is_some();
                self.reader = Some(Reader::new(&self.file.stream_from(self.offset).await?));
                if let Some(size) = self.file.known_size().filter(|_| !had_size) {
                    crate::orders::grow_heap(self.watch.expect(size));
                }
            }
            if let Some(reader) = self.reader.as_ref().filter(|_| self.arrived.is_spent()) {
                let bytes = reader.next(&self.arrived.buffer()).await.map_err(|_| self.file.interruption())?;
                self.arrived = Arrived::new(bytes);
            }
            let size = self.arrived.hand_on(buffer);
            self.watch.advance(size as u64).map(|()| size)
        })
    }

    fn seek(&mut self, to: SeekFrom) -> Pending<'_, Option<u64>> {
        Box::pin(async move {
            self.offset = match to {
                SeekFrom::Start(offset) => offset,
                SeekFrom::End(distance) => self.file.exact_size().await?.saturating_add_signed(distance),
                SeekFrom::Current(_) => return Ok(None),
            };
            (self.reader, self.arrived) = (None, Arrived::spent());
            Ok(Some(self.offset))
        })
    }
}
