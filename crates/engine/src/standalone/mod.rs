//! One HTML file that holds the viewer, a profile and a view, and opens without a server.

use crate::units;
use base64::{Engine, prelude::BASE64_STANDARD};
use flate2::{Compression, read::GzEncoder};
use std::io::Read;

/// The most profile data that a report takes. A browser holds the whole document in memory before it runs.
pub const MAX_PROFILE_BYTES: u64 = 256_000_000;
/// Keeps each string that the browser has to decode small.
const CHUNK_BYTES: usize = 3 << 20;

/// The files of a built site.
pub struct Assets<'a> {
    pub style: &'a [u8],
    pub page_js: &'a [u8],
    pub page_wasm: &'a [u8],
    pub worker_js: &'a [u8],
    pub worker_wasm: &'a [u8],
}

#[derive(Debug, thiserror::Error)]
#[error(
    "the profile is {}, and a report holds at most {}. Gzip it first, or host it and share a ?url= link",
    units::bytes(*.0 as f64),
    units::bytes(MAX_PROFILE_BYTES as f64)
)]
pub struct TooLarge(u64);

/// To be called with the files' total size, before reading them.
pub fn check_size(profile_bytes: u64) -> Result<(), TooLarge> {
    if profile_bytes <= MAX_PROFILE_BYTES { Ok(()) } else { Err(TooLarge(profile_bytes)) }
}

/// The report for `files`, given by name and content. `state` is the page's URL fragment, without its `#`.
pub fn html(assets: &Assets, files: &[(impl AsRef<str>, impl AsRef<[u8]>)], state: &str) -> String {
    let assets = [
        ("style.css", "text/css", assets.style),
        ("page.js", "text/javascript", assets.page_js),
        ("page_bg.wasm", "application/wasm", assets.page_wasm),
        ("worker.js", "text/javascript", assets.worker_js),
        ("worker_bg.wasm", "application/wasm", assets.worker_wasm),
    ];
    let manifest = serde_json::json!({
        "assets": assets.map(|(name, media_type, _)| [name, media_type]),
        "files": files.iter().map(|(name, _)| name.as_ref()).collect::<Vec<_>>(),
        "state": state,
    });
    // Without a `<`, nothing in a name can end the element.
    let manifest = manifest.to_string().replace('<', "\\u003c");

    let mut html = String::from(include_str!("head.html"));
    html += &format!("<script type=\"application/json\" id=\"manifest\">{manifest}</script>\n");
    for (index, (_, _, bytes)) in assets.iter().enumerate() {
        embed(&mut html, &format!("asset-{index}"), bytes);
    }
    for (index, (_, bytes)) in files.iter().enumerate() {
        embed(&mut html, &format!("file-{index}"), bytes.as_ref());
    }
    html + "<script type=\"module\">\n" + include_str!("start.js") + "</script>\n"
}

fn embed(html: &mut String, part: &str, bytes: &[u8]) {
    let mut gzipped = Vec::new();
    GzEncoder::new(bytes, Compression::default()).read_to_end(&mut gzipped).expect("reading memory cannot fail");
    for chunk in gzipped.chunks(CHUNK_BYTES) {
        *html += &format!("<script type=\"text/plain\" data-part=\"{part}\">");
        BASE64_STANDARD.encode_string(chunk, html);
        *html += "</script>\n";
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use flate2::read::GzDecoder;

    const ASSETS: Assets = Assets { style: b"", page_js: b"", page_wasm: b"", worker_js: b"", worker_wasm: b"" };

    fn contents<'a>(html: &'a str, tag_end: &'a str) -> impl Iterator<Item = &'a str> {
        html.split(tag_end).skip(1).map(|rest| rest.split_once("</script>").unwrap().0)
    }

    #[test]
    fn names_and_state_stay_text() {
        let (name, state) = ("</script><img src=x>.json", "show=<!--<script>");
        let html = html(&ASSETS, &[(name, b"[]")], state);
        let manifest = contents(&html, "id=\"manifest\">").next().unwrap();
        assert!(!manifest.contains('<'));
        let manifest: serde_json::Value = serde_json::from_str(manifest).unwrap();
        assert_eq!([&manifest["files"][0], &manifest["state"]], [name, state]);
    }

    #[test]
    fn a_file_of_several_chunks_comes_back_whole() {
        let mut state = 1u64;
        let mut next = || {
            state = state.wrapping_mul(6364136223846793005).wrapping_add(1);
            (state >> 56) as u8
        };
        let noise: Vec<u8> = (0..CHUNK_BYTES + 9).map(|_| next()).collect();
        let html = html(&ASSETS, &[("a", &noise)], "");
        let chunks: Vec<_> = contents(&html, "\"file-0\">").map(|text| BASE64_STANDARD.decode(text).unwrap()).collect();
        let mut bytes = Vec::new();
        GzDecoder::new(&chunks.concat()[..]).read_to_end(&mut bytes).unwrap();
        assert_eq!(chunks.len(), 2);
        assert!(bytes == noise);
    }
}
