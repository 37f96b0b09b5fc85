//! The worker's side of the page: it owns the profile, and answers with only what is on screen.
//!
//! Nothing here touches a browser, so all of it is tested natively.

mod about;
mod canvas;
mod details;
mod emphasis;
mod exports;
mod filtered;
mod measures;
mod names;
mod options_file;
mod parts;
pub mod protocol;
pub mod rehearsal;
mod rows;
mod selected;
mod session;
mod sql;
mod trees;

pub use session::Session;
