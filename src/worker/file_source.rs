//! A `File` as a stream, so that no copy of all of it ever exists.

use js_sys::{ArrayBuffer, Date, Uint8Array};
use opscope_engine::import::{Fault, Pending, Source};
use std::cell::Cell;
use std::rc::Rc;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{Blob, ReadableStreamByobReader, ReadableStreamReadResult};

/// What comes from the browser, or from another worker, at once.
pub const BATCH_BYTES: u32 = 2 << 20;
/// What is handed on at once. It stays in the processor's cache until it is parsed.
const CHUNK_BYTES: u32 = 256 * 1024;
const MILLIS_BETWEEN_REPORTS: f64 = 150.0;

/// Progress out, and cancelling in.
pub struct Watch {
    report: fn(u64),
    bytes_read: Cell<u64>,
    last_report: Cell<f64>,
    is_cancelled: Cell<bool>,
}

impl Watch {
    pub fn new(report: fn(u64)) -> Self {
        Self { report, bytes_read: Cell::new(0), last_report: Cell::new(0.0), is_cancelled: Cell::new(false) }
    }

    pub fn restart(&self) {
        self.bytes_read.set(0);
        self.last_report.set(Date::now());
        self.is_cancelled.set(false);
    }

    pub fn cancel(&self) {
        self.is_cancelled.set(true);
    }

    /// The bytes read since the last call.
    pub fn take(&self) -> u64 {
        self.bytes_read.take()
    }

    /// For bytes that will be read again.
    pub fn retreat(&self, bytes: u64) {
        self.bytes_read.update(|read| read - bytes);
    }

    pub fn advance(&self, bytes: u64) -> Result<(), Fault> {
        self.bytes_read.update(|read| read + bytes);
        if Date::now() - self.last_report.get() > MILLIS_BETWEEN_REPORTS {
            self.last_report.set(Date::now());
            (self.report)(self.bytes_read.get());
        }
        if self.is_cancelled.get() { Err(Fault::Io("cancelled".into())) } else { Ok(()) }
    }
}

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

pub fn unreadable(error: JsValue) -> Fault {
    Fault::Io(error.unchecked_into::<js_sys::Error>().message().into())
}

pub struct FileSource {
    stream: ReadableStreamByobReader,
    arrived: Arrived,
    watch: Rc<Watch>,
}

impl FileSource {
    pub fn new(file: &Blob, watch: Rc<Watch>) -> Result<Self, Fault> {
        Ok(Self {
            stream: ReadableStreamByobReader::new(&file.stream()).map_err(unreadable)?,
            arrived: Arrived::spent(),
            watch,
        })
    }
}

impl Source for FileSource {
    fn read<'a>(&'a mut self, buffer: &'a mut Vec<u8>) -> Pending<'a, usize> {
        Box::pin(async move {
            if self.arrived.is_spent() {
                let next = self.stream.read_with_array_buffer_view(&Uint8Array::new(&self.arrived.buffer()));
                let next: ReadableStreamReadResult = JsFuture::from(next).await.map_err(unreadable)?.unchecked_into();
                self.arrived = Arrived::new(next.get_value().unchecked_into());
            }
            let size = self.arrived.hand_on(buffer);
            self.watch.advance(size as u64).map(|()| size)
        })
    }
}

impl Drop for FileSource {
    fn drop(&mut self) {
        // A stream that has failed refuses, and an unheard refusal would be logged as an error.
        let cancelled = JsFuture::from(self.stream.cancel());
        wasm_bindgen_futures::spawn_local(async { drop(cancelled.await) });
    }
}
