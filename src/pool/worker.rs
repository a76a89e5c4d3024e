//! A thread with its engines, which runs one job at a time.

use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;
use std::sync::mpsc::{self, SyncSender};
use std::time::{Duration, Instant};
use std::{io, thread};

use crate::engine::{Budget, Control, Engine, HelperDataPool, Table};

/// The search recurses, with a move list in every frame.
const STACK_BYTES: usize = 4 << 20;

/// A worker's two engines. Neither allocates memory until its first search.
pub struct WorkerEngines {
    /// Uses the pool's shared transposition table.
    pub shared: Engine,
    /// For reviews and hints, which use a fresh transposition table for each search.
    pub private: Engine,
}

/// The threads and the time that a job may use in one run, and the control that stops it.
pub struct RunLimits {
    pub threads: usize,
    pub budget: Option<Budget>,
    pub control: Control,
}

pub struct RunResult {
    /// False if the run was stopped early.
    pub complete: bool,
    pub nodes: u64,
}

/// A job's code. It is called again after each preemption, and stores its own result.
pub type JobFn = Box<dyn FnMut(&mut WorkerEngines, &RunLimits) -> RunResult + Send>;

/// A worker's report that a run has ended.
pub struct FinishedRun {
    pub key: u64,
    pub work: JobFn,
    /// `None` if the job panicked.
    pub outcome: Option<RunResult>,
    /// The run's duration multiplied by its number of threads.
    pub busy: Duration,
}

/// A handle to a worker thread. Dropping the handle ends the thread once it is idle. The thread is never
/// joined, so that a hung search cannot block the program's exit.
pub struct Worker {
    runs: SyncSender<(u64, JobFn, RunLimits)>,
    pub table: Arc<Table>,
}

impl Worker {
    pub fn spawn(
        table: Arc<Table>,
        helpers: HelperDataPool,
        finished: impl Fn(FinishedRun) + Send + 'static,
    ) -> io::Result<Self> {
        let (runs, queue) = mpsc::sync_channel::<(u64, JobFn, RunLimits)>(1);
        let mut engines = WorkerEngines {
            shared: Engine::with_helpers(Arc::clone(&table), helpers),
            private: Engine::for_analysis(),
        };
        thread::Builder::new().name("search".to_owned()).stack_size(STACK_BYTES).spawn(move || {
            for (key, mut work, limits) in queue {
                let started = Instant::now();
                // An engine that has panicked is not used again: the dispatcher drops its worker.
                let outcome = panic::catch_unwind(AssertUnwindSafe(|| work(&mut engines, &limits))).ok();
                finished(FinishedRun { key, work, outcome, busy: started.elapsed() * limits.threads as u32 });
            }
        })?;
        Ok(Self { runs, table })
    }

    /// The worker must be idle.
    pub fn start(&self, key: u64, work: JobFn, limits: RunLimits) {
        // If the thread has died, the schedule gives up on a move at its deadline, as it does for a hung
        // search.
        let _ = self.runs.try_send((key, work, limits));
    }
}
