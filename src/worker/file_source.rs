//! A `File`, read slice by slice, so that no copy of all of it ever exists.

use js_sys::{Date, Promise, Uint8Array};
use opscope_engine::import::{Fault, Pending, Source};
use std::cell::Cell;
use std::collections::VecDeque;
use std::rc::Rc;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::File;

/// The first slice is small, as it may be read only to tell the format.
const FIRST_SLICE_BYTES: f64 = 128.0 * 1024.0;
const SLICE_BYTES: f64 = 2.0 * 1024.0 * 1024.0;
/// The browser reads these while the worker parses.
const SLICES_AHEAD: usize = 3;
/// What is handed on at once. It stays in the processor's cache until it is parsed.
const CHUNK_BYTES: u32 = 256 * 1024;
const MILLIS_BETWEEN_REPORTS: f64 = 80.0;

#[wasm_bindgen]
extern "C" {
    type Detachable;
    /// Frees an `ArrayBuffer` now. Left to the collector, read slices pile up to over 100 MB.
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

    fn advance(&self, bytes: u32) -> Result<(), Fault> {
        self.bytes_read.update(|read| read + u64::from(bytes));
        if Date::now() - self.last_report.get() > MILLIS_BETWEEN_REPORTS {
            self.last_report.set(Date::now());
            (self.report)(self.bytes_read.get());
        }
        if self.is_cancelled.get() { Err(Fault::Io("cancelled".into())) } else { Ok(()) }
    }
}

pub struct FileSource {
    file: File,
    watch: Rc<Watch>,
    /// Where the next slice to ask for begins.
    requested: f64,
    ahead: VecDeque<Promise>,
    slice: Uint8Array,
    taken: u32,
}

impl FileSource {
    pub fn new(file: File, watch: Rc<Watch>) -> Self {
        Self { file, watch, requested: 0.0, ahead: VecDeque::new(), slice: Uint8Array::new_with_length(0), taken: 0 }
    }

    async fn next_slice(&mut self) -> Result<Uint8Array, JsValue> {
        let (size, count) = if self.requested == 0.0 { (FIRST_SLICE_BYTES, 1) } else { (SLICE_BYTES, SLICES_AHEAD) };
        while self.ahead.len() < count && self.requested < self.file.size() {
            self.ahead.push_back(self.file.slice_with_f64_and_f64(self.requested, self.requested + size)?.array_buffer());
            self.requested += size;
        }
        Ok(match self.ahead.pop_front() {
            Some(slice) => Uint8Array::new(&JsFuture::from(slice).await?),
            None => Uint8Array::new_with_length(0),
        })
    }
}

impl Source for FileSource {
    fn read<'a>(&'a mut self, buffer: &'a mut Vec<u8>) -> Pending<'a, usize> {
        Box::pin(async move {
            if self.taken == self.slice.length() {
                self.slice.buffer().unchecked_ref::<Detachable>().transfer(0);
                let unreadable = |error: JsValue| Fault::Io(error.unchecked_into::<js_sys::Error>().message().into());
                (self.slice, self.taken) = (self.next_slice().await.map_err(unreadable)?, 0);
            }
            let chunk = self.slice.subarray(self.taken, self.taken + CHUNK_BYTES);
            let (old_len, size) = (buffer.len(), chunk.length());
            buffer.resize(old_len + size as usize, 0);
            chunk.copy_to(&mut buffer[old_len..]);
            self.taken += size;
            self.watch.advance(size).map(|()| size as usize)
        })
    }
}
