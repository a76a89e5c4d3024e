//! Runs numbered jobs on several threads, and returns the results in job order.
//!
//! The fixed order makes a seeded run independent of the thread count, and keeps an SPRT from being biased by
//! seeing short games first.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::ops::{ControlFlow, Range};
use std::sync::{Mutex, PoisonError, mpsc};
use std::thread;

use fastrand::Rng;

/// A worker's stack size: enough for a search at full depth in an unoptimised build.
const STACK_BYTES: usize = 32 << 20;

/// Runs `jobs` on `threads` threads, each with its own worker from `new_worker`. Results go to `collect` in
/// order, until that returns `Break`.
pub fn run<Worker, Output>(
    jobs: Range<u32>,
    threads: NonZeroUsize,
    new_worker: impl Fn() -> Worker + Sync,
    mut collect: impl FnMut(Output) -> ControlFlow<()>,
) where
    Worker: FnMut(u32) -> Output,
    Output: Send,
{
    let threads = threads.get().min(jobs.len());
    let mut due = jobs.start;
    let jobs = Mutex::new(jobs);
    let next_job = || jobs.lock().unwrap_or_else(PoisonError::into_inner).next();
    thread::scope(|scope| {
        let (sender, finished) = mpsc::sync_channel(threads);
        for sender in std::iter::repeat_n(sender, threads) {
            let (new_worker, next_job) = (&new_worker, &next_job);
            let work = move || {
                let mut worker = new_worker();
                std::iter::from_fn(next_job).try_for_each(|job| sender.send((job, worker(job))).ok());
            };
            thread::Builder::new()
                .stack_size(STACK_BYTES)
                .spawn_scoped(scope, work)
                .expect("the system has room for a worker thread");
        }
        let mut early = BTreeMap::new();
        for (job, output) in finished {
            early.insert(job, output);
            while let Some(output) = early.remove(&due) {
                due += 1;
                if collect(output).is_break() {
                    return;
                }
            }
        }
    });
}

/// Like [`run`], for jobs that may fail. The first error ends the run.
pub fn try_run<Worker, Output, Error>(
    jobs: Range<u32>,
    threads: NonZeroUsize,
    new_worker: impl Fn() -> Worker + Sync,
    mut collect: impl FnMut(Output) -> ControlFlow<()>,
) -> Result<(), Error>
where
    Worker: FnMut(u32) -> Result<Output, Error>,
    Output: Send,
    Error: Send,
{
    let mut result = Ok(());
    run(jobs, threads, new_worker, |output| match output {
        Ok(output) => collect(output),
        Err(error) => {
            result = Err(error);
            ControlFlow::Break(())
        }
    });
    result
}

/// The random number generator for one job of a seeded run. Adjacent seeds and job numbers give unrelated
/// streams.
pub fn job_rng(seed: u64, job: u32) -> Rng {
    let base = Rng::with_seed(seed).u64(..);
    Rng::with_seed(base.wrapping_add(job.into())).fork()
}
