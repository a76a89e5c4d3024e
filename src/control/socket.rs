//! Both ends of the socket. Its name is `control.sock`, or `control-2.sock` and so on for further processes
//! with the same `state_dir`.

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

use super::message::{Answer, Reply, Request};
use crate::store;

const MOST_PROCESSES: usize = 32;
const MOST_CONNECTIONS: usize = 16;
const LONGEST_REQUEST: u64 = 4096;

/// For a request to arrive, and for an answer that needs nothing but the daemon.
const PROMPTLY: Duration = Duration::from_secs(10);

/// The bot answers within half a minute even if its server does not, and the disk may then take some more.
const PATIENCE: Duration = Duration::from_secs(45);

/// How often a socket that is gone, or could not be made, is made again.
const RENEWAL: Duration = Duration::from_secs(5);

/// Listens until it is dropped. A socket that cannot be made is a warning, since games need none.
pub struct Listener {
    requests: mpsc::Receiver<(Request, Reply)>,
    _task: JoinSet<()>,
}

impl Listener {
    /// Must be called within a tokio runtime.
    pub fn start(state_dir: &Path) -> Self {
        let (forward, requests) = mpsc::channel(MOST_CONNECTIONS);
        let mut task = JoinSet::new();
        task.spawn(listen(Bound::in_folder(state_dir).ok(), state_dir.to_owned(), forward));
        Self { requests, _task: task }
    }

    /// Cancelling loses nothing.
    pub async fn next(&mut self) -> (Request, Reply) {
        match self.requests.recv().await {
            Some(request) => request,
            None => std::future::pending().await,
        }
    }
}

async fn listen(mut bound: Option<Bound>, state_dir: PathBuf, forward: mpsc::Sender<(Request, Reply)>) {
    let (mut connections, mut renewal, mut warned) = (JoinSet::new(), interval(RENEWAL), false);
    renewal.set_missed_tick_behavior(tokio::time::MissedTickBehavior::Delay);
    loop {
        let accept = async { Some(bound.as_ref()?.listener.accept().await) };
        tokio::select! {
            Some(accepted) = accept, if connections.len() < MOST_CONNECTIONS => match accepted {
                Ok((stream, _)) => drop(connections.spawn(timeout(PATIENCE, converse(stream, forward.clone())))),
                // Most likely the process is out of file descriptors for now.
                Err(_) => sleep(Duration::from_secs(1)).await,
            },
            Some(_) = connections.join_next() => {}
            _ = renewal.tick() => if !bound.as_ref().is_some_and(Bound::is_in_place) {
                let renewed = Bound::in_folder(&state_dir);
                if let (Err(error), false) = (&renewed, warned) {
                    let folder = state_dir.display();
                    warn!("cannot make a socket in {folder} ({error}), so `trapchess control` cannot reach this process");
                }
                (warned, bound) = (renewed.is_err(), renewed.ok());
            },
        }
    }
}

async fn converse(mut stream: UnixStream, forward: mpsc::Sender<(Request, Reply)>) -> io::Result<()> {
    // The file's mode says the same, but there is a moment before it is set.
    if ![0, nix::unistd::geteuid().as_raw()].contains(&stream.peer_cred()?.uid()) {
        return Ok(());
    }
    let mut line = Vec::new();
    timeout(PROMPTLY, BufReader::new((&mut stream).take(LONGEST_REQUEST)).read_until(b'\n', &mut line))
        .await??;
    let answer = match serde_json::from_slice(&line) {
        Ok(request) => {
            let (reply, answer) = oneshot::channel();
            let _ = forward.send((request, Reply(Some(reply)))).await;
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

/// A socket and its file, which goes with it.
struct Bound {
    listener: UnixListener,
    path: PathBuf,
    inode: u64,
}

impl Bound {
    /// Takes the first name that is free, or that a dead process has left behind.
    fn in_folder(folder: &Path) -> io::Result<Self> {
        store::create_private_folder(folder)?;
        for path in names(folder) {
            match by_short_name(&path, |name| net::UnixStream::connect(name)) {
                Err(error) if error.kind() == io::ErrorKind::ConnectionRefused => fs::remove_file(&path)?,
                Err(error) if error.kind() == io::ErrorKind::NotFound => {}
                _ => continue,
            }
            let listener = by_short_name(&path, |name| UnixListener::bind(name))?;
            fs::set_permissions(&path, Permissions::from_mode(0o600))?;
            return Ok(Self { listener, inode: path.metadata()?.ino(), path });
        }
        Err(io::Error::other("no name is free"))
    }

    fn is_in_place(&self) -> bool {
        self.path.metadata().is_ok_and(|file| file.ino() == self.inode)
    }
}

impl Drop for Bound {
    fn drop(&mut self) {
        if self.is_in_place() {
            let _ = fs::remove_file(&self.path);
        }
    }
}

/// The sockets in `state_dir`. Some may have been left by processes that are dead.
pub fn sockets(state_dir: &Path) -> io::Result<Vec<PathBuf>> {
    names(state_dir)
        .filter_map(|path| path.try_exists().map(|found| found.then_some(path)).transpose())
        .collect()
}

pub fn ask(socket: &Path, request: &Request) -> io::Result<Answer> {
    let mut stream = by_short_name(socket, |name| net::UnixStream::connect(name))?;
    let is_prompt = matches!(request, Request::Identify | Request::Status);
    stream.set_read_timeout(Some(if is_prompt { PROMPTLY } else { PATIENCE }))?;
    stream.write_all(format!("{}\n", serde_json::to_string(request)?).as_bytes())?;
    let mut line = String::new();
    match io::BufReader::new(stream).read_line(&mut line) {
        Ok(0) => Err(io::Error::other("it hung up")),
        Err(error) if error.kind() == io::ErrorKind::WouldBlock => Err(io::ErrorKind::TimedOut.into()),
        outcome => outcome.and_then(|_| Ok(serde_json::from_str(&line)?)),
    }
}

fn names(folder: &Path) -> impl Iterator<Item = PathBuf> {
    let further = (2..=MOST_PROCESSES).map(|number| format!("control-{number}.sock"));
    ["control.sock".to_owned()].into_iter().chain(further).map(|name| folder.join(name))
}

/// A socket's path may have about a hundred bytes. On Linux, an open folder has a short one.
fn by_short_name<T>(path: &Path, reach: impl Fn(&Path) -> io::Result<T>) -> io::Result<T> {
    match (reach(path), path.parent(), path.file_name()) {
        (Err(error), Some(folder), Some(name))
            if error.kind() == io::ErrorKind::InvalidInput && cfg!(target_os = "linux") =>
        {
            let folder = File::open(folder)?;
            reach(&Path::new(&format!("/proc/self/fd/{}", folder.as_raw_fd())).join(name))
        }
        (outcome, ..) => outcome,
    }
}
