//! The HTTP server for `/healthz`, `/status` and `/metrics`. The routes are read-only, and connections are
//! limited in number and duration, so that clients cannot use up resources that games need.

use std::io;
use std::net::SocketAddr;
use std::time::Duration;

use axum::extract::State;
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::response::IntoResponse;
use axum::routing::get;
use axum::{Json, Router};
use hyper::server::conn::http1;
use hyper_util::rt::TokioIo;
use hyper_util::service::TowerToHyperService;
use tokio::net::TcpListener;
use tokio::sync::{mpsc, oneshot};
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};

use super::{Snapshot, StatusRequest};

const MAX_CONNECTIONS: usize = 64;

/// Each connection carries one request, which must be completed within this time.
const CONNECTION_TIMEOUT: Duration = Duration::from_secs(5);

const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

type RequestSender = mpsc::Sender<StatusRequest>;

pub async fn bind(address: SocketAddr) -> io::Result<TcpListener> {
    let listener = TcpListener::bind(address).await?;
    tracing::info!("serving the status at http://{}/status", listener.local_addr()?);
    Ok(listener)
}

/// Serves until dropped.
pub async fn serve(listener: TcpListener, requests: RequestSender) {
    let routes = Router::new()
        .route("/healthz", get(health))
        .route("/status", get(status))
        .route("/metrics", get(metrics))
        .fallback((StatusCode::NOT_FOUND, "try /healthz, /status or /metrics\n"))
        .with_state(requests);
    let mut connections = JoinSet::new();
    loop {
        tokio::select! {
            accepted = listener.accept(), if connections.len() < MAX_CONNECTIONS => match accepted {
                Ok((socket, _)) => {
                    let service = TowerToHyperService::new(routes.clone());
                    let exchange = http1::Builder::new().keep_alive(false).serve_connection(TokioIo::new(socket), service);
                    connections.spawn(timeout(CONNECTION_TIMEOUT, exchange));
                }
                // Most likely the process is out of file descriptors for now.
                Err(_) => sleep(Duration::from_secs(1)).await,
            },
            Some(_) = connections.join_next() => {}
        }
    }
}

async fn health(State(requests): State<RequestSender>) -> Result<impl IntoResponse, StatusCode> {
    let snapshot = ask(&requests, StatusRequest::Snapshot).await?;
    let code = if snapshot.healthy { StatusCode::OK } else { StatusCode::SERVICE_UNAVAILABLE };
    let warnings: String = snapshot.warnings.iter().map(|warning| format!("warning: {warning}\n")).collect();
    Ok((code, format!("{}\n{warnings}", snapshot.headline())))
}

async fn status(State(requests): State<RequestSender>) -> Result<Json<Snapshot>, StatusCode> {
    ask(&requests, StatusRequest::Snapshot).await.map(Json)
}

async fn metrics(State(requests): State<RequestSender>) -> Result<impl IntoResponse, StatusCode> {
    Ok(([(CONTENT_TYPE, OPEN_METRICS)], ask(&requests, StatusRequest::Metrics).await?))
}

async fn ask<T>(
    requests: &RequestSender,
    request: fn(oneshot::Sender<T>) -> StatusRequest,
) -> Result<T, StatusCode> {
    let (reply, answer) = oneshot::channel();
    requests.send(request(reply)).await.map_err(|_| StatusCode::SERVICE_UNAVAILABLE)?;
    answer.await.map_err(|_| StatusCode::SERVICE_UNAVAILABLE)
}
