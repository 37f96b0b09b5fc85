//! The site's own files, which a saved report carries inside itself.

use crate::browser::{message, property};
use gloo::utils::window;
use js_sys::{Array, Uint8Array};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{Blob, File, RequestInit, Response};

fn embedded() -> JsValue {
    property(&window(), "opscopeEmbedded")
}

/// In a saved report, its files and its state.
pub fn report() -> Option<(Vec<File>, String)> {
    let state = property(&embedded(), "state").as_string()?;
    Some((Array::from(&property(&embedded(), "files")).iter().map(File::from).collect(), state))
}

/// A failure's message is the body if that is plain text, as from `opscope view`, and otherwise the status.
pub async fn fetch(url: &str, request: &RequestInit) -> Result<Blob, String> {
    fetch_checked(url, request, &|_| Ok(())).await
}

/// `check` can refuse the size that the server states, before the body is read.
pub async fn fetch_checked(
    url: &str,
    request: &RequestInit,
    check: &dyn Fn(u64) -> Result<(), String>,
) -> Result<Blob, String> {
    let response: Response =
        JsFuture::from(window().fetch_with_str_and_init(url, request)).await.map_err(message)?.into();
    let size = response.headers().get("content-length").ok().flatten().and_then(|size| size.parse().ok());
    check(size.unwrap_or(0))?;
    let body: Blob = JsFuture::from(response.blob().map_err(message)?).await.map_err(message)?.into();
    match response.ok() {
        true => Ok(body),
        false if url.starts_with("api/") => Err(text(&body).await?),
        false => Err(format!("the server answered {} {}", response.status(), response.status_text())),
    }
}

pub fn absolute(url: &str) -> Result<String, String> {
    let base = window().location().href().unwrap_or_default();
    web_sys::Url::new_with_base(url, &base).map(|url| url.href()).map_err(|_| "it is no address".into())
}

pub async fn asset(name: &str) -> Result<Blob, String> {
    let url = property(&property(&embedded(), "assets"), name).as_string().unwrap_or_else(|| name.into());
    fetch(&url, &RequestInit::new())
        .await
        .map_err(|cause| format!("{name}, a part of opscope, could not be loaded: {cause}"))
}

pub async fn bytes(blob: &Blob) -> Result<Vec<u8>, String> {
    Ok(Uint8Array::new(&JsFuture::from(blob.array_buffer()).await.map_err(message)?).to_vec())
}

pub async fn text(blob: &Blob) -> Result<String, String> {
    Ok(JsFuture::from(blob.text()).await.map_err(message)?.as_string().unwrap_or_default())
}

/// Only a hosted site needs the service worker, and only a secure one can have it.
pub fn work_offline() {
    let has_service_workers = !property(&window().navigator(), "serviceWorker").is_undefined();
    if has_service_workers && report().is_none() && super::server::token().is_none() {
        let registered = JsFuture::from(window().navigator().service_worker().register("sw.js"));
        wasm_bindgen_futures::spawn_local(async { drop(registered.await) });
    }
}
