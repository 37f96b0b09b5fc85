//! Keeps other web pages, and other users of the machine, away from the API.

use axum::{
    extract::{Query, Request, State},
    http::{HeaderValue, StatusCode, header, uri::Authority},
    middleware::Next,
    response::{IntoResponse, Response},
};
use constant_time_eq::constant_time_eq;

/// A page that points its own name at 127.0.0.1 still sends that name. Any port passes, as a tunnel can change it.
pub async fn require_loopback_host(request: Request, next: Next) -> Response {
    let host = request.headers().get(header::HOST).and_then(|host| Authority::try_from(host.as_bytes()).ok());
    if !host.is_some_and(|host| ["127.0.0.1", "localhost", "[::1]"].contains(&host.host())) {
        return (StatusCode::FORBIDDEN, "opscope view answers only as 127.0.0.1 or localhost").into_response();
    }
    let mut response = next.run(request).await;
    let headers = response.headers_mut();
    headers.insert(header::CACHE_CONTROL, HeaderValue::from_static("no-store"));
    // The token is in the page's address.
    headers.insert(header::REFERRER_POLICY, HeaderValue::from_static("no-referrer"));
    headers.insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    response
}

#[derive(serde::Deserialize)]
pub struct Credentials {
    #[serde(default)]
    token: String,
}

pub async fn require_token(
    State(token): State<String>,
    Query(given): Query<Credentials>,
    request: Request,
    next: Next,
) -> Response {
    if constant_time_eq(given.token.as_bytes(), token.as_bytes()) {
        next.run(request).await
    } else {
        (StatusCode::FORBIDDEN, "The token is wrong. Open the address that opscope view printed").into_response()
    }
}
