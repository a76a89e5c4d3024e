//! HTTP/1.1 by hand, since no framework lets a test reset a connection in the middle of a line.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::Weak;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::thread::{sleep, spawn};
use std::time::Duration;

use serde_json::json;

use super::chunk::Chunk;
use super::state::{Fault, Lag, Response, ServerState, SharedState};

const KEEP_ALIVE: Duration = Duration::from_secs(2);

fn one_way_lag(world: &mut ServerState, is_move: bool) -> Duration {
    let Some(Lag(random)) = &mut world.lag else { return Duration::ZERO };
    let spike = if is_move && random.u32(..50) == 0 { 1500 } else { 0 };
    Duration::from_millis(random.u64(50..=150) + spike)
}

pub(super) fn accept(listener: &TcpListener, shared: &Weak<SharedState>) {
    for socket in listener.incoming().flatten() {
        let Some(shared) = shared.upgrade() else { return };
        spawn(move || serve_connection(socket, &shared));
    }
}

fn serve_connection(mut socket: TcpStream, shared: &SharedState) -> io::Result<()> {
    socket.set_nodelay(true)?;
    let mut reader = BufReader::new(socket.try_clone()?);
    loop {
        let (path, head, body) = read_request(&mut reader)?;
        let authorization = header(&head, "authorization: ");
        sleep(shared.with(|world| one_way_lag(world, path.contains("/move/"))));
        let (fault, answer) = shared.with(|world| {
            let fault = world.record_request(&path, &body);
            let takes_effect = matches!(fault, None | Some(Fault::ResetAfter));
            (fault, takes_effect.then(|| world.respond(&path, authorization, &body)))
        });
        sleep(shared.with(|world| one_way_lag(world, false)));
        let mut headers = String::new();
        let answer = match fault {
            None => answer.unwrap(),
            Some(Fault::Status(status)) => refusal(status, &format!("Cannot serve {authorization}\n")),
            Some(Fault::RetryAfter(seconds)) => {
                headers = format!("Retry-After: {seconds}\r\n");
                refusal(429, "Too many requests")
            }
            Some(Fault::Raw(status, content_type, body)) => {
                headers = format!("Content-Type: {content_type}\r\n");
                Response::Json(status, body.to_owned())
            }
            Some(Fault::ResetBefore | Fault::ResetAfter) => return reset(socket),
            Some(Fault::Hang) => return io::copy(&mut reader, &mut io::sink()).map(drop),
            Some(Fault::Silence) => {
                socket.write_all(b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n")?;
                return io::copy(&mut reader, &mut io::sink()).map(drop);
            }
            Some(Fault::Ignore) => {
                socket.write_all(b"HTTP/1.1 200 OK\r\nContent-Length: 0\r\n\r\n")?;
                continue;
            }
        };
        match answer {
            Response::Json(status, body) => {
                let head = format!("HTTP/1.1 {status} Reply\r\n{headers}Content-Length: {}", body.len());
                socket.write_all(format!("{head}\r\n\r\n{body}").as_bytes())?;
            }
            Response::Stream(chunks) => return stream(socket, &chunks, shared),
        }
    }
}

fn refusal(status: u16, text: &str) -> Response {
    Response::Json(status, json!({"error": text}).to_string())
}

fn header<'a>(head: &'a [String], name: &str) -> &'a str {
    head.iter().find_map(|line| line.strip_prefix(name)).unwrap_or_default()
}

/// The path, the lines of the head, and the body.
pub fn read_request(reader: &mut impl BufRead) -> io::Result<(String, Vec<String>, String)> {
    let head: Vec<String> =
        reader.lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let path = head.first().and_then(|line| line.split(' ').nth(1)).ok_or(io::ErrorKind::UnexpectedEof)?;
    let mut body = String::new();
    reader.take(header(&head, "content-length: ").parse().unwrap_or(0)).read_to_string(&mut body)?;
    Ok((path.to_owned(), head, body))
}

fn stream(mut socket: TcpStream, chunks: &Receiver<Chunk>, shared: &SharedState) -> io::Result<()> {
    socket.write_all(b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\nConnection: close\r\n\r\n")?;
    loop {
        let bytes = match chunks.recv_timeout(KEEP_ALIVE) {
            Ok(Chunk::Data(bytes, sent)) => {
                sleep(shared.with(|world| one_way_lag(world, false)).saturating_sub(sent.elapsed()));
                bytes
            }
            Err(RecvTimeoutError::Timeout) => {
                // Locking the state advances the clocks, so that games can end on time.
                shared.with(|_| {});
                b"\n".to_vec()
            }
            Ok(Chunk::End) | Err(RecvTimeoutError::Disconnected) => return socket.write_all(b"0\r\n\r\n"),
            Ok(Chunk::Reset) => return reset(socket),
        };
        socket.write_all(&[format!("{:x}\r\n", bytes.len()).as_bytes(), &bytes, b"\r\n"].concat())?;
    }
}

/// Closing a socket that does not linger sends a reset.
fn reset(socket: TcpStream) -> io::Result<()> {
    tokio::net::TcpSocket::from_std_stream(socket).set_zero_linger()
}
