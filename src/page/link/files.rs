//! Files from a picker, a drop or an address.

use super::site;
use js_sys::{Array, Promise, Uint8Array};
use opscope_engine::import::is_clutter;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{Blob, File, FileSystemDirectoryEntry, FileSystemEntry, FileSystemFileEntry, HtmlInputElement};

/// The most that the page reads on a worker's behalf: as much as a saved report holds.
const MAX_HANDED_BYTES: f64 = 256e6;

#[derive(Clone)]
pub struct Chosen {
    /// With its path, if it was found in a folder.
    pub name: String,
    pub is_in_folder: bool,
    pub content: Content,
}

#[derive(Clone)]
pub enum Content {
    Blob(Blob),
    Bytes(Uint8Array),
    /// The worker streams it from there. The address is absolute.
    Url {
        url: String,
        size: Option<u64>,
    },
}

impl Chosen {
    pub fn new(file: File) -> Self {
        let path = crate::browser::property(&file, "webkitRelativePath").as_string().filter(|path| !path.is_empty());
        Self {
            is_in_folder: path.is_some(),
            name: path.unwrap_or_else(|| file.name()),
            content: Content::Blob(file.into()),
        }
    }

    pub fn size(&self) -> Option<u64> {
        match &self.content {
            Content::Blob(blob) => Some(blob.size() as u64),
            Content::Bytes(bytes) => Some(bytes.length().into()),
            Content::Url { size, .. } => *size,
        }
    }

    /// All of it, unless `check` refuses its size.
    pub async fn bytes(&self, check: impl Fn(u64) -> Result<(), String>) -> Result<Vec<u8>, String> {
        let blob = match &self.content {
            Content::Blob(blob) => blob.clone(),
            Content::Bytes(bytes) => return check(bytes.length().into()).map(|()| bytes.to_vec()),
            Content::Url { url, .. } => site::fetch_checked(url, &web_sys::RequestInit::new(), &check).await?,
        };
        check(blob.size() as u64)?;
        site::bytes(&blob).await
    }

    /// In WebKit, the worker of a page that was opened from disk cannot read a blob.
    pub async fn readable_by_worker(mut self) -> Result<Self, String> {
        if let Content::Blob(blob) = &self.content
            && blob.size() <= MAX_HANDED_BYTES
            && gloo::utils::window().location().protocol().is_ok_and(|protocol| protocol == "file:")
        {
            let failure = |error| format!("{}: {}", self.name, crate::browser::message(error));
            let buffer = JsFuture::from(blob.array_buffer()).await.map_err(failure)?;
            self.content = Content::Bytes(Uint8Array::new(&buffer));
        }
        Ok(self)
    }

    /// What the worker reads it from.
    pub fn handle(&self) -> JsValue {
        match &self.content {
            Content::Blob(blob) => blob.into(),
            Content::Bytes(bytes) => bytes.into(),
            Content::Url { url, .. } => url.into(),
        }
    }

    fn is_users(&self) -> bool {
        !self.is_in_folder || self.name.split_once('/').is_none_or(|(_, within)| !is_clutter(within))
    }
}

/// Empties the picker too, so that choosing the same file again is a change.
pub fn picked(input: &HtmlInputElement) -> Option<Vec<Chosen>> {
    let files = input.files().filter(|files| files.length() > 0)?;
    let chosen =
        (0..files.length()).filter_map(|index| files.get(index)).map(Chosen::new).filter(Chosen::is_users).collect();
    input.set_value("");
    Some(chosen)
}

pub async fn walk(folder: FileSystemEntry, chosen: &mut Vec<Chosen>) -> Result<(), JsValue> {
    let mut pending = vec![folder];
    while let Some(entry) = pending.pop() {
        if entry.is_file() {
            let file: &FileSystemFileEntry = entry.unchecked_ref();
            let file =
                JsFuture::from(Promise::new(&mut |done, fail| file.file_with_callback_and_callback(&done, &fail)))
                    .await?;
            chosen.push(Chosen {
                name: entry.full_path().trim_start_matches('/').into(),
                is_in_folder: true,
                content: Content::Blob(file.into()),
            });
            continue;
        }
        // A folder comes in batches, the last of them empty.
        let reader = entry.unchecked_ref::<FileSystemDirectoryEntry>().create_reader();
        loop {
            let batch =
                Promise::new(&mut |done, fail| _ = reader.read_entries_with_callback_and_callback(&done, &fail));
            let batch = Array::from(&JsFuture::from(batch).await?);
            if batch.length() == 0 {
                break;
            }
            pending.extend(batch.iter().map(FileSystemEntry::from).filter(|entry| !is_clutter(&entry.name())));
        }
    }
    Ok(())
}
