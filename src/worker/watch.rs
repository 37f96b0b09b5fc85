//! Progress out, and cancelling in.

use js_sys::Date;
use opscope_engine::import::Fault;
use opscope_session::protocol::Report;
use std::cell::Cell;

const MILLIS_BETWEEN_REPORTS: f64 = 150.0;

pub struct Watch {
    send: fn(&Report),
    bytes_read: Cell<u64>,
    fetched_size: Cell<u64>,
    last_report: Cell<f64>,
    is_cancelled: Cell<bool>,
}

impl Watch {
    pub fn new(send: fn(&Report)) -> Self {
        let (bytes_read, fetched_size, last_report, is_cancelled) = Default::default();
        Self { send, bytes_read, fetched_size, last_report, is_cancelled }
    }

    pub fn silent() -> Self {
        Self::new(|_| {})
    }

    pub fn restart(&self) {
        self.bytes_read.set(0);
        self.fetched_size.set(0);
        self.last_report.set(Date::now());
        self.is_cancelled.set(false);
    }

    pub fn cancel(&self) {
        self.is_cancelled.set(true);
    }

    /// For a file whose size was not known before its server answered. Returns that of all such files so far.
    pub fn expect(&self, bytes: u64) -> u64 {
        self.fetched_size.update(|size| size + bytes);
        self.fetched_size.get()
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
            (self.send)(&Report::Progress { bytes_read: self.bytes_read.get(), fetched_size: self.fetched_size.get() });
        }
        if self.is_cancelled.get() { Err(Fault::Io("cancelled".into())) } else { Ok(()) }
    }
}
