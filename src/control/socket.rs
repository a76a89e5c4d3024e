//! The listener and the client of the control socket. The socket's file is `control.sock`, or
//! `control-2.sock` and so on for further processes with the same `state_dir`.

use std::fs::{self, File, Permissions};
use std::io::{self, BufRead, Write};
use std::os::fd::AsRawFd;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::net;
use std::path::{Path, PathBuf};
use std::time::Duration;

use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{UnixListener, UnixStream};
use tokio::sync::{mpsc, oneshot};
use tokio::task::JoinSet;
use tokio::time::{interval, sleep, timeout};
use tracing::warn;

use super::message::{Answer, Request, Responder};
use crate::store;

const MAX_PROCESSES: usize = 32;
const MAX_CONNECTIONS: usize = 16;
const MAX_REQUEST_BYTES: u64 = 4096;

/// The time limit for reading a request, and for answering one that involves neither the network nor the
/// disk.
const SHORT_TIMEOUT: Duration = Duration::from_secs(10);

/// The time limit for any other request. The bot answers within 30 s even if the chess server does not, and
/// storing the result may take a few seconds more.
const COMMAND_TIMEOUT: Duration = Duration::from_secs(45);

/// How often to check the socket's file, and to bind again if the file is missing.
const REBIND_INTERVAL: Duration = Duration::from_secs(5);

/// Accepts requests until dropped. Failing to bind only logs a warning, because games do not need the socket.
pub struct Listener {
    requests: mpsc::Receiver<(Request, Responder)>,
    _task: JoinSet<()>,
}

impl Listener {
    /// Must be called within a tokio runtime.
    pub fn start(state_dir: &Path) -> Self {
        let (forward, requests) = mpsc::channel(MAX_CONNECTIONS);
        let mut task = JoinSet::new();
        task.spawn(listen(BoundSocket::in_folder(state_dir).ok(), state_dir.to_owned(), forward));
        Self { requests, _task: task }
    }

    /// Waits for the next request. Cancel-safe.
    pub async fn next(&mut self) -> (Request, Responder) {
        match self.requests.recv().await {
            Some(request) => request,
            None => std::future::pending().await,
        }
    }
}

async fn listen(
    mut bound: Option<BoundSocket>,
    state_dir: PathBuf,
    forward: mpsc::Sender<(Request, Responder)>,
) {
    let (mut connections, mut rebind_timer, mut warned) = (JoinSet::new(), interval(REBIND_INTERVAL), false);
    rebind_timer.set_missed_tick_behavior(tokio::time::MissedTickBehavior::Delay);
    loop {
        let accept = async { Some(bound.as_ref()?.listener.accept().await) };
        tokio::select! {
            Some(accepted) = accept, if connections.len() < MAX_CONNECTIONS => match accepted {
                Ok((stream, _)) => drop(connections.spawn(timeout(COMMAND_TIMEOUT, serve_connection(stream, forward.clone())))),
                // Most likely the process is out of file descriptors for now.
                Err(_) => sleep(Duration::from_secs(1)).await,
            },
            Some(_) = connections.join_next() => {}
            _ = rebind_timer.tick() => if !bound.as_ref().is_some_and(BoundSocket::file_exists) {
                let renewed = BoundSocket::in_folder(&state_dir);
                if let (Err(error), false) = (&renewed, warned) {
                    let folder = state_dir.display();
                    warn!("cannot make a socket in {folder} ({error}), so `trapchess control` cannot reach this process");
                }
                warned = renewed.is_err();
                bound = renewed.ok();
            },
        }
    }
}

