use super::{
    Address, ServiceError, Settings,
    client::{Method, call},
};
use crate::random;
use futures_util::future::join_all;
use opscope_engine::proto::tensorflow::{ProfileResponse, ProfileToolData};
use prost::{Message, bytes::Bytes};
use std::{fs, io, path::Path};

/// What one server gave.
pub enum Recording {
    /// An encoded `ProfileResponse`.
    Response(Bytes),
    /// The folder, under the user's `--repository-root`, that the server saved to.
    OnServer(String),
}

/// The payloads of a `ProfileResponse`, neither decoded nor copied.
#[derive(Message)]
struct Outline {
    #[prost(bytes = "bytes", tag = "2")]
    computation_graph: Bytes,
    #[prost(bytes = "bytes", tag = "3")]
    encoded_trace: Bytes,
    #[prost(bytes = "bytes", tag = "4")]
    op_profile: Bytes,
    #[prost(bytes = "bytes", tag = "5")]
    hlo_metadata: Bytes,
    #[prost(bytes = "bytes", tag = "6")]
    last_tool_data: Bytes,
    #[prost(bool, tag = "7")]
    empty_trace: bool,
    #[prost(bytes = "bytes", tag = "8")]
    xspace: Bytes,
}

/// Captures from all servers at once, and gives their results in the same order.
///
/// They try again only together, so that the results always cover the same stretch of time.
/// `keep` gets each recording with its server's position as soon as it is there, as another server may never answer.
pub async fn record<T>(
    addresses: &[Address],
    settings: &Settings,
    on_attempt: impl Fn(u32),
    keep: impl Fn(usize, Recording) -> T,
) -> Vec<Result<T, ServiceError>> {
    let session_id = settings.session_id();
    let mut attempt = 1;
    loop {
        on_attempt(attempt);
        let kept = async |(position, address)| {
            record_one(address, settings, &session_id, attempt).await.map(|recording| keep(position, recording))
        };
        let results = join_all(addresses.iter().enumerate().map(kept)).await;
        let is_empty = |result: &_| matches!(result, Err(ServiceError::Empty { .. } | ServiceError::Silent { .. }));
        if attempt >= settings.attempts || !results.iter().all(is_empty) {
            return results;
        }
        attempt += 1;
    }
}

async fn record_one(
    address: &Address,
    settings: &Settings,
    session_id: &str,
    attempts: u32,
) -> Result<Recording, ServiceError> {
    let scratch = format!("/tmp/opscope-{}", random::name());
    let root = settings.repository_root().unwrap_or(&scratch);
    let request = settings.to_request(address, root, session_id);
    let response = call(address, Method::Profile, &request, settings.deadline()).await;
    let result = response.and_then(|response| {
        let outline = Outline::decode(response.clone())?;
        let folder = format!("{root}/{session_id}");
        if outline.empty_trace {
            Err(ServiceError::Empty { attempts })
        } else if outline.encoded_len() > 0 {
            Ok(Recording::Response(response))
        } else if settings.repository_root().is_some() {
            Ok(Recording::OnServer(folder))
        } else if Path::new(&folder).exists() {
            pack(&folder).map(Recording::Response).map_err(|error| ServiceError::Unreadable(folder, error))
        } else {
            Err(ServiceError::Silent { attempts, folder })
        }
    });
    if !matches!(result, Err(ServiceError::Unreadable(..))) {
        // It exists only if the server shares this machine's disk, and may be another user's.
        fs::remove_dir_all(&scratch).ok();
    }
    result
}

/// Makes a response of the files that a server on this machine saved.
fn pack(folder: &str) -> io::Result<Bytes> {
    let mut response = ProfileResponse::default();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().into_owned();
        response.tool_data.push(ProfileToolData { name, data: fs::read(entry.path())? });
    }
    Ok(response.encode_to_vec().into())
}
