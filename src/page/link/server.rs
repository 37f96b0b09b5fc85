//! The API of `opscope view`.

use super::files::Chosen;
use super::site;
use crate::browser::{message, property};
use crate::state::search_values;
use js_sys::{Array, JSON, Object, encode_uri_component};
use wasm_bindgen::prelude::*;
use web_sys::{AbortSignal, Blob, Headers, RequestInit};

/// A file or folder that was named on the command line.
#[derive(Clone, PartialEq)]
pub struct Entry {
    index: usize,
    pub name: String,
    is_folder: bool,
    paths: Vec<String>,
}

/// Set only when `opscope view` serves the page.
pub fn token() -> Option<String> {
    search_values("token").pop()
}

fn route(path: &str) -> String {
    format!("api/{path}?token={}", String::from(encode_uri_component(&token().unwrap_or_default())))
}

pub async fn json(body: &Blob) -> Result<JsValue, String> {
    JSON::parse(&site::text(body).await?).map_err(message)
}

pub async fn entries() -> Result<Vec<Entry>, String> {
    let listed = json(&site::fetch(&route("profiles"), &RequestInit::new()).await?).await?;
    let text = |object: &JsValue, name| property(object, name).as_string().unwrap_or_default();
    let entry = |(index, entry): (usize, JsValue)| Entry {
        index,
        name: text(&entry, "name"),
        is_folder: property(&entry, "is_folder").is_truthy(),
        paths: Array::from(&property(&entry, "files")).iter().map(|file| text(&file, "path")).collect(),
    };
    Ok(Array::from(&listed).iter().enumerate().map(entry).collect())
}

impl Entry {
    pub async fn download(&self, request: &RequestInit) -> Result<Vec<Chosen>, String> {
        let mut chosen = Vec::new();
        for path in &self.paths {
            let encoded = String::from(encode_uri_component(path)).replace("%2F", "/");
            let blob = site::fetch(&route(&format!("profiles/{}/{encoded}", self.index)), request).await;
            let name = if self.is_folder { format!("{}/{path}", self.name) } else { path.clone() };
            chosen.push(Chosen::from_blob(&name, &blob.map_err(|cause| format!("{name}: {cause}"))?, self.is_folder));
        }
        Ok(chosen)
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
