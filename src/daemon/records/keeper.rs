//! Keeps a usable `bot.db` at hand for the writer, whatever befalls the file, and says when it cannot.
//!
//! A damaged file is set aside and a new one begun. A deleted one is written back. One that fails is left
//! alone for a while, and then opened afresh.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use rusqlite::{Connection, ErrorCode};

use super::tables::SCHEMA;
use crate::store::{self, Cause, Database, Health};

/// How long a failing database is left alone, and how often a sound one is looked for on the disk.
pub const RETRY_INTERVAL: Duration = Duration::from_secs(5);

/// How long a start waits for a disk that gives errors. Clocks may be running meanwhile.
const READ_PATIENCE: Duration = Duration::from_secs(15);

/// Pages are written once and seldom read again, so a larger cache would only hold memory.
const CACHE_KIB: i64 = 256;

pub struct Keeper {
    path: PathBuf,
    database: Option<Database>,
    condition: Health,
    failed_at: Option<Instant>,
    looked_at: Instant,
    /// The open file has no name any more, so closing it would lose it.
    is_deleted: bool,
    /// It has been opened since anybody asked, and so may be a new file.
    was_opened: bool,
}

impl Keeper {
    pub fn new(path: PathBuf, condition: Health) -> Self {
        Self {
            path,
            database: None,
            condition,
            failed_at: None,
            looked_at: Instant::now(),
            is_deleted: false,
            was_opened: false,
        }
    }

    /// Reads without opening the file as its owner, which may first have to upgrade it. A lock is waited out,
    /// and so for a while is an error of the disk, which may pass.
    pub fn read<T>(&self, work: impl Fn(&Connection) -> rusqlite::Result<T>) -> Result<T, store::Error> {
        let began = Instant::now();
        loop {
            let outcome = store::read(&self.path, &SCHEMA)
                .and_then(|reader| work(&reader).map_err(|error| store::Error::new(&self.path, error)));
            match &outcome {
                Err(store::Error { cause: Cause::Locked, .. }) => {}
                Err(error)
                    if may_pass(&error.cause, || is_forbidden(&self.path))
                        && began.elapsed() < READ_PATIENCE =>
                {
                    self.condition.fail(format!("the bot waits for its records before it plays: {error}"));
                }
                _ => return outcome,
            }
            std::thread::sleep(RETRY_INTERVAL / 50);
        }
    }

    /// Does something with the database, opening it if need be. `None` means that it failed, and why is told.
    pub fn attempt<T>(&mut self, work: impl Fn(&mut Connection) -> rusqlite::Result<T>) -> Option<T> {
        if self.is_resting() && self.database.is_none() {
            return None;
        }
        let mut outcome = self.with_database(&work);
        if let Err(error @ store::Error { cause: Cause::Corrupt(_), .. }) = &outcome
            && let Ok(kept) = store::set_aside(&self.path)
        {
            self.condition
                .notice(format!("{error}; it is set aside as {}, and a new one is begun", kept.display()));
            outcome = self.with_database(&work);
        }
        outcome
            .inspect_err(|error| self.fail(error))
            .inspect_err(|_| self.failed_at = Some(Instant::now()))
            .ok()
    }

    /// Says that a write has succeeded.
    pub fn recover(&self) {
        if !self.is_deleted {
            self.condition.recover();
        }
    }

    pub fn take_opened(&mut self) -> bool {
        std::mem::take(&mut self.was_opened)
    }

    pub fn is_resting(&self) -> bool {
        self.failed_at.is_some_and(|failed_at| failed_at.elapsed() < RETRY_INTERVAL)
    }

    pub fn wake(&mut self) {
        self.failed_at = None;
    }

    /// Looks, now and then, whether the file is still there.
    pub fn watch(&mut self) {
        let Some(database) = self.database.as_mut().filter(|_| self.looked_at.elapsed() >= RETRY_INTERVAL)
        else {
            return;
        };
        self.looked_at = Instant::now();
        self.is_deleted = false;
        match database.keep(&self.condition) {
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
            self.condition.fail(format!("games go on, but are not being recorded: {error}"));
        }
    }

    /// A connection that fails is closed, so that the next attempt starts afresh, unless it is only
    /// the writing that failed: opponents can still be looked up on a full disk.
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

/// Wrong permissions stay until somebody mends them. SQLite mostly reports them as it does a failing disk.
fn may_pass(cause: &Cause, is_forbidden: impl Fn() -> bool) -> bool {
    match cause {
        Cause::Io(error) => !matches!(error.kind(), ErrorKind::NotADirectory | ErrorKind::PermissionDenied),
        Cause::Disk(error) => {
            !matches!(error.sqlite_error_code(), Some(ErrorCode::PermissionDenied | ErrorCode::ReadOnly))
                && !is_forbidden()
        }
        _ => false,
    }
}

/// Asks without opening the file, since closing it would drop this process's locks on it.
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
        let mut keeper = Keeper::new(folder.path().join("bot.db"), Health::default());
        keeper.attempt(|_| Ok(())).unwrap();
        let (sync, synced) = std::sync::mpsc::channel();
        keeper.database.as_mut().unwrap().sync_with(move || sync.send(()).map_err(std::io::Error::other));

        keeper.attempt(|db| db.execute("INSERT INTO lobbies VALUES ('here', 'bot', '{}')", [])).unwrap();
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
            assert_eq!(may_pass(&cause, || is_forbidden), waits, "{cause}");
        }
    }
}
