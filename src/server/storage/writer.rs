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

use super::columns::atomically;
use super::lease::{Lease, LeaseError};
use super::readers::{Index, Readers, unreadable};
use super::{FILE, SCHEMA, site};
use crate::server::domain::Refusal;
use crate::store::{self, Database, Health};

/// How long a write waits for the lock while an operator's command is writing. Every game waits meanwhile.
const LOCK_PATIENCE: Duration = Duration::from_secs(2);

pub struct Writer {
    db: Database,
    folder: PathBuf,
    lease: Lease,
    condition: Health,
    failing: bool,
    /// How many times the database file has been restored after being deleted. Readers reopen the file when
    /// this changes.
    generation: Arc<AtomicU64>,
}

#[derive(Debug, thiserror::Error)]
pub enum OpenError {
    #[error(transparent)]
    Lease(#[from] LeaseError),
    #[error(transparent)]
    Store(#[from] store::Error),
}

impl Writer {
    /// Locks `folder` and opens the database in it.
    pub fn open(folder: &Path) -> Result<Self, OpenError> {
        let lease = Lease::take(folder)?;
        let db = Database::open(&folder.join(FILE), &SCHEMA)?;
        let _ = db.busy_timeout(LOCK_PATIENCE);
        let (condition, generation) = Default::default();
        Ok(Self { db, folder: folder.to_owned(), lease, condition, failing: false, generation })
    }

    /// Writes the server's address into the lock file, for the error message of a second server.
    pub fn sign(&mut self, address: SocketAddr) {
        self.lease.sign(address);
    }

    pub fn readers(&self, count: usize) -> Readers {
        Readers::new(self.folder.join(FILE), count, self.generation.clone(), self.condition.clone())
    }

    pub fn index(&self) -> Result<Index, store::Error> {
        Index::open(self.readers(1))
    }

    pub fn condition(&self) -> &Health {
        &self.condition
    }

    pub fn is_failing(&self) -> bool {
        self.failing
    }

    /// Reads on the writer's connection, for data that must not change before a following write. Read only a
    /// few rows.
    pub fn read<T>(&self, work: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Result<T, Refusal> {
        work(&self.db).map_err(|error| unreadable(&self.condition, &error))
    }

    /// Runs a write. The cause of a failure is reported to the operator, and the player gets only a generic
    /// error.
    pub fn write<T>(&mut self, work: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Result<T, Refusal> {
        if self.failing {
            return Err(Refusal::Unavailable);
        }
        self.db.write(|db| work(db)).map_err(|error| match error.sqlite_error() {
            // The operator has just removed an account, and the hub has not noticed yet.
            Some(cause) if cause.extended_code == ffi::SQLITE_CONSTRAINT_FOREIGNKEY => {
                Refusal::NoSuch("user")
            }
            Some(_) => self.fail(&self.describe(error)),
            None => unreadable(&self.condition, &error),
        })
    }

    /// Tests whether writing works again, by running `work` together with a probe write that is larger than
    /// any move.
    pub fn recover(&mut self, work: impl FnOnce(&Connection) -> rusqlite::Result<()>) {
        if !self.keep() {
            return;
        }
        let _ = self.db.busy_timeout(Duration::ZERO);
        // After a checkpoint the write-ahead log is reused from its start, so the write needs no new disk
        // space.
        let _ = self.db.execute_batch("PRAGMA wal_checkpoint(PASSIVE)");
        let tried = self.db.write(|db| atomically(db, |db| site::load_ballast(db).and_then(|()| work(db))));
        let _ = self.db.busy_timeout(LOCK_PATIENCE);
        match tried.and_then(|()| self.db.write(|db| site::drop_ballast(db))) {
            Ok(()) => {
                self.failing = false;
                self.condition.recover();
            }
            Err(error) => drop(self.fail(&self.describe(error))),
        }
    }

    /// Restores the database if its files have been deleted. Returns whether the files exist now.
    pub fn keep(&mut self) -> bool {
        match self.db.keep(&self.condition) {
            Ok(written_back) => {
                if written_back {
                    let _ = self.db.busy_timeout(LOCK_PATIENCE);
                    self.generation.fetch_add(1, Ordering::Release);
                }
                self.lease.renew(&self.folder);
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

    fn fail(&mut self, error: &store::Error) -> Refusal {
        self.failing = true;
        self.condition.fail(format!("the server stores nothing, and its clocks stand: {error}"));
        Refusal::Unavailable
    }
}

impl Drop for Writer {
    /// Checkpoints the write-ahead log, so that a stopped server's database file is complete by itself.
    /// SQLite would not do so, because the readers outlive this connection and never checkpoint.
    fn drop(&mut self) {
        if self.keep() {
            let _ = self.db.execute_batch("PRAGMA wal_checkpoint(TRUNCATE)");
        }
    }
}
