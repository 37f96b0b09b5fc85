//! A gRPC server that answers as a test tells it to, and remembers what it was asked.

#[path = "../../src/service/codec.rs"]
mod codec;

use prost::{Message, bytes::Bytes};
use std::{
    convert::Infallible,
    future,
    sync::{Arc, Mutex},
};
use tokio::runtime::Runtime;
use tonic::{
    Request, Response, Status,
    body::Body,
    codegen::http,
    server::Grpc,
    transport::{Server, server::TcpIncoming},
};
use tower::service_fn;

/// `None` never answers.
pub type Reply = Option<Result<Vec<u8>, Status>>;

pub struct Call {
    pub path: String,
    /// How many calls came before it.
    pub number: usize,
    pub body: Bytes,
}

pub struct Replay {
    pub address: String,
    requests: Arc<Mutex<Vec<Bytes>>>,
    _runtime: Runtime,
}

impl Replay {
    pub fn always(response: Vec<u8>) -> Self {
        Self::start(move |_| Some(Ok(response.clone())))
    }

    pub fn failing(status: Status) -> Self {
        Self::start(move |_| Some(Err(status.clone())))
    }

    pub fn start(answer: impl Fn(Call) -> Reply + Send + Sync + 'static) -> Self {
        let runtime = Runtime::new().unwrap();
        let incoming = runtime.block_on(async { TcpIncoming::bind(([127, 0, 0, 1], 0).into()) }).unwrap();
        let address = incoming.local_addr().unwrap().to_string();
        let requests = Arc::new(Mutex::new(Vec::new()));

        let log = requests.clone();
        let reply_to = Arc::new(move |path: &str, body: Bytes| {
            let mut log = log.lock().unwrap();
            log.push(body.clone());
            answer(Call { path: path.into(), number: log.len() - 1, body })
        });
        let service = service_fn(move |request: http::Request<Body>| {
            let (reply_to, path) = (reply_to.clone(), request.uri().path().to_owned());
            let method = service_fn(move |request: Request<Bytes>| send(reply_to(&path, request.into_inner())));
            async move { Ok::<_, Infallible>(Grpc::new(codec::RawCodec).unary(method, request).await) }
        });
        runtime.spawn(Server::builder().serve_with_incoming(service, incoming));
        Self { address, requests, _runtime: runtime }
    }

    pub fn requests<T: Message + Default>(&self) -> Vec<T> {
        self.requests.lock().unwrap().iter().map(|body| T::decode(body.clone()).unwrap()).collect()
    }
}

async fn send(reply: Reply) -> Result<Response<Bytes>, Status> {
    let Some(result) = reply else { return future::pending().await };
    result.map(|bytes| Response::new(bytes.into()))
}
