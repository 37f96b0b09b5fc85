//! What several test programs share. None of them uses all of it.
#![allow(dead_code)]

pub mod sketch;
pub mod tfprof_files;

use std::io::Write;
use std::path::PathBuf;

/// A path in the larger corpus beside the project. Where that is absent, the test is reported as skipped.
pub fn shared(path: &str) -> Option<PathBuf> {
    let found = Some(tfprof_files::project().join("../shared").join(path)).filter(|path| path.exists());
    if found.is_none() {
        // The test harness hides what `eprintln!` writes.
        let test = std::thread::current().name().unwrap_or_default().to_owned();
        std::io::stderr().write_all(format!("SKIPPED {test}: it needs ../shared/{path}\n").as_bytes()).unwrap();
    }
    found
}
