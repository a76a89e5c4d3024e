//! The thread pool for searches. The bot and the server share one [`Pool`], and so one limit on CPU and
//! memory.
//!
//! The [schedule] decides which job runs when, and never reads the clock itself. The [dispatcher] runs the
//! jobs on [worker] threads, which it starts on demand. Every job that is not dropped eventually ends. A job
//! that panics or will not stop loses its worker, and does not affect other jobs.

mod dispatcher;
mod fair_share;
mod job;
mod schedule;
mod spec;
mod time_slice;
mod worker;

#[cfg(test)]
mod tests;

use std::path::Path;
use std::sync::Arc;

use self::dispatcher::SharedDispatcher;
pub use self::dispatcher::{PoolSize, PoolStats};
pub use self::job::JobHandle;
use self::job::ResultSlot;
pub use self::spec::JobKind;
use self::spec::JobSpec;
use self::worker::{RunLimits, WorkerEngines};
use crate::engine::tablebase::{self, Tablebases};
use crate::engine::{Control, Engine, Level, Report, Request, lines};

/// The levels up to this one search at most a thousand nodes for a move.
const HIGHEST_INSTANT_LEVEL: u8 = 12;

/// A handle to the pool. The threads end when the last clone and the last job are dropped.
///
/// An `account` names the user that a job is for, so that threads can be shared fairly. Messages about a job
/// are logged in the tracing span that was current when the job was submitted.
#[derive(Clone)]
pub struct Pool {
    shared: SharedDispatcher,
    tablebases: Tablebases,
}

impl Pool {
    /// Creates a pool. Threads and the transposition table are allocated later, on demand.
    pub fn new(size: PoolSize) -> Self {
        Self { shared: SharedDispatcher::new(size), tablebases: Tablebases::default() }
    }

    /// Makes the pool use the endgame tablebases in `state_dir`. An invalid file is logged and skipped.
    pub fn with_endings(self, state_dir: &Path) -> Self {
        let tablebases =
            Tablebases::in_folder(tablebase::folder_in(state_dir), |refusal| tracing::warn!("{refusal}"));
        Self { tablebases, ..self }
    }

    /// Changes the limits. Running searches finish with the old transposition table.
    pub fn resize(&self, size: PoolSize) {
        self.shared.lock().resize(size);
    }

    /// Starts allocating level 20's transposition table in the background, rather than at the first level-20
    /// search.
    pub fn prepare(&self) {
        self.shared.lock().prepare();
    }

    pub fn totals(&self) -> PoolStats {
        self.shared.lock().totals()
    }

    /// Searches within the request's limits. The pool chooses the number of threads. For an analysis, the
    /// lines are ranked, and mating lines are extended to the mate.
    pub fn search(&self, kind: JobKind, account: &str, request: Request) -> JobHandle<Report> {
        self.search_with_progress(kind, account, request, |_| {})
    }

    /// Live analysis: calls `progress` on the search thread whenever an iteration reaches a new depth.
    pub fn analyse(
        &self,
        account: &str,
        request: Request,
        progress: impl FnMut(&Report) + Send + 'static,
    ) -> JobHandle<Report> {
        self.search_with_progress(JobKind::Analysis, account, request, progress)
    }

    /// Runs one step of a review or a hint. Keep steps short, because accounts take turns only between steps.
    ///
    /// `step` gets an engine and a transposition table that no game uses. If a more urgent job needs the
    /// thread, the [`Control`] is stopped, the result is discarded, and `step` is called again later.
    pub fn run<T: Send + 'static>(
        &self,
        kind: JobKind,
        account: &str,
        mut step: impl FnMut(&mut Engine, &Control) -> T + Send + 'static,
    ) -> JobHandle<T> {
        let spec =
            JobSpec { kind, account: account.into(), budget: None, full_strength: false, instant: false };
        let result = ResultSlot::default();
        let slot = Arc::clone(&result);
        let tablebases = self.tablebases.clone();
        let work = move |engines: &mut WorkerEngines, limits: &RunLimits| {
            engines.private.use_tablebases(&tablebases);
            let value = step(&mut engines.private, &limits.control);
            let complete = !limits.control.is_stopped();
            *job::lock(&slot) = complete.then_some(value);
            worker::RunResult { complete, nodes: 0 }
        };
        JobHandle::submit(&self.shared, spec, None, Box::new(work), result)
    }

    fn search_with_progress(
        &self,
        kind: JobKind,
        account: &str,
        mut request: Request,
        mut progress: impl FnMut(&Report) + Send + 'static,
    ) -> JobHandle<Report> {
        let full_strength = request.level == Level::MAX;
        let instant = request.level.number() <= HIGHEST_INSTANT_LEVEL;
        let spec = JobSpec { kind, account: account.into(), budget: request.budget, full_strength, instant };
        let position = request.game.position().clone();
        // The deepest result of the runs so far.
        let best: ResultSlot<Report> = ResultSlot::default();
        let slot = Arc::clone(&best);
        let mut shown = 0;
        let tablebases = self.tablebases.clone();
        let is_analysis = kind == JobKind::Analysis;
        let work = move |engines: &mut WorkerEngines, limits: &RunLimits| {
            engines.shared.use_tablebases(&tablebases);
            request.threads = limits.threads;
            request.budget = limits.budget;
            let rank = |report: &Report| lines::ranked(&request.game, &report.lines, &limits.control);
            let mut report = engines.shared.think(&request, &limits.control, |report| {
                if is_analysis && report.depth > shown {
                    shown = report.depth;
                    progress(&Report { lines: rank(report), ..report.clone() });
                }
            });
            if is_analysis {
                report.lines = rank(&report);
            }
            let (complete, nodes) = (!limits.control.is_stopped(), report.nodes);
            if full_strength {
                // After preemption, level 20 resumes from the transposition table, so the nodes spent count
                // against its limit. A lower level starts again with its full limit.
                request.nodes = request.nodes.map(|limit| limit.saturating_sub(nodes).max(1));
            }
            let mut best = job::lock(&slot);
            *best = best.take().filter(|earlier| earlier.depth > report.depth).or(Some(report));
            worker::RunResult { complete, nodes }
        };
        JobHandle::submit(&self.shared, spec, Some(position), Box::new(work), best)
    }
}

impl std::fmt::Debug for Pool {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Pool").finish_non_exhaustive()
    }
}
