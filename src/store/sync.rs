//! Gets commits onto the disk soon, without making the writer wait for the disk.
//!
//! A commit only hands its pages to the operating system, which may keep them in memory for half a minute.
//! Syncing the write-ahead log afterwards makes it as safe as SQLite's `synchronous = FULL` would have.
//! SQLite holds no lock on the log, so it is safe to open and close that file beside it.

use std::fs::File;
use std::io;
use std::path::Path;
use std::sync::mpsc::{self, RecvTimeoutError, Sender, SyncSender};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use super::files::{WAL_SUFFIX, suffixed};

/// How long to collect writes before one sync. Commits must be on disk within a second, which leaves 500 ms
/// for the sync.
const DELAY: Duration = Duration::from_millis(500);

/// Syncs what has been committed to the open database at `path`, and waits for the disk. Unlike a commit
/// that syncs, it holds no lock meanwhile, so another process's writes go on.
pub fn sync_now(path: &Path) -> io::Result<()> {
    match open_wal(path) {
        // A database that is not in WAL mode yet, such as a restored backup, syncs in each commit.
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        log => log?.sync_data(),
    }
}

fn open_wal(path: &Path) -> io::Result<File> {
    File::options().write(true).open(suffixed(&path.canonicalize()?, WAL_SUFFIX))
}

/// A thread that syncs after writes, and sleeps while there are none. Dropping it syncs at once.
#[derive(Debug)]
pub(super) struct Syncer {
    /// Holds at most one request, which stands for all writes since the last sync began.
    requests: SyncSender<()>,
    failure: Arc<Mutex<Option<io::Error>>>,
    /// Fields are dropped in order, so `requests` is closed before the thread is waited for.
    _thread: SyncThread,
}

/// Stops and joins the sync thread when dropped.
#[derive(Debug)]
struct SyncThread {
    stop: Sender<()>,
    thread: Option<JoinHandle<()>>,
}

impl Syncer {
    /// Starts the thread for the open database at `path`.
    pub fn for_database(path: &Path) -> io::Result<Self> {
        let log = open_wal(path)?;
        Self::start(move || log.sync_data())
    }

    pub fn start(mut sync: impl FnMut() -> io::Result<()> + Send + 'static) -> io::Result<Self> {
        let (requests, requested) = mpsc::sync_channel(1);
        let (stop, stopped) = mpsc::channel();
        let failure = Arc::new(Mutex::new(None));
        let last_failure = Arc::clone(&failure);
        let thread = thread::Builder::new().name("sync".to_owned()).spawn(move || {
            while requested.recv().is_ok() {
                let is_stopping = stopped.recv_timeout(DELAY) != Err(RecvTimeoutError::Timeout);
                // This sync also covers the writes that were made during the wait.
                let _ = requested.try_recv();
                if let Err(error) = sync() {
                    *last_failure.lock().unwrap_or_else(PoisonError::into_inner) = Some(error);
                }
                if is_stopping {
                    break;
                }
            }
        })?;
        Ok(Self { requests, failure, _thread: SyncThread { stop, thread: Some(thread) } })
    }

    /// Asks for a sync of everything that has been written so far. It never waits.
    pub fn request(&self) {
        let _ = self.requests.try_send(());
    }

    /// Why a sync has failed since the last call, if one has.
    pub fn take_failure(&self) -> Option<io::Error> {
        self.failure.lock().unwrap_or_else(PoisonError::into_inner).take()
    }
}

impl Drop for SyncThread {
    fn drop(&mut self) {
        let _ = self.stop.send(());
        if let Some(thread) = self.thread.take() {
            let _ = thread.join();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TIMEOUT: Duration = Duration::from_secs(60);

    #[test]
    fn a_write_never_waits_for_a_sync_and_one_made_during_a_sync_gets_the_next() {
        let (begin, begun) = mpsc::channel();
        let (finish, finished) = mpsc::channel();
        let syncer = Syncer::start(move || {
            begin.send(thread::current().id()).unwrap();
            finished.recv().unwrap()
        })
        .unwrap();

        syncer.request();
        assert_ne!(begun.recv_timeout(TIMEOUT).unwrap(), thread::current().id());
        // The disk hangs, and the writer goes on.
        (0..1000).for_each(|_| syncer.request());
        finish.send(Err(io::ErrorKind::StorageFull.into())).unwrap();

        begun.recv_timeout(TIMEOUT).unwrap();
        assert_eq!(syncer.take_failure().unwrap().kind(), io::ErrorKind::StorageFull);
        finish.send(Ok(())).unwrap();
        drop(syncer);
        assert_eq!(begun.iter().count(), 0, "a thousand writes share one sync");
    }

    #[test]
    fn stopping_syncs_the_last_write_and_an_idle_database_is_not_synced() {
        for writes in [0, 1] {
            let (begin, begun) = mpsc::channel();
            let syncer = Syncer::start(move || begin.send(()).map_err(io::Error::other)).unwrap();
            (0..writes).for_each(|_| syncer.request());
            drop(syncer);
            assert_eq!(begun.iter().count(), writes);
        }
    }
}
