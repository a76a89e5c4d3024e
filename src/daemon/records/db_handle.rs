//! The writer thread's connection to `bot.db`, which recovers from failures and reports them.
//!
//! A corrupt file is renamed, and a new database is created. A deleted file is restored from the open
//! connection. After any other failure, the file is opened again after [`RETRY_INTERVAL`].

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use rusqlite::{Connection, ErrorCode};

use super::tables::SCHEMA;
use crate::store::{self, Cause, Database, Health};

/// How long to wait before retrying after a failure, and how often to check that the file still exists.
pub const RETRY_INTERVAL: Duration = Duration::from_secs(5);

/// How long to retry after disk errors at startup. The bot's clocks may be running meanwhile.
const READ_RETRY_LIMIT: Duration = Duration::from_secs(15);

/// SQLite's page cache. Pages are written once and seldom read again, so a larger cache would waste memory.
const CACHE_KIB: i64 = 256;

/// A connection to `bot.db` that is opened on demand, and again after a failure.
pub struct DbHandle {
    path: PathBuf,
    database: Option<Database>,
    health: Health,
    failed_at: Option<Instant>,
    checked_at: Instant,
    /// The file has been deleted and could not be restored, so closing the connection would lose its data.
    is_deleted: bool,
    /// The database has been opened since the last call of `take_opened`, so the file may be a new, empty
    /// one.
    was_opened: bool,
}

impl DbHandle {
    pub fn new(path: PathBuf, health: Health) -> Self {
        Self {
            path,
            database: None,
            health,
            failed_at: None,
            checked_at: Instant::now(),
            is_deleted: false,
            was_opened: false,
        }
    }

    /// Runs `work` on a read-only connection, which avoids waiting for a migration. Retries without limit
    /// while the file is locked, and for `READ_RETRY_LIMIT` after a disk error.
    pub fn read<T>(&self, work: impl Fn(&Connection) -> rusqlite::Result<T>) -> Result<T, store::Error> {
        let began = Instant::now();
        loop {
            let outcome = store::open_read_only(&self.path, &SCHEMA)
                .and_then(|reader| work(&reader).map_err(|error| store::Error::new(&self.path, error)));
            match &outcome {
                Err(store::Error { cause: Cause::Locked, .. }) => {}
                Err(error)
                    if is_transient(&error.cause, || is_forbidden(&self.path))
                        && began.elapsed() < READ_RETRY_LIMIT =>
                {
                    self.health
                        .fail(format!("the bot is waiting to read bot.db before it starts playing: {error}"));
                }
                _ => return outcome,
            }
            std::thread::sleep(RETRY_INTERVAL / 50);
        }
    }

    /// Runs `work`, opening the database if necessary. On failure, reports the error to `health` and returns
    /// `None`.
    pub fn attempt<T>(&mut self, work: impl Fn(&mut Connection) -> rusqlite::Result<T>) -> Option<T> {
        if self.is_backing_off() && self.database.is_none() {
            return None;
        }
        let mut outcome = self.with_database(&work);
        if let Err(error @ store::Error { cause: Cause::Corrupt(_), .. }) = &outcome
            && let Ok(kept) = store::set_aside(&self.path)
        {
            self.health.notice(format!(
                "{error}; it is set aside as {}, and a new database replaces it",
                kept.display()
            ));
            outcome = self.with_database(&work);
        }
        if let Err(error) = &outcome {
            self.fail(error);
            self.failed_at = Some(Instant::now());
        }
        outcome.ok()
    }

    /// Clears the reported problem. Call this after a successful write.
    pub fn recover(&self) {
        if !self.is_deleted {
            self.health.recover();
        }
    }

    pub fn take_opened(&mut self) -> bool {
        std::mem::take(&mut self.was_opened)
    }

    pub fn is_backing_off(&self) -> bool {
        self.failed_at.is_some_and(|failed_at| failed_at.elapsed() < RETRY_INTERVAL)
    }

    pub fn end_backoff(&mut self) {
        self.failed_at = None;
    }

    /// Restores the file if it has been deleted. Checks at most once in each [`RETRY_INTERVAL`].
    pub fn check_file(&mut self) {
        let Some(database) = self.database.as_mut().filter(|_| self.checked_at.elapsed() >= RETRY_INTERVAL)
        else {
            return;
        };
        self.checked_at = Instant::now();
        self.is_deleted = false;
        match database.restore_if_deleted(&self.health) {
            Ok(true) => drop(shrink_cache(database)),
            Ok(false) => {}
            Err(error) => {
                self.fail(&error);
                self.is_deleted = !matches!(error.cause, Cause::Corrupt(_));
                self.database = self.database.take().filter(|_| self.is_deleted);
            }
        }
    }

