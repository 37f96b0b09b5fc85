//! `opscope view`: the page, with the named profiles and a way to reach profiler servers.

mod api;
mod guard;

use crate::{
    random, service,
    site::{Site, SiteArgs},
    terminal,
};
use anyhow::{Context, Result};
use axum::{
    Router,
    extract::State,
    http::{StatusCode, Uri, header::CONTENT_TYPE},
    middleware,
    response::{IntoResponse, Response},
    routing::get,
};
use std::{net::Ipv4Addr, path::PathBuf, sync::Arc};
use tokio::net::TcpListener;

#[derive(clap::Args)]
pub struct Args {
    /// Profiles to offer: files, or log folders
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The port to listen on, at 127.0.0.1 [default: a free one]
    #[arg(short, long)]
    port: Option<u16>,
    #[command(flatten)]
    site: SiteArgs,
}

pub fn run(args: Args) -> Result<()> {
    let token = random::name();
    let api = api::routes(args.files)?.layer(middleware::from_fn_with_state(token.clone(), guard::require_token));
    let app = Router::new()
        .nest("/api", api)
        .fallback_service(get(site_file).with_state(Arc::new(args.site.load()?)))
        .layer(middleware::from_fn(guard::require_loopback_host));

    service::block_on(async {
        let port = args.port.unwrap_or(0);
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await;
        let listener = listener.with_context(|| format!("cannot listen on port {port}. Choose another with --port"))?;
        let port = listener.local_addr()?.port();
        terminal::print(&format!("http://127.0.0.1:{port}/?token={token}\n"))?;
        terminal::note(&format!(
            "Open that address; Ctrl-C stops the server. From another machine, first run: \
             ssh -L {port}:127.0.0.1:{port} THIS_MACHINE"
        ));
        Ok(axum::serve(listener, app).await?)
    })
}

async fn site_file(State(site): State<Arc<Site>>, uri: Uri) -> Response {
    let path = match uri.path().trim_start_matches('/') {
        "" => "index.html",
        path => path,
    };
    let content_type = mime_guess::from_path(path).first_or_octet_stream().to_string();
    match site.file(path) {
        Ok(bytes) => ([(CONTENT_TYPE, content_type)], bytes.to_vec()).into_response(),
        Err(error) => (StatusCode::NOT_FOUND, error.to_string()).into_response(),
    }
}
