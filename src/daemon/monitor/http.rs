//! The status server. It only reads, and its clients can tie up nothing that games need.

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

use super::{Question, Snapshot};

const MOST_CONNECTIONS: usize = 64;

/// A connection carries one request, and gets this long for it.
const CONNECTION_TIMEOUT: Duration = Duration::from_secs(5);

const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

type Asker = mpsc::Sender<Question>;

pub async fn bind(address: SocketAddr) -> io::Result<TcpListener> {
    let listener = TcpListener::bind(address).await?;
    tracing::info!("serving the status at http://{}/status", listener.local_addr()?);
    Ok(listener)
}

/// Serves until dropped.
pub async fn serve(listener: TcpListener, asker: Asker) {
    let routes = Router::new()
        .route("/healthz", get(health))
        .route("/status", get(status))
        .route("/metrics", get(metrics))
        .fallback((StatusCode::NOT_FOUND, "try /healthz, /status or /metrics\n"))
        .with_state(asker);
    let mut connections = JoinSet::new();
    loop {
        tokio::select! {
            accepted = listener.accept(), if connections.len() < MOST_CONNECTIONS => match accepted {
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

async fn health(State(asker): State<Asker>) -> Result<impl IntoResponse, StatusCode> {
    let snapshot = ask(&asker, Question::Snapshot).await?;
    let code = if snapshot.healthy { StatusCode::OK } else { StatusCode::SERVICE_UNAVAILABLE };
    let warnings: String = snapshot.warnings.iter().map(|warning| format!("warning: {warning}\n")).collect();
    Ok((code, format!("{}\n{warnings}", snapshot.headline())))
}

async fn status(State(asker): State<Asker>) -> Result<Json<Snapshot>, StatusCode> {
    ask(&asker, Question::Snapshot).await.map(Json)
}

async fn metrics(State(asker): State<Asker>) -> Result<impl IntoResponse, StatusCode> {
    Ok(([(CONTENT_TYPE, OPEN_METRICS)], ask(&asker, Question::Metrics).await?))
}

async fn ask<T>(asker: &Asker, question: fn(oneshot::Sender<T>) -> Question) -> Result<T, StatusCode> {
    let (reply, answer) = oneshot::channel();
    asker.send(question(reply)).await.map_err(|_| StatusCode::SERVICE_UNAVAILABLE)?;
    answer.await.map_err(|_| StatusCode::SERVICE_UNAVAILABLE)
}
