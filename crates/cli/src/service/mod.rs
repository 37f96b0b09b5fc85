//! A client of `tensorflow.ProfilerService`, for the `capture` and `monitor` commands and for the page's panels.

mod address;
mod client;
mod codec;
mod error;
mod reading;
mod recording;
mod request;

pub use address::Address;
pub use error::ServiceError;
pub use reading::{Reading, Sampling, read};
pub use recording::{Recording, record};
pub use request::Settings;

/// Runs network work to its end.
pub fn block_on<T>(work: impl Future<Output = anyhow::Result<T>>) -> anyhow::Result<T> {
    tokio::runtime::Runtime::new()?.block_on(work)
}
