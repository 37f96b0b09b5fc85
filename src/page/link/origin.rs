//! Where a profile's files come from.

use super::files::{Chosen, Content, walk};
use super::server::{self, Entry, Runs};
use super::site;
use crate::browser::message;
use crate::state::search_values;
use web_sys::{AbortSignal, DataTransfer, File, FileSystemEntry, RequestInit};

#[derive(Clone)]
pub enum Origin {
    Files(Vec<Chosen>),
    Urls(Vec<String>),
    Dropped(Vec<Result<File, FileSystemEntry>>),
    /// By its place among what `opscope view` was given.
    Served(usize),
}

pub struct Gathered {
    pub files: Vec<Chosen>,
    /// The files or folders, as the user would name them to the command.
    pub names: Vec<String>,
    /// Set where the files are those of one run, which the server picked.
    pub runs: Option<Runs>,
}

impl Gathered {
    pub fn of(files: Vec<Chosen>) -> Self {
        let name = |chosen: &Chosen| match chosen.name.split_once('/') {
            Some((folder, _)) if chosen.is_in_folder => folder.to_owned(),
            _ => chosen.name.clone(),
        };
        let mut names: Vec<_> = files.iter().map(name).collect();
        names.dedup();
        Self { files, names, runs: None }
    }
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

    /// What the address names, if anything.
    pub fn from_address() -> Option<Self> {
        let served = search_values("open").pop().filter(|_| server::token().is_some());
        let urls = Some(search_values("url")).filter(|urls| !urls.is_empty());
        urls.map(Self::Urls).or_else(|| served?.parse().ok().map(Self::Served))
    }

    /// How an address names it. The user's own files have no address.
    pub fn to_address(&self) -> Vec<(&'static str, String)> {
        match self {
            Self::Urls(urls) => urls.iter().map(|url| ("url", url.clone())).collect(),
            Self::Served(index) => vec![("open", index.to_string())],
            Self::Files(_) | Self::Dropped(_) => Vec::new(),
        }
    }

    pub async fn gather(self, run: Option<String>, signal: &AbortSignal) -> Result<Gathered, String> {
        let request = RequestInit::new();
        request.set_signal(Some(signal));
        let mut chosen = Vec::new();
        match self {
            Self::Files(files) => chosen = files,
            Self::Served(index) => return Entry::gather(index, run.as_deref(), &request).await,
            Self::Urls(urls) => {
                for url in urls {
                    chosen.push(at_url(&url, &request).await?);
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
        let chosen = futures::future::try_join_all(chosen.into_iter().map(Chosen::readable_by_worker)).await?;
        if chosen.is_empty() { Err("That folder has no files in it.".into()) } else { Ok(Gathered::of(chosen)) }
    }
}

async fn at_url(url: &str, request: &RequestInit) -> Result<Chosen, String> {
    let name = url.split(['?', '#']).next().and_then(|path| path.rsplit('/').next()).unwrap_or(url);
    let name = js_sys::decode_uri_component(name).map_or(name.into(), String::from);
    let failure = |cause| format!("{name} could not be fetched: {cause}.");
    // The service worker keeps the samples for use offline, and not every browser lets it see a worker's requests.
    let content = match url.starts_with("samples/") {
        true => Content::Blob(site::fetch(url, request).await.map_err(failure)?),
        false => Content::Url { url: site::absolute(url).map_err(failure)?, size: None },
    };
    Ok(Chosen { name, is_in_folder: false, content })
}
