//! The only connection that writes, and its recovery after a failed write.
//!
//! After a write has failed, all writes are refused until [`Writer::recover`] has shown that the disk has
//! room.

use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use rusqlite::{Connection, ffi};

use super::columns::in_transaction;
use super::lock::{FolderLock, LockError};
use super::readers::{InlineReader, ReaderPool, unreadable};
use super::{FILE, SCHEMA, site};
use crate::server::domain::ApiError;
use crate::store::{self, Database, Health};

/// How long a write waits for the lock while an operator's command is writing. Every game waits meanwhile.
const LOCK_TIMEOUT: Duration = Duration::from_secs(2);

/// The database connection that makes all of the server's writes. It also holds the directory's lock.
pub struct Writer {
    db: Database,
    folder: PathBuf,
    lock: FolderLock,
    health: Health,
    failing: bool,
    /// How many times the database file has been restored after being deleted. Readers reopen the file when
    /// this changes.
    generation: Arc<AtomicU64>,
}

#[derive(Debug, thiserror::Error)]
pub enum OpenError {
    #[error(transparent)]
    FolderLock(#[from] LockError),
    #[error(transparent)]
    Store(#[from] store::Error),
}

impl Writer {
    /// Locks `folder` and opens the database in it.
    pub fn open(folder: &Path) -> Result<Self, OpenError> {
        let lock = FolderLock::take(folder)?;
        let db = Database::open(&folder.join(FILE), &SCHEMA)?;
        let _ = db.busy_timeout(LOCK_TIMEOUT);
        let health = Health::default();
        let generation = Arc::default();
        Ok(Self { db, folder: folder.to_owned(), lock, health, failing: false, generation })
    }

    /// Writes the server's address into the lock file, for the error message of a second server.
    pub fn write_address(&mut self, address: SocketAddr) {
        self.lock.write_address(address);
    }

    pub fn readers(&self, count: usize) -> ReaderPool {
        ReaderPool::new(self.folder.join(FILE), count, self.generation.clone(), self.health.clone())
    }

    pub fn inline_reader(&self) -> Result<InlineReader, store::Error> {
        InlineReader::open(self.readers(1))
    }

    pub fn health(&self) -> &Health {
        &self.health
    }

    pub fn is_failing(&self) -> bool {
        self.failing
    }

    /// Reads on the writer's connection, for data that must not change before a following write. Read only a
    /// few rows.
    pub fn read<T>(&self, work: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Result<T, ApiError> {
        work(&self.db).map_err(|error| unreadable(&self.health, &error))
    }

    /// Runs a write. The cause of a failure is reported to the operator, and the player gets only a generic
    /// error.
    pub fn write<T>(&mut self, work: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Result<T, ApiError> {
        if self.failing {
            return Err(ApiError::Unavailable);
        }
        self.db.write(|db| work(db)).map_err(|error| match error.sqlite_error() {
            // The operator has just removed an account, and the hub has not noticed yet.
            Some(cause) if cause.extended_code == ffi::SQLITE_CONSTRAINT_FOREIGNKEY => {
                ApiError::NotFound("user")
            }
            Some(_) => self.fail(&self.describe(error)),
            None => unreadable(&self.health, &error),
        })
    }

    /// Tests whether writing works again, by running `work` together with a probe write that is larger than
    /// any move.
    pub fn recover(&mut self, work: impl FnOnce(&Connection) -> rusqlite::Result<()>) {
        if !self.restore_if_deleted() {
            return;
        }
        let _ = self.db.busy_timeout(Duration::ZERO);
        // After a checkpoint the write-ahead log is reused from its start, so the write needs no new disk
        // space.
        let _ = self.db.execute_batch("PRAGMA wal_checkpoint(PASSIVE)");
        let tried =
            self.db.write(|db| in_transaction(db, |db| site::write_probe_data(db).and_then(|()| work(db))));
        let _ = self.db.busy_timeout(LOCK_TIMEOUT);
        match tried.and_then(|()| self.db.write(|db| site::clear_probe_data(db))) {
            Ok(()) => {
                self.failing = false;
                self.health.recover();
            }
            Err(error) => drop(self.fail(&self.describe(error))),
        }
    }

    /// Restores the database if its files have been deleted. Returns whether the files exist now.
    pub fn restore_if_deleted(&mut self) -> bool {
        match self.db.restore_if_deleted(&self.health) {
            Ok(written_back) => {
                if written_back {
                    let _ = self.db.busy_timeout(LOCK_TIMEOUT);
                    self.generation.fetch_add(1, Ordering::Release);
                }
                self.lock.renew(&self.folder);
                true
            }
            Err(error) => {
                self.fail(&error);
                false
            }
        }
    }

    /// Makes the database call `sync` instead of syncing the write-ahead log.
    #[cfg(test)]
    pub fn sync_with(&mut self, sync: impl FnMut() -> std::io::Result<()> + Send + 'static) {
        self.db.sync_with(sync);
    }

    pub fn describe(&self, error: rusqlite::Error) -> store::Error {
        store::Error { path: self.folder.join(FILE), cause: error.into() }
    }

    fn fail(&mut self, error: &store::Error) -> ApiError {
        self.failing = true;
        self.health.fail(format!("the server cannot store games, so their clocks are paused: {error}"));
        ApiError::Unavailable
    }
}

impl Drop for Writer {
    /// Checkpoints the write-ahead log, so that a stopped server's database file is complete by itself.
    /// SQLite would not do so, because the readers outlive this connection and never checkpoint.
    fn drop(&mut self) {
        if self.restore_if_deleted() {
            let _ = self.db.execute_batch("PRAGMA wal_checkpoint(TRUNCATE)");
        }
    }
}