async fn serve_connection(
    mut stream: UnixStream,
    forward: mpsc::Sender<(Request, Responder)>,
) -> io::Result<()> {
    // Only root and our own user may connect. The file's mode enforces that too, but is set just after
    // binding.
    if ![0, nix::unistd::geteuid().as_raw()].contains(&stream.peer_cred()?.uid()) {
        return Ok(());
    }
    let mut line = Vec::new();
    timeout(
        SHORT_TIMEOUT,
        BufReader::new((&mut stream).take(MAX_REQUEST_BYTES)).read_until(b'\n', &mut line),
    )
    .await??;
    let answer = match serde_json::from_slice(&line) {
        Ok(request) => {
            let (reply, answer) = oneshot::channel();
            let _ = forward.send((request, Responder(Some(reply)))).await;
            answer
                .await
                .unwrap_or_else(|_| Answer::Refused("it is busy or stopping, and gave no answer".to_owned()))
        }
        Err(_) => {
            Answer::Refused("it does not know this request; restart it, if it is an older version".to_owned())
        }
    };
    stream.write_all(format!("{}\n", serde_json::to_string(&answer)?).as_bytes()).await
}

/// A listening socket. Dropping this removes the socket's file.
struct BoundSocket {
    listener: UnixListener,
    path: PathBuf,
    inode: u64,
}

impl BoundSocket {
    /// Binds the first socket path that is unused, or that a dead process has left behind.
    fn in_folder(folder: &Path) -> io::Result<Self> {
        store::create_private_folder(folder)?;
        for path in socket_paths(folder) {
            match with_short_path(&path, |name| net::UnixStream::connect(name)) {
                Err(error) if error.kind() == io::ErrorKind::ConnectionRefused => fs::remove_file(&path)?,
                Err(error) if error.kind() == io::ErrorKind::NotFound => {}
                _ => continue,
            }
            let listener = with_short_path(&path, |name| UnixListener::bind(name))?;
            fs::set_permissions(&path, Permissions::from_mode(0o600))?;
            return Ok(Self { listener, inode: path.metadata()?.ino(), path });
        }
        Err(io::Error::other("every socket name is in use"))
    }

    fn file_exists(&self) -> bool {
        self.path.metadata().is_ok_and(|file| file.ino() == self.inode)
    }
}

impl Drop for BoundSocket {
    fn drop(&mut self) {
        if self.file_exists() {
            let _ = fs::remove_file(&self.path);
        }
    }
}

/// The sockets in `state_dir`. Some may have been left by processes that are dead.
pub fn sockets(state_dir: &Path) -> io::Result<Vec<PathBuf>> {
    socket_paths(state_dir)
        .filter_map(|path| path.try_exists().map(|found| found.then_some(path)).transpose())
        .collect()
}

pub fn ask(socket: &Path, request: &Request) -> io::Result<Answer> {
    let mut stream = with_short_path(socket, |name| net::UnixStream::connect(name))?;
    let is_quick = matches!(request, Request::Identify | Request::Status | Request::Config);
    stream.set_read_timeout(Some(if is_quick { SHORT_TIMEOUT } else { COMMAND_TIMEOUT }))?;
    stream.write_all(format!("{}\n", serde_json::to_string(request)?).as_bytes())?;
    let mut line = String::new();
    match io::BufReader::new(stream).read_line(&mut line) {
        Ok(0) => Err(io::Error::other("it closed the connection")),
        Err(error) if error.kind() == io::ErrorKind::WouldBlock => Err(io::ErrorKind::TimedOut.into()),
        outcome => outcome.and_then(|_| Ok(serde_json::from_str(&line)?)),
    }
}

fn socket_paths(folder: &Path) -> impl Iterator<Item = PathBuf> {
    let further = (2..=MAX_PROCESSES).map(|number| format!("control-{number}.sock"));
    ["control.sock".to_owned()].into_iter().chain(further).map(|name| folder.join(name))
}

/// Calls `open` on the socket's path. Such a path is limited to about 100 bytes, so on Linux a longer one is
/// reached through `/proc/self/fd`.
fn with_short_path<T>(path: &Path, open: impl Fn(&Path) -> io::Result<T>) -> io::Result<T> {
    match (open(path), path.parent(), path.file_name()) {
        (Err(error), Some(folder), Some(name))
            if error.kind() == io::ErrorKind::InvalidInput && cfg!(target_os = "linux") =>
        {
            let folder = File::open(folder)?;
            open(&Path::new(&format!("/proc/self/fd/{}", folder.as_raw_fd())).join(name))
        }
        (outcome, ..) => outcome,
    }
}
