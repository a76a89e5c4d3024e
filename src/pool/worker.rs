//! A thread with its engines, which runs one job at a time.

use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;
use std::sync::mpsc::{self, SyncSender};
use std::time::{Duration, Instant};
use std::{io, thread};

use crate::engine::{Budget, Control, Engine, Helpers, Table};

/// The search recurses, with a move list in every frame.
const STACK_BYTES: usize = 4 << 20;

/// Neither allocates anything until it thinks.
pub struct Engines {
    /// Uses the pool's table.
    pub shared: Engine,
    /// For analysis, which gives it a new table for each search.
    pub private: Engine,
}

/// What a job may use in one run.
pub struct Grant {
    pub threads: usize,
    pub budget: Option<Budget>,
    pub control: Control,
}

pub struct Outcome {
    /// Whether it ran to its own end.
    pub complete: bool,
    pub nodes: u64,
}

/// Is called once for each run, and keeps its own results.
pub type Work = Box<dyn FnMut(&mut Engines, &Grant) -> Outcome + Send>;

/// A run that has returned.
pub struct Finished {
    pub key: u64,
    pub work: Work,
    /// `None` if it panicked.
    pub outcome: Option<Outcome>,
    /// Summed over threads.
    pub busy: Duration,
}

/// Dropping it ends the thread once that is idle. Nothing waits for the thread, since a search that
/// hangs must not hold up the program's exit.
pub struct Worker {
    runs: SyncSender<(u64, Work, Grant)>,
    pub table: Arc<Table>,
}

impl Worker {
    pub fn spawn(
        table: Arc<Table>,
        helpers: Helpers,
        finished: impl Fn(Finished) + Send + 'static,
    ) -> io::Result<Self> {
        let (runs, queue) = mpsc::sync_channel::<(u64, Work, Grant)>(1);
        let mut engines = Engines {
            shared: Engine::with_helpers(Arc::clone(&table), helpers),
            private: Engine::for_analysis(),
        };
        thread::Builder::new().name("search".to_owned()).stack_size(STACK_BYTES).spawn(move || {
            for (key, mut work, grant) in queue {
                let started = Instant::now();
                // An engine that has panicked is not used again: the dispatcher drops its worker.
                let outcome = panic::catch_unwind(AssertUnwindSafe(|| work(&mut engines, &grant))).ok();
                finished(Finished { key, work, outcome, busy: started.elapsed() * grant.threads as u32 });
            }
        })?;
        Ok(Self { runs, table })
    }

    /// The worker must be idle.
    pub fn start(&self, key: u64, work: Work, grant: Grant) {
        // Should the thread be gone, a move is given up at its deadline like any other.
        let _ = self.runs.try_send((key, work, grant));
    }
}
