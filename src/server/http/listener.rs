//! Accepts connections, and limits the time and memory that each connection can use.
//!
//! `axum::serve` has no time-outs, so a peer that sends or reads nothing would be kept for ever.

use std::collections::HashMap;
use std::io::Write;
use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinSet;
use tokio_io_timeout::TimeoutWriter;
use tokio_util::sync::CancellationToken;
use tracing::warn;

use super::app::App;
use super::visitor::{PeerAddress, is_trusted, network};
use crate::server::settings::reachable;

/// How long a peer may take to send a request's headers, stay idle between requests, or leave a response
/// unread.
const IO_TIMEOUT: Duration = Duration::from_secs(30);

/// The maximum bytes in a request's headers, and in a connection's write buffer.
const BUFFER: usize = 32 * 1024;

const TOO_MANY: &[u8] = b"HTTP/1.1 429 Too Many Requests\r\nconnection: close\r\nretry-after: 10\r\n\
    content-type: application/json\r\n\r\n{\"error\":\"Too many connections from your address. Close some\"}";

/// Serves until `stop`, then drops every connection.
pub async fn serve(listener: TcpListener, router: Router, app: Arc<App>, stop: CancellationToken) {
    let mut connections = JoinSet::new();
    // Each connection holds a clone of its network's `Arc`, so the strong count gives the number of
    // connections.
    let mut networks: HashMap<IpAddr, Arc<()>> = HashMap::new();
    while let Some(accepted) = stop.run_until_cancelled(listener.accept()).await {
        while connections.try_join_next().is_some() {}
        let (socket, peer) = match accepted {
            Ok((socket, peer)) => (socket, peer.ip().to_canonical()),
            Err(error) => {
                warn!(
                    %error,
                    "cannot accept a connection; if too many files are open, raise the limit on open files"
                );
                tokio::time::sleep(Duration::from_secs(1)).await;
                continue;
            }
        };
        if networks.len() > 2 * connections.len() {
            networks.retain(|_, counter| Arc::strong_count(counter) > 1);
        }
        let settings = &app.config().settings;
        let counter = networks.entry(network(peer)).or_default();
        // A proxy or the server's own address carries many clients, which cannot be told apart before the
        // headers are read.
        let shared = peer == reachable(app.address).ip() || is_trusted(settings, peer);
        if !shared && Arc::strong_count(counter) > settings.limits.connections_per_address.get() as usize {
            let _ = socket.into_std().and_then(|mut socket| socket.write(TOO_MANY));
            continue;
        }
        connections.spawn(serve_connection(socket, PeerAddress(peer), router.clone(), counter.clone()));
    }
    connections.shutdown().await;
}

async fn serve_connection(socket: TcpStream, peer: PeerAddress, router: Router, _counter: Arc<()>) {
    let _ = socket.set_nodelay(true);
    // Keep-alives to a phone that has lost its network would otherwise be retried for a quarter of an hour.
    #[cfg(target_os = "linux")]
    let _ = socket2::SockRef::from(&socket).set_tcp_user_timeout(Some(IO_TIMEOUT));
    // The kernel would otherwise buffer megabytes for each peer that does not read.
    #[cfg(target_os = "linux")]
    let _ = socket2::SockRef::from(&socket).set_tcp_notsent_lowat(2 * BUFFER as u32);
    let mut socket = TimeoutWriter::new(socket);
    socket.set_timeout(Some(IO_TIMEOUT));

    let router = TowerToHyperService::new(router);
    let service = service_fn(move |mut request| {
        request.extensions_mut().insert(peer);
        router.call(request)
    });
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(IO_TIMEOUT).max_buf_size(BUFFER);
    // Ignore errors: disconnects and time-outs are routine, and not worth logging.
    let _ = http.serve_connection(TokioIo::new(Box::pin(socket)), service).await;
}
