//! A `File` as a stream, so that no copy of all of it ever exists.

use js_sys::{Date, Uint8Array};
use opscope_engine::import::{Fault, Pending, Source};
use std::cell::Cell;
use std::rc::Rc;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{Blob, ReadableStreamDefaultReader, ReadableStreamReadResult};

/// What is handed on at once. It stays in the processor's cache until it is parsed.
const CHUNK_BYTES: u32 = 256 * 1024;
const MILLIS_BETWEEN_REPORTS: f64 = 150.0;

#[wasm_bindgen]
extern "C" {
    type Detachable;
    /// Frees an `ArrayBuffer` now. Left to the collector, the buffers that were read pile up to hundreds of megabytes.
    #[wasm_bindgen(method)]
    fn transfer(this: &Detachable, length: u32);
}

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
        self.is_cancelled.set(false);
    }

    pub fn cancel(&self) {
        self.is_cancelled.set(true);
    }

    /// The bytes read since the last call.
    pub fn take(&self) -> u64 {
        self.bytes_read.take()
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
#[derive(Default)]
pub struct Arrived {
    bytes: Option<Uint8Array>,
    taken: u32,
}

impl Arrived {
    pub fn new(bytes: Uint8Array) -> Self {
        Self { bytes: Some(bytes), taken: 0 }
    }

    pub fn is_empty(&self) -> bool {
        self.bytes.is_none()
    }

    pub fn hand_on(&mut self, buffer: &mut Vec<u8>) -> usize {
        let Some(bytes) = &self.bytes else { return 0 };
        let chunk = bytes.subarray(self.taken, self.taken + CHUNK_BYTES);
        let (old_len, size) = (buffer.len(), chunk.length());
        buffer.resize(old_len + size as usize, 0);
        chunk.copy_to(&mut buffer[old_len..]);
        self.taken += size;
        if let Some(spent) = self.bytes.take_if(|bytes| bytes.length() == self.taken) {
            spent.buffer().unchecked_ref::<Detachable>().transfer(0);
        }
        size as usize
    }
}

pub fn unreadable(error: JsValue) -> Fault {
    Fault::Io(error.unchecked_into::<js_sys::Error>().message().into())
}

pub struct FileSource {
    stream: ReadableStreamDefaultReader,
    arrived: Arrived,
    watch: Rc<Watch>,
}

impl FileSource {
    pub fn new(file: &Blob, watch: Rc<Watch>) -> Self {
        Self { stream: file.stream().get_reader().unchecked_into(), arrived: Arrived::default(), watch }
    }
}

impl Source for FileSource {
    fn read<'a>(&'a mut self, buffer: &'a mut Vec<u8>) -> Pending<'a, usize> {
        Box::pin(async move {
            if self.arrived.is_empty() {
                let next: ReadableStreamReadResult =
                    JsFuture::from(self.stream.read()).await.map_err(unreadable)?.unchecked_into();
                self.arrived = next.get_value().dyn_into().map(Arrived::new).unwrap_or_default();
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
