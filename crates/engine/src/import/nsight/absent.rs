//! What stands in for the reader in a build without SQLite.

use super::capture::{Capture, Tables};
use super::{Fault, stream::Reader};

pub fn is_database(head: &[u8]) -> bool {
    head.starts_with(b"SQLite format 3\0")
}

pub async fn read(_: &mut Reader<'_>, _: &mut Tables, _: &mut Capture) -> Result<(), Fault> {
    Err(Fault::Foreign("this is an SQLite database, and this build of opscope lacks its `sqlite` feature."))
}
