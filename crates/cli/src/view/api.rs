//! What the page can ask of `opscope view`. `docs/capture.md` describes each route.

use crate::{
    listing::{self, File, Run},
    service::{self, Address, Reading, Recording, Sampling, ServiceError, Settings},
};
use axum::{
    Json, Router,
    body::{Body, Bytes},
    extract::{Path, Query, State},
    http::{HeaderMap, StatusCode, header},
    response::IntoResponse,
    routing::{get, post},
};
use serde::{Deserialize, Serialize};
use std::{io::SeekFrom, num::NonZeroU64, path::PathBuf, sync::Arc};
use tokio::io::{AsyncReadExt, AsyncSeekExt};
use tokio::sync::Mutex;
use tokio_util::io::ReaderStream;

const CHUNK_BYTES: usize = 1 << 20;

/// A status, and a sentence for the user.
type Refusal = (StatusCode, String);

/// A path from the command line.
#[derive(Clone, Serialize)]
struct Named {
    name: String,
    is_folder: bool,
    /// As last listed. Nothing else is served.
    files: Vec<File>,
    #[serde(skip)]
    root: PathBuf,
}

type Shelf = Arc<Mutex<Vec<Named>>>;

impl Named {
    fn list(root: PathBuf) -> anyhow::Result<Self> {
        let files = listing::profile_files(&root)?;
        Ok(Self { name: root.display().to_string(), is_folder: root.is_dir(), files, root })
    }
}

pub fn routes(paths: Vec<PathBuf>) -> anyhow::Result<Router> {
    let named = paths.into_iter().map(Named::list).collect::<anyhow::Result<Vec<_>>>()?;
    Ok(Router::new()
        .route("/profiles", get(profiles))
        .route("/profiles/{index}/{*path}", get(file))
        .route("/runs/{index}", get(run))
        .route("/capture", post(capture))
        .route("/monitor", post(monitor))
        .with_state(Arc::new(Mutex::new(named))))
}

/// Lists afresh, as a running job adds to its log folder.
async fn profiles(State(shelf): State<Shelf>) -> Json<Vec<Named>> {
    let mut shelf = shelf.lock().await;
    for named in shelf.iter_mut() {
        // What has since been removed keeps its last list, and asking for one of its files gives the reason.
        if let Ok(files) = listing::profile_files(&named.root) {
            named.files = files;
        }
    }
    Json(shelf.clone())
}

#[derive(Deserialize)]
struct Wanted {
    run: Option<String>,
}

/// Sorting a folder into runs means reading the start of every file, which is best done where they lie.
async fn run(
    State(shelf): State<Shelf>,
    Path(index): Path<usize>,
    Query(wanted): Query<Wanted>,
) -> Result<Json<Run>, Refusal> {
    let Json(listed) = profiles(State(shelf)).await;
    let missing = |cause: &dyn std::fmt::Display| (StatusCode::NOT_FOUND, format!("{cause:#}"));
    let named = listed.into_iter().nth(index).ok_or_else(|| missing(&"that was not named to opscope view"))?;
    if !named.is_folder {
        return Ok(Json(Run { runs: Vec::new(), run: None, files: named.files }));
    }
    let found = tokio::task::block_in_place(|| listing::run_of(&named.name, &named.files, wanted.run.as_deref()));
    found.map(Json).map_err(|error| missing(&error))
}

async fn file(
    State(shelf): State<Shelf>,
    request: HeaderMap,
    Path((index, path)): Path<(usize, String)>,
) -> Result<impl IntoResponse, Refusal> {
    let missing = |cause: &dyn std::fmt::Display| (StatusCode::NOT_FOUND, format!("{path}: {cause}"));
    let listed =
        shelf.lock().await.get(index).and_then(|named| named.files.iter().find(|file| file.path == path).cloned());
    let listed = listed.ok_or_else(|| missing(&"it was not named to opscope view"))?;
    let mut file = tokio::fs::File::open(listed.location).await.map_err(|error| missing(&error))?;
    let size = file.metadata().await.map_err(|error| missing(&error))?.len();
    // The page asks only for the rest of a file. A server may answer any other range with the whole.
    let range = request.get(header::RANGE).and_then(|range| range.to_str().ok());
    let start = range.and_then(|range| range.strip_prefix("bytes=")?.strip_suffix('-')?.parse::<u64>().ok());
    let start = start.filter(|&start| start < size);
    let len = size - file.seek(SeekFrom::Start(start.unwrap_or(0))).await.map_err(|error| missing(&error))?;
    let headers =
        [(header::CONTENT_TYPE, "application/octet-stream".into()), (header::CONTENT_LENGTH, len.to_string())];
    let range = start.map(|start| [(header::CONTENT_RANGE, format!("bytes {start}-{}/{size}", size - 1))]);
    let status = if range.is_some() { StatusCode::PARTIAL_CONTENT } else { StatusCode::OK };
    Ok((status, headers, range, Body::from_stream(ReaderStream::with_capacity(file.take(len), CHUNK_BYTES))))
}

fn explain(address: &Address, error: &ServiceError) -> Refusal {
    let is_unimplemented = matches!(error, ServiceError::NoMonitor);
    (
        if is_unimplemented { StatusCode::NOT_IMPLEMENTED } else { StatusCode::BAD_GATEWAY },
        format!("{address}: {error}"),
    )
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct CaptureBody {
    address: Address,
    duration_ms: Option<NonZeroU64>,
    host_tracer_level: Option<u32>,
    device_tracer_level: Option<u32>,
    python_tracer_level: Option<u32>,
}

async fn capture(Json(body): Json<CaptureBody>) -> Result<Bytes, Refusal> {
    let mut settings = Settings::default();
    settings.duration_ms = body.duration_ms.map_or(settings.duration_ms, Into::into);
    let options = &mut settings.options;
    options.host_tracer_level = body.host_tracer_level.unwrap_or(options.host_tracer_level);
    options.device_tracer_level = body.device_tracer_level.unwrap_or(options.device_tracer_level);
    options.python_tracer_level = body.python_tracer_level.unwrap_or(options.python_tracer_level);
    let mut results = service::record(std::slice::from_ref(&body.address), &settings, |_| (), |_, kept| kept).await;
    match results.remove(0).map_err(|error| explain(&body.address, &error))? {
        Recording::Response(bytes) => Ok(bytes),
        Recording::OnServer(folder) => Err((StatusCode::BAD_GATEWAY, format!("The server saved it in {folder}"))),
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct MonitorBody {
    address: Address,
    duration_ms: Option<u64>,
    level: Option<i32>,
    timestamp: Option<bool>,
}

async fn monitor(Json(body): Json<MonitorBody>) -> Result<Json<Reading>, Refusal> {
    let default = Sampling::default();
    let sampling = Sampling {
        duration_ms: body.duration_ms.unwrap_or(default.duration_ms),
        level: body.level.unwrap_or(default.level),
        timestamp: body.timestamp.unwrap_or(default.timestamp),
        ..default
    };
    service::read(&body.address, &sampling).await.map(Json).map_err(|error| explain(&body.address, &error))
}
