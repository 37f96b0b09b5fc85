//! Files from a picker, a drop or a URL.

use super::site;
use crate::browser::message;
use js_sys::{Array, Promise};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{
    AbortSignal, Blob, DataTransfer, File, FileSystemDirectoryEntry, FileSystemEntry, FileSystemFileEntry,
    HtmlInputElement, RequestInit,
};

#[derive(Clone, PartialEq)]
pub struct Chosen {
    /// With its path, if it was found in a folder.
    pub name: String,
    pub is_in_folder: bool,
    pub file: File,
}

/// Where a profile's files come from.
#[derive(Clone)]
pub enum Origin {
    Files(Vec<Chosen>),
    Urls(Vec<String>),
    Dropped(Vec<Result<File, FileSystemEntry>>),
    Served(super::server::Entry),
}

impl Chosen {
    pub fn new(file: File) -> Self {
        let path = crate::browser::property(&file, "webkitRelativePath").as_string().filter(|path| !path.is_empty());
        Self { is_in_folder: path.is_some(), name: path.unwrap_or_else(|| file.name()), file }
    }

    pub fn from_blob(name: &str, blob: &Blob, is_in_folder: bool) -> Self {
        Self {
            name: name.into(),
            is_in_folder,
            file: File::new_with_blob_sequence(&Array::of1(blob), name).unwrap_throw(),
        }
    }
}

/// Empties the picker too, so that choosing the same file again is a change.
pub fn picked(input: &HtmlInputElement) -> Vec<Chosen> {
    let files =
        input.files().map(|files| (0..files.length()).filter_map(|index| files.get(index)).map(Chosen::new).collect());
    input.set_value("");
    files.unwrap_or_default()
}

impl Origin {
    /// To be called within the drop event, after which the browser withdraws the items.
    pub fn dropped(transfer: &DataTransfer) -> Option<Self> {
        let items = transfer.items();
        let dropped = (0..items.length()).filter_map(|index| items.get(index)).filter_map(|item| {
            let folder = item.webkit_get_as_entry().ok().flatten().filter(FileSystemEntry::is_directory);
            folder.map(Err).or_else(|| item.get_as_file().ok().flatten().map(Ok))
        });
        Some(dropped.collect::<Vec<_>>()).filter(|dropped| !dropped.is_empty()).map(Self::Dropped)
    }

    pub async fn gather(self, signal: &AbortSignal) -> Result<Vec<Chosen>, String> {
        let request = RequestInit::new();
        request.set_signal(Some(signal));
        let mut chosen = Vec::new();
        match self {
            Self::Files(files) => chosen = files,
            Self::Served(entry) => chosen = entry.download(&request).await?,
            Self::Urls(urls) => {
                for url in urls {
                    let advice = "A file on another site needs an Access-Control-Allow-Origin header.";
                    let blob = site::fetch(&url, &request)
                        .await
                        .map_err(|cause| format!("{url} could not be fetched: {cause}. {advice}"))?;
                    let name = url.split(['?', '#']).next().and_then(|path| path.rsplit('/').next()).unwrap_or(&url);
                    chosen.push(Chosen::from_blob(
                        &js_sys::decode_uri_component(name).map_or(name.into(), String::from),
                        &blob,
                        false,
                    ));
                }
            }
            Self::Dropped(items) => {
                for item in items {
                    match item {
                        Ok(file) => chosen.push(Chosen::new(file)),
                        Err(folder) => walk(folder.clone(), &mut chosen)
                            .await
                            .map_err(|error| format!("{}: {}", folder.name(), message(error)))?,
                    }
                }
            }
        }
        if chosen.is_empty() { Err("That folder has no files in it.".into()) } else { Ok(chosen) }
    }
}

async fn walk(folder: FileSystemEntry, chosen: &mut Vec<Chosen>) -> Result<(), JsValue> {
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
                file: file.into(),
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
            pending.extend(batch.iter().map(FileSystemEntry::from));
        }
    }
    Ok(())
}
