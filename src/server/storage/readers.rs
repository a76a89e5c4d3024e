//! Read-only connections that run off the hub's thread, so that a slow query never delays a move.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rusqlite::Connection;
use tokio::sync::Semaphore;

use super::SCHEMA;
use crate::server::domain::Refusal;
use crate::store::{self, Health};

/// A pool of read-only connections. Each query runs on a blocking thread. Clones share the same connections.
#[derive(Clone)]
pub struct Readers(Arc<Shared>);

struct Shared {
    path: PathBuf,
    /// The idle connections, each with the generation of the database file that it opened.
    idle: Mutex<Vec<(u64, Connection)>>,
    turns: Arc<Semaphore>,
    generation: Arc<AtomicU64>,
    condition: Health,
}

impl Readers {
    /// Creates a pool of up to `count` connections, each of which is opened when it is first needed.
    pub(super) fn new(path: PathBuf, count: usize, generation: Arc<AtomicU64>, condition: Health) -> Self {
        let (idle, turns) = (Mutex::default(), Arc::new(Semaphore::new(count)));
        Self(Arc::new(Shared { path, idle, turns, generation, condition }))
    }

    pub async fn read<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Connection) -> rusqlite::Result<T> + Send + 'static,
    ) -> Result<T, Refusal> {
        let shared = self.0.clone();
        let turn = shared.turns.clone().acquire_owned().await;
        let reading = tokio::task::spawn_blocking(move || (shared.read(work), drop(turn)).0);
        reading.await.map_err(|_panic| Refusal::Failed)?
    }
}

/// A read-only connection for looking up one row on the caller's own thread, which is cheaper than switching
/// threads. It never waits for the writer.
pub struct Index(Mutex<Readers>);

impl Index {
    /// Connects at once, so that games continue even if the process later runs out of file descriptors.
    pub(super) fn open(one: Readers) -> Result<Self, store::Error> {
        let generation = one.0.generation.load(Ordering::Acquire);
        one.0.idle().push((generation, connect(&one.0.path)?));
        Ok(Self(Mutex::new(one)))
    }

    pub fn look_up<T>(&self, work: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Result<T, Refusal> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).0.read(work)
    }
}

impl Shared {
    fn read<T>(&self, work: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Result<T, Refusal> {
        let (generation, db) = self.take()?;
        let outcome = work(&db);
        self.idle().push((generation, db));
        outcome.map_err(|error| unreadable(&self.condition, &error))
    }

    fn take(&self) -> Result<(u64, Connection), Refusal> {
        let current = self.generation.load(Ordering::Acquire);
        let idle = self.idle().pop().filter(|&(generation, _)| generation == current);
        idle.map_or_else(|| connect(&self.path).map(|db| (current, db)), Ok).map_err(|error| {
            self.condition.notice(error.to_string());
            Refusal::Unreadable
        })
    }

    fn idle(&self) -> MutexGuard<'_, Vec<(u64, Connection)>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn connect(path: &Path) -> Result<Connection, store::Error> {
    let db = store::visit(path, &SCHEMA)?;
    // Keep the cache small, since every write invalidates it. Do not checkpoint on close, because the
    // write-ahead log may by then belong to a restored database file.
    db.execute_batch("PRAGMA query_only = ON; PRAGMA cache_size = -256")
        .and_then(|()| db.set_db_config(rusqlite::config::DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true))
        .map_err(|error| store::Error { path: path.to_owned(), cause: error.into() })?;
    Ok(db)
}

pub(super) fn unreadable(condition: &Health, error: &rusqlite::Error) -> Refusal {
    condition.notice(format!("cannot read from the server's database: {error}"));
    Refusal::Unreadable
}
