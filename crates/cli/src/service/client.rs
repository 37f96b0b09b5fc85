use super::{Address, ServiceError, codec::RawCodec};
use prost::{Message, bytes::Bytes};
use std::time::Duration;
use tonic::{
    Code, Request, Status,
    client::Grpc,
    transport::{Channel, Endpoint},
};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
/// Large enough that a distant server is not held up by flow control.
const WINDOW_BYTES: u32 = 16 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    Profile,
    Monitor,
}

/// Makes one call, and returns the response as it was sent.
pub async fn call(
    address: &Address,
    method: Method,
    request: &impl Message,
    deadline: Duration,
) -> Result<Bytes, ServiceError> {
    let channel = connect(address).await.map_err(|error| ServiceError::unreachable(&error))?;
    let request = Bytes::from(request.encode_to_vec());
    let exchange = async {
        match unary(&channel, "ProfilerService", method, &request).await {
            // The service's name until 2019.
            Err(status) if status.code() == Code::Unimplemented => {
                unary(&channel, "TPUProfiler", method, &request).await
            }
            result => result,
        }
    };
    let result = tokio::time::timeout(deadline, exchange).await.map_err(|_| match method {
        Method::Profile => ServiceError::Deadline(deadline),
        Method::Monitor => ServiceError::NoReading(deadline),
    })?;
    result.map_err(|status| ServiceError::from_status(&status, method))
}

async fn connect(address: &Address) -> Result<Channel, tonic::transport::Error> {
    Endpoint::from_shared(format!("http://{address}"))?
        .connect_timeout(CONNECT_TIMEOUT)
        .initial_connection_window_size(WINDOW_BYTES)
        .initial_stream_window_size(WINDOW_BYTES)
        .connect()
        .await
}

async fn unary(channel: &Channel, service: &str, method: Method, request: &Bytes) -> Result<Bytes, Status> {
    let mut grpc = Grpc::new(channel.clone()).max_decoding_message_size(usize::MAX);
    grpc.ready().await.map_err(|error| Status::from_error(error.into()))?;
    let path = format!("/tensorflow.{service}/{method:?}").parse().expect("both names are valid in a path");
    Ok(grpc.unary(Request::new(request.clone()), path, RawCodec).await?.into_inner())
}
