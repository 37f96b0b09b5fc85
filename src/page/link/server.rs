//! The API of `opscope view`.

use super::files::{Chosen, Content};
use super::{Gathered, site};
use crate::browser::{message, property};
use crate::state::search_values;
use js_sys::{Array, JSON, Object, encode_uri_component};
use wasm_bindgen::prelude::*;
use web_sys::{AbortSignal, Blob, Headers, RequestInit};

/// A file or folder that was named on the command line.
#[derive(Clone, PartialEq)]
pub struct Entry {
    pub index: usize,
    pub name: String,
    is_folder: bool,
    /// They tell when its runs may have changed.
    paths: Vec<String>,
}

#[derive(Clone, PartialEq)]
pub struct Runs {
    /// Empty if there is only one.
    pub all: Vec<String>,
    pub chosen: Option<String>,
}

fn text(object: &JsValue, name: &str) -> String {
    property(object, name).as_string().unwrap_or_default()
}

fn encoded(text: &str) -> String {
    encode_uri_component(text).into()
}

/// Set only when `opscope view` serves the page.
pub fn token() -> Option<String> {
    search_values("token").pop()
}

fn route(path: &str) -> String {
    format!("api/{path}?token={}", encoded(&token().unwrap_or_default()))
}

pub async fn json(body: &Blob) -> Result<JsValue, String> {
    JSON::parse(&site::text(body).await?).map_err(message)
}

pub async fn entries() -> Result<Vec<Entry>, String> {
    let listed = json(&site::fetch(&route("profiles"), &RequestInit::new()).await?).await?;
    let entry = |(index, entry): (usize, JsValue)| Entry {
        index,
        name: text(&entry, "name"),
        is_folder: property(&entry, "is_folder").is_truthy(),
        paths: Array::from(&property(&entry, "files")).iter().map(|file| text(&file, "path")).collect(),
    };
    Ok(Array::from(&listed).iter().enumerate().map(entry).collect())
}

impl Entry {
    /// The files of one run, or of the last.
    pub async fn gather(index: usize, run: Option<&str>, request: &RequestInit) -> Result<Gathered, String> {
        let entry = entries().await?.into_iter().nth(index).ok_or("opscope view was not given that profile.")?;
        let wanted = run.map(|run| format!("&run={}", encoded(run))).unwrap_or_default();
        let answer = json(&site::fetch(&(route(&format!("runs/{index}")) + &wanted), request).await?).await?;
        let chosen = |file: JsValue| {
            let (path, size) = (text(&file, "path"), property(&file, "size").as_f64().map(|size| size as u64));
            let url = site::absolute(&route(&format!("profiles/{index}/{}", encoded(&path).replace("%2F", "/"))))?;
            let name = if entry.is_folder { format!("{}/{path}", entry.name) } else { path };
            Ok(Chosen { name, is_in_folder: entry.is_folder, content: Content::Url { url, size } })
        };
        let files = Array::from(&property(&answer, "files")).iter().map(chosen).collect::<Result<_, String>>()?;
        let all = Array::from(&property(&answer, "runs")).iter().filter_map(|run| run.as_string()).collect();
        let runs = entry.is_folder.then(|| Runs { all, chosen: property(&answer, "run").as_string() });
        Ok(Gathered { files, names: vec![entry.name], runs })
    }
}

pub async fn post(path: &str, body: &Object, signal: &AbortSignal) -> Result<Blob, String> {
    let (request, headers) = (RequestInit::new(), Headers::new().map_err(message)?);
    headers.set("Content-Type", "application/json").map_err(message)?;
    request.set_method("POST");
    request.set_headers(&headers);
    request.set_signal(Some(signal));
    request.set_body(&JSON::stringify(body).map_err(message)?.into());
    site::fetch(&route(path), &request).await
}
