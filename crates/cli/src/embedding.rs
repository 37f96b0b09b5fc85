//! What the Python package takes from the command, so that the two say the same.

pub use crate::analysis::{json::of as json, text::of_outcome as text};
pub use crate::input::open;
pub use crate::sql::text as rows_text;

use crate::site::SiteArgs;
use std::path::PathBuf;

/// A saved report of these files. `state` is a link's fragment.
pub fn report(paths: &[PathBuf], state: &str) -> anyhow::Result<String> {
    crate::report::html(&SiteArgs::default().load()?, &crate::report::read(paths)?, state)
}
