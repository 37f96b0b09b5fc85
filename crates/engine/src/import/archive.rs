//! A zip, as the files in it. Only its list of entries is held in memory; each is read from where it lies.

use super::runs::is_clutter;
use super::stream::{Input, Pending, Reader, Source};
use super::unpack::Inflate;
use super::{Fault, limits};
use rawzip::{CompressionMethod, ErrorKind, RECOMMENDED_BUFFER_SIZE, ReaderAt, ZipLocator};
use std::io::{self, SeekFrom};

pub const ZIP_MAGIC: &[u8] = b"PK\x03\x04";
/// How much of a zip's end is read in search of its list. The last has room for the most entries that are taken.
const TAIL_BYTES: [u64; 3] = [256 << 10, 4 << 20, 64 << 20];
const LOCAL_HEADER_BYTES: usize = 30;

const CUT_OFF: &str = "this zip is cut off: the list of its files, which comes last, is missing. Copy it again.";
const UNREADABLE: &str = "this zip entry is encrypted, or not packed with deflate. Unpack the zip first.";

/// `reader` is at the start of `archive`.
pub async fn entries(mut archive: Input, mut reader: Reader<'static>) -> Result<Vec<Input>, Fault> {
    let size = match reader.seek(SeekFrom::End(0)).await? {
        Some(size) => size,
        None => {
            let bytes = reader.rest(&limits::PIPED_ZIP_BYTES).await?;
            let size = bytes.len() as u64;
            archive = Input::from_bytes(archive.name, bytes);
            reader = Reader::new((archive.open)()?);
            size
        }
    };
    let mut listed = Vec::new();
    for len in TAIL_BYTES.map(|len| len.min(size)) {
        reader.seek(SeekFrom::Start(size - len)).await?;
        match list(Tail { offset: size - len, bytes: reader.want(len as usize).await? }) {
            Ok(entries) => listed = entries,
            Err(error) if matches!(error.kind(), ErrorKind::MissingEndOfCentralDirectory) => {
                return Err(Fault::Foreign(CUT_OFF));
            }
            Err(_) if len < size && !TAIL_BYTES.ends_with(&[len]) => continue,
            Err(error) => return Err(Fault::damaged(error)),
        }
        break;
    }
    limits::PARTS.check(listed.len() as u64)?;
    // Entries that share their bytes would escape the limit on how far each may inflate.
    if listed.iter().map(|entry| entry.len).fold(0, u64::saturating_add) > size {
        return Err(Fault::damaged("its entries overlap"));
    }
    listed.retain(|entry| !entry.path.ends_with('/') && !is_clutter(&entry.path));
    Ok(listed.into_iter().map(|entry| entry.input(&archive)).collect())
}

struct Listed {
    path: String,
    header_offset: u64,
    len: u64,
    /// `None` if it is encrypted.
    method: Option<CompressionMethod>,
}

fn list(tail: Tail) -> Result<Vec<Listed>, rawzip::Error> {
    let (mut buffer, end) = (vec![0; RECOMMENDED_BUFFER_SIZE], tail.offset + tail.bytes.len() as u64);
    let locator = ZipLocator::new().max_search_space(TAIL_BYTES[0] / 2);
    let archive = locator.locate_in_reader(tail, &mut buffer, end).map_err(|(_, error)| error)?;
    let (mut entries, mut listed) = (archive.entries(&mut buffer), Vec::new());
    while let Some(entry) = entries.next_entry()? {
        listed.push(Listed {
            path: String::from_utf8_lossy(entry.file_path().as_ref()).replace('\\', "/"),
            header_offset: entry.local_header_offset(),
            len: entry.compressed_size_hint(),
            method: (!entry.flags().is_encrypted()).then(|| entry.compression_method()),
        });
    }
    Ok(listed)
}

/// The end of a zip, at its place in the whole.
struct Tail<'a> {
    offset: u64,
    bytes: &'a [u8],
}

impl ReaderAt for Tail<'_> {
    fn read_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
        let within = offset.checked_sub(self.offset);
        self.bytes.read_at(buffer, within.ok_or_else(|| io::Error::other("the list of its files is too long"))?)
    }
}

impl Listed {
    fn input(self, archive: &Input) -> Input {
        let (name, open_archive) = (format!("{}/{}", archive.name, self.path), archive.open.clone());
        let open = move || -> Result<Box<dyn Source>, Fault> {
            let archive = Reader::new(open_archive()?);
            let packed = Box::new(Packed { archive, header_offset: Some(self.header_offset), left: self.len });
            match self.method {
                Some(CompressionMethod::STORE) => Ok(packed),
                Some(CompressionMethod::DEFLATE) => Ok(Box::new(Inflate::raw(Reader::new(packed)))),
                _ => Err(Fault::Foreign(UNREADABLE)),
            }
        };
        Input::new(name, open).found_in_folder()
    }
}

/// An entry's bytes as the zip has them.
struct Packed {
    archive: Reader<'static>,
    /// Until the header has been passed.
    header_offset: Option<u64>,
    left: u64,
}

impl Source for Packed {
    fn read<'a>(&'a mut self, buffer: &'a mut Vec<u8>) -> Pending<'a, usize> {
        Box::pin(async move {
            if let Some(offset) = self.header_offset.take() {
                self.archive.seek(SeekFrom::Start(offset)).await?;
                let header = self.archive.want(LOCAL_HEADER_BYTES).await?.first_chunk::<LOCAL_HEADER_BYTES>();
                let header = header.filter(|header| header.starts_with(ZIP_MAGIC));
                let header = header.ok_or_else(|| Fault::damaged("it is not where the zip's list has it"))?;
                // It ends in the lengths of the name and of the extra fields, which follow it.
                let [name, extra] = [26, 28].map(|at| u64::from(u16::from_le_bytes([header[at], header[at + 1]])));
                self.archive.skip(LOCAL_HEADER_BYTES as u64 + name + extra).await?;
            }
            self.archive.hand_on(buffer, &mut self.left).await
        })
    }
}
