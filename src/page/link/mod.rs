//! What lies outside the page: its worker, its site, the user's files, and `opscope view`.

pub mod files;
pub mod job;
mod origin;
pub mod server;
pub mod site;
mod worker;

pub use origin::{Gathered, Origin};
pub use worker::{Latest, Worker, WorkerEvent};
