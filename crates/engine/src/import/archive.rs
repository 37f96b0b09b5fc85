//! A zip, as the files in it.

use super::stream::{Blocking, Input, Reader, Source};
use super::unpack::Inflate;
use super::{Fault, limits};
use std::io::{Cursor, Read};
use std::rc::Rc;
use zip::{CompressionMethod, ZipArchive};

pub const ZIP_MAGIC: &[u8] = b"PK\x03\x04";

/// The archive is held in memory, packed. Its entries are inflated as they are read.
pub async fn entries(mut reader: Reader<'_>, name: &str) -> Result<Vec<Input>, Fault> {
    let bytes: Rc<[u8]> = reader.rest(&limits::ZIP_BYTES).await?.into();
    drop(reader);
    let mut archive = ZipArchive::new(Cursor::new(&*bytes)).map_err(Fault::damaged)?;
    limits::PARTS.check(archive.len() as u64)?;
    let (mut inputs, mut unclaimed) = (Vec::new(), bytes.len() as u64);
    for index in 0..archive.len() {
        let entry = archive.by_index_raw(index).map_err(Fault::damaged)?;
        let path = format!("{name}/{}", entry.name().replace('\\', "/"));
        // The Finder adds a twin of each file, with its attributes.
        if entry.is_dir() || path.contains("/__MACOSX/") {
            continue;
        }
        let (start, len, method, is_encrypted) =
            (entry.data_start(), entry.compressed_size(), entry.compression(), entry.encrypted());
        // Entries that share their bytes would escape the limit on how far each may inflate.
        unclaimed = unclaimed.checked_sub(len).ok_or_else(|| Fault::damaged("its entries overlap"))?;
        let bytes = bytes.clone();
        let open = move || -> Result<Box<dyn Source>, Fault> {
            let mut cursor = Cursor::new(bytes.clone());
            cursor.set_position(start);
            let packed = Box::new(Blocking(cursor.take(len)));
            match method {
                CompressionMethod::STORE if !is_encrypted => Ok(packed),
                CompressionMethod::DEFLATE if !is_encrypted => Ok(Box::new(Inflate::raw(Reader::new(packed)))),
                _ => Err(Fault::Foreign(
                    "this zip entry is encrypted, or not packed with deflate. Unpack the zip first.",
                )),
            }
        };
        inputs.push(Input::new(path, open).found_in_folder());
    }
    Ok(inputs)
}
