//! A file of the user's, or one at an address.

use js_sys::{Reflect, Uint8Array};
use opscope_engine::import::Fault;
use std::cell::{Cell, RefCell};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{Blob, Headers, ReadableStream, RequestCache, RequestInit, Response};

const PARTIAL_CONTENT: u16 = 206;
const MAX_QUOTED_BYTES: usize = 300;

pub struct File {
    url: Option<String>,
    /// Set if the page has read it.
    bytes: Option<Uint8Array>,
    /// For an address, set once its server has turned out to send only whole files.
    blob: RefCell<Option<Blob>>,
    /// As its server first stated it, which can be its size in transit.
    stated_size: Cell<Option<u64>>,
}

impl File {
    /// From a `Blob`, from bytes, or from an absolute address.
    pub fn new(handle: JsValue) -> Self {
        let bytes: Option<Uint8Array> = handle.dyn_ref().cloned();
        let stated_size = Cell::new(bytes.as_ref().map(|bytes| bytes.length().into()));
        Self { url: handle.as_string(), bytes, blob: RefCell::new(handle.dyn_into().ok()), stated_size }
    }

    /// Whether another worker can read it too.
    pub fn has_handle(&self) -> bool {
        self.bytes.is_none()
    }

    /// What another worker can make the same file from.
    pub fn handle(&self) -> JsValue {
        self.blob.borrow().clone().map_or_else(|| self.url.as_deref().into(), Into::into)
    }

    pub fn is_remote(&self) -> bool {
        self.url.is_some()
    }

    pub fn known_size(&self) -> Option<u64> {
        self.blob.borrow().as_ref().map(|blob| blob.size() as u64).or(self.stated_size.get())
    }

    pub async fn exact_size(&self) -> Result<u64, Fault> {
        if let Some(response) = self.fetch_rest(0).await? {
            response.body().inspect(|body| drop(JsFuture::from(body.cancel())));
            return length_of(&response).ok_or_else(|| Fault::Io("the server does not say how long it is.".into()));
        }
        Ok(self.known_size().unwrap_or(0))
    }

    pub async fn stream_from(&self, offset: u64) -> Result<ReadableStream, Fault> {
        if let Some(bytes) = &self.bytes {
            let rest = bytes.subarray(offset.min(bytes.length().into()) as u32, bytes.length());
            return Ok(Response::new_with_opt_buffer_source(Some(&rest)).unwrap_throw().body().unwrap_throw());
        }
        let response = match &self.url {
            Some(url) if offset == 0 && self.blob.borrow().is_none() => {
                let response = fetch(url, None).await?;
                self.stated_size.set(length_of(&response));
                Some(response)
            }
            _ => self.fetch_rest(offset).await?,
        };
        let whole = || self.blob.borrow().clone().unwrap_or_else(|| Blob::new().unwrap_throw());
        let rest = || if offset == 0 { whole() } else { whole().slice_with_f64(offset as f64).unwrap_throw() };
        Ok(response.and_then(|response| response.body()).unwrap_or_else(|| rest().stream()))
    }

    /// `None` if the file is a blob, or has just become one.
    async fn fetch_rest(&self, offset: u64) -> Result<Option<Response>, Fault> {
        let Some(url) = self.url.as_ref().filter(|_| self.blob.borrow().is_none()) else { return Ok(None) };
        let response = fetch(url, Some(offset)).await?;
        if response.status() == PARTIAL_CONTENT {
            return Ok(Some(response));
        }
        let whole = JsFuture::from(response.blob().unwrap_throw()).await.map_err(|_| self.interruption())?;
        self.blob.replace(Some(whole.into()));
        Ok(None)
    }

    /// Why a stream of it failed. Browsers say only "network error", also of a file on disk.
    pub fn interruption(&self) -> Fault {
        Fault::Io(String::from(match self.url {
            Some(_) => "the connection broke off before the end of the file. Try again.",
            None => {
                "the file changed after it was chosen, or is gone. If it is still being written, wait, and choose it again."
            }
        }))
    }
}

fn header(response: &Response, name: &str) -> Option<String> {
    response.headers().get(name).ok().flatten()
}

fn length_of(response: &Response) -> Option<u64> {
    header(response, "content-length")?.parse().ok()
}

async fn fetch(url: &str, offset: Option<u64>) -> Result<Response, Fault> {
    let (request, headers) = (RequestInit::new(), Headers::new().unwrap_throw());
    if let Some(offset) = offset {
        headers.set("Range", &format!("bytes={offset}-")).unwrap_throw();
    }
    request.set_headers(&headers);
    // Writing gigabytes to the browser's cache takes longer than parsing them.
    request.set_cache(RequestCache::NoStore);
    let response: Response =
        JsFuture::from(crate::scope().fetch_with_str_and_init(url, &request)).await.map_err(|_| silence(url))?.into();
    if response.ok() {
        return Ok(response);
    }
    let mut cause = format!("the server answered {} {}", response.status(), response.status_text()).trim().to_owned();
    if header(&response, "content-type").is_some_and(|kind| kind.starts_with("text/plain")) {
        let text = JsFuture::from(response.text().unwrap_throw()).await.ok().and_then(|text| text.as_string());
        cause.extend(text.filter(|text| (1..MAX_QUOTED_BYTES).contains(&text.len())).map(|text| format!(": {text}")));
    }
    Err(Fault::Io(cause + "."))
}

/// A browser does not tell a server that is away from one that keeps its answer from this site.
fn silence(url: &str) -> Fault {
    let origin = Reflect::get(&crate::scope(), &"origin".into()).ok().and_then(|origin| origin.as_string());
    Fault::Io(String::from(match origin.is_some_and(|origin| url.starts_with(&format!("{origin}/"))) {
        true => "the server cannot be reached, or closed the connection.",
        false => {
            "either the server cannot be reached, or its answer lacks the Access-Control-Allow-Origin header that a \
             file on another site needs."
        }
    }))
}
