//! Read-only connections that run off the hub's thread, so that a slow query never delays a move.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rusqlite::Connection;
use tokio::sync::Semaphore;

use super::SCHEMA;
use crate::server::domain::ApiError;
use crate::store::{self, Health};

/// A pool of read-only connections. Each query runs on a blocking thread. Clones share the same connections.
#[derive(Clone)]
pub struct ReaderPool(Arc<ReaderPoolState>);

struct ReaderPoolState {
    path: PathBuf,
    /// The idle connections, each with the generation of the database file that it opened.
    idle: Mutex<Vec<(u64, Connection)>>,
    permits: Arc<Semaphore>,
    generation: Arc<AtomicU64>,
    health: Health,
}

impl ReaderPool {
    /// Creates a pool of up to `count` connections, each of which is opened when it is first needed.
    pub(super) fn new(path: PathBuf, count: usize, generation: Arc<AtomicU64>, health: Health) -> Self {
        let (idle, permits) = (Mutex::default(), Arc::new(Semaphore::new(count)));
        Self(Arc::new(ReaderPoolState { path, idle, permits, generation, health }))
    }

    pub async fn read<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Connection) -> rusqlite::Result<T> + Send + 'static,
    ) -> Result<T, ApiError> {
        let shared = self.0.clone();
        let permit = shared.permits.clone().acquire_owned().await;
        let reading = tokio::task::spawn_blocking(move || {
            let _permit = permit;
            shared.read(work)
        });
        reading.await.map_err(|_panic| ApiError::Internal)?
    }
}

/// A read-only connection for looking up one row on the caller's own thread, which is cheaper than switching
/// threads. It never waits for the writer.
pub struct InlineReader(Mutex<ReaderPool>);

impl InlineReader {
    /// Connects at once, so that games continue even if the process later runs out of file descriptors.
    pub(super) fn open(pool: ReaderPool) -> Result<Self, store::Error> {
        let generation = pool.0.generation.load(Ordering::Acquire);
        pool.0.idle().push((generation, connect(&pool.0.path)?));
        Ok(Self(Mutex::new(pool)))
    }

    pub fn look_up<T>(&self, work: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Result<T, ApiError> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).0.read(work)
    }
}

impl ReaderPoolState {
    fn read<T>(&self, work: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Result<T, ApiError> {
        let (generation, db) = self.take()?;
        let outcome = work(&db);
        self.idle().push((generation, db));
        outcome.map_err(|error| unreadable(&self.health, &error))
    }

    fn take(&self) -> Result<(u64, Connection), ApiError> {
        let current = self.generation.load(Ordering::Acquire);
        let idle = self.idle().pop().filter(|&(generation, _)| generation == current);
        idle.map_or_else(|| connect(&self.path).map(|db| (current, db)), Ok).map_err(|error| {
            self.health.notice(error.to_string());
            ApiError::Unreadable
        })
    }

    fn idle(&self) -> MutexGuard<'_, Vec<(u64, Connection)>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn connect(path: &Path) -> Result<Connection, store::Error> {
    let db = store::open_existing(path, &SCHEMA)?;
    // Keep the cache small, since every write invalidates it. Do not checkpoint on close, because the
    // write-ahead log may by then belong to a restored database file.
    db.execute_batch("PRAGMA query_only = ON; PRAGMA cache_size = -256")
        .and_then(|()| db.set_db_config(rusqlite::config::DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true))
        .map_err(|error| store::Error { path: path.to_owned(), cause: error.into() })?;
    Ok(db)
}

pub(super) fn unreadable(health: &Health, error: &rusqlite::Error) -> ApiError {
    health.notice(format!("cannot read from the server's database: {error}"));
    ApiError::Unreadable
}
