//! Connections that only read, each on a thread of its own, so that no listing delays a move.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rusqlite::Connection;
use tokio::sync::Semaphore;

use super::SCHEMA;
use crate::server::domain::Refusal;
use crate::store::{self, Condition};

/// Clones share the connections, and take turns on them.
#[derive(Clone)]
pub struct Readers(Arc<Shared>);

struct Shared {
    path: PathBuf,
    /// Each with the generation of the file that it has open.
    idle: Mutex<Vec<(u64, Connection)>>,
    turns: Arc<Semaphore>,
    generation: Arc<AtomicU64>,
    condition: Condition,
}

impl Readers {
    pub(super) fn open(
        path: PathBuf,
        count: usize,
        generation: Arc<AtomicU64>,
        condition: Condition,
    ) -> Result<Self, store::Error> {
        let current = generation.load(Ordering::Acquire);
        let idle = (0..count).map(|_| connect(&path).map(|db| (current, db))).collect::<Result<_, _>>()?;
        let (idle, turns) = (Mutex::new(idle), Arc::new(Semaphore::new(count)));
        Ok(Self(Arc::new(Shared { path, idle, turns, generation, condition })))
    }

    pub async fn read<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Connection) -> rusqlite::Result<T> + Send + 'static,
    ) -> Result<T, Refusal> {
        let shared = self.0.clone();
        let turn = shared.turns.clone().acquire_owned().await;
        let reading = tokio::task::spawn_blocking(move || {
            let (generation, db) = shared.take()?;
            let outcome = work(&db);
            shared.idle().push((generation, db));
            drop(turn);
            outcome.map_err(|error| unreadable(&shared.condition, &error))
        });
        reading.await.map_err(|_panic| Refusal::Failed)?
    }
}

impl Shared {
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
    // Every write empties a reader's cache, so a large one would only take memory. And closing must not
    // touch a log that belongs to a file written back since.
    db.execute_batch("PRAGMA query_only = ON; PRAGMA cache_size = -256")
        .and_then(|()| db.set_db_config(rusqlite::config::DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true))
        .map_err(|error| store::Error { path: path.to_owned(), cause: error.into() })?;
    Ok(db)
}

pub(super) fn unreadable(condition: &Condition, error: &rusqlite::Error) -> Refusal {
    condition.notice(format!("cannot read from the server's database: {error}"));
    Refusal::Unreadable
}