    fn fail(&self, error: &store::Error) {
        if !self.is_deleted {
            self.health.fail(format!("games go on, but are not being recorded: {error}"));
        }
    }

    /// Runs `work`, and closes the connection on failure so that the next attempt opens a new one. The
    /// connection stays open if the disk is full or the file is busy, because opponents' profiles can still
    /// be read then.
    fn with_database<T>(
        &mut self,
        work: impl Fn(&mut Connection) -> rusqlite::Result<T>,
    ) -> Result<T, store::Error> {
        let failure = |error| store::Error::new(&self.path, error);
        let mut database = match self.database.take() {
            Some(database) => database,
            None => {
                let database = Database::open(&self.path, &SCHEMA)?.shared();
                self.was_opened = true;
                shrink_cache(&database).map_err(failure)?;
                database
            }
        };
        let result = database.write(work);
        let can_read = |code| matches!(code, Some(ErrorCode::DiskFull | ErrorCode::DatabaseBusy));
        if self.is_deleted || result.as_ref().err().is_none_or(|error| can_read(error.sqlite_error_code())) {
            self.database = Some(database);
        }
        result.map_err(failure)
    }
}

/// Whether the error may go away by itself. Wrong permissions do not, but SQLite mostly reports them as disk
/// errors, so `is_forbidden` checks for them.
fn is_transient(cause: &Cause, is_forbidden: impl Fn() -> bool) -> bool {
    match cause {
        Cause::Io(error) => !matches!(error.kind(), ErrorKind::NotADirectory | ErrorKind::PermissionDenied),
        Cause::Disk(error) => {
            !matches!(error.sqlite_error_code(), Some(ErrorCode::PermissionDenied | ErrorCode::ReadOnly))
                && !is_forbidden()
        }
        _ => false,
    }
}

/// Checks read permission without opening the file, since closing a file drops this process's locks on it.
#[cfg(unix)]
fn is_forbidden(path: &Path) -> bool {
    nix::unistd::access(path, nix::unistd::AccessFlags::R_OK) == Err(nix::errno::Errno::EACCES)
}

#[cfg(not(unix))]
fn is_forbidden(path: &Path) -> bool {
    std::fs::File::open(path).is_err_and(|error| error.kind() == ErrorKind::PermissionDenied)
}

fn shrink_cache(connection: &Connection) -> rusqlite::Result<()> {
    connection.pragma_update(None, "cache_size", -CACHE_KIB)
}

#[cfg(test)]
mod tests {
    use rusqlite::ffi;

    use super::*;

    #[test]
    fn a_write_is_synced_while_the_database_stays_open() {
        let folder = tempfile::tempdir().unwrap();
        let mut db = DbHandle::new(folder.path().join("bot.db"), Health::default());
        db.attempt(|_| Ok(())).unwrap();
        let (sync, synced) = std::sync::mpsc::channel();
        db.database.as_mut().unwrap().sync_with(move || sync.send(()).map_err(std::io::Error::other));

        db.attempt(|db| db.execute("INSERT INTO lobbies VALUES ('here', 'bot', '{}')", [])).unwrap();
        synced.recv_timeout(Duration::from_secs(60)).unwrap();
    }

    #[test]
    fn a_start_waits_for_a_failing_disk_but_not_for_permission() {
        let sqlite = |code| Cause::from(rusqlite::Error::SqliteFailure(ffi::Error::new(code), None));
        for (cause, is_forbidden, waits) in [
            (Cause::Io(ErrorKind::TimedOut.into()), false, true),
            (sqlite(ffi::SQLITE_IOERR), false, true),
            (sqlite(ffi::SQLITE_CANTOPEN), false, true),
            (sqlite(ffi::SQLITE_CANTOPEN), true, false),
            (sqlite(ffi::SQLITE_PERM), false, false),
            (sqlite(ffi::SQLITE_READONLY), false, false),
            (Cause::Io(ErrorKind::PermissionDenied.into()), false, false),
        ] {
            assert_eq!(is_transient(&cause, || is_forbidden), waits, "{cause}");
        }
    }
}
