//! The threads that think, within one budget of CPU and memory for everybody who holds a [`Pool`].
//!
//! The [schedule] says what runs when, and is told the time. The [dispatcher] carries that out on
//! [worker] threads, which it starts as they are needed. Every job that is not dropped comes to an
//! end; one that panics or will not stop costs only itself and its worker.

mod claim;
mod dispatcher;
mod job;
mod loan;
mod schedule;
mod share;
mod worker;

#[cfg(test)]
mod tests;

use std::path::Path;
use std::sync::Arc;

use self::claim::Claim;
pub use self::claim::Kind;
use self::dispatcher::Shared;
pub use self::dispatcher::{Size, Totals};
pub use self::job::Job;
use self::job::Slot;
use self::worker::{Engines, Grant};
use crate::engine::tablebase::{self, Tables};
use crate::engine::{Control, Engine, Level, Report, Request, lines};

/// The levels up to this one search at most a thousand nodes for a move.
const HIGHEST_INSTANT_LEVEL: u8 = 12;

/// A handle on the threads. They end when the last clone and the last job are dropped.
///
/// An `account` is any name for whoever the work is done for. What the pool has to say of a job is
/// logged in the span that was current when it was asked for.
#[derive(Clone)]
pub struct Pool {
    shared: Shared,
    endings: Tables,
}

impl Pool {
    /// Starts no thread and allocates no table yet.
    pub fn new(size: Size) -> Self {
        Self { shared: Shared::new(size), endings: Tables::default() }
    }

    /// The same pool, with the endgame tables of a state directory. One that is refused is logged.
    pub fn with_endings(self, state_dir: &Path) -> Self {
        let endings =
            Tables::in_folder(tablebase::folder_in(state_dir), |refusal| tracing::warn!("{refusal}"));
        Self { endings, ..self }
    }

    /// Searches under way finish with the table that they have.
    pub fn resize(&self, size: Size) {
        self.shared.lock().resize(size);
    }

    /// Has level 20's table allocated in the background now, rather than when level 20 first thinks.
    pub fn prepare(&self) {
        self.shared.lock().prepare();
    }

    pub fn totals(&self) -> Totals {
        self.shared.lock().totals()
    }

    /// Searches within the request's limits. The pool chooses the number of threads. The lines of an
    /// analysis come ranked, with their mates played out.
    pub fn search(&self, kind: Kind, account: &str, request: Request) -> Job<Report> {
        self.search_aloud(kind, account, request, |_| {})
    }

    /// Live analysis: calls `progress` on the searching thread after each iteration, never with a
    /// lesser depth than before.
    pub fn analyse(
        &self,
        account: &str,
        request: Request,
        progress: impl FnMut(&Report) + Send + 'static,
    ) -> Job<Report> {
        self.search_aloud(Kind::Analysis, account, request, progress)
    }

    /// One step of a review or a hint, which should be short: accounts take turns between steps.
    ///
    /// No game uses the engine or its table. If the thread is needed, the
    /// control is stopped, the result thrown away, and `step` later called again.
    pub fn run<T: Send + 'static>(
        &self,
        kind: Kind,
        account: &str,
        mut step: impl FnMut(&mut Engine, &Control) -> T + Send + 'static,
    ) -> Job<T> {
        let claim =
            Claim { kind, account: account.into(), budget: None, full_strength: false, instant: false };
        let result = Slot::default();
        let slot = Arc::clone(&result);
        let endings = self.endings.clone();
        let work = move |engines: &mut Engines, grant: &Grant| {
            engines.private.use_endings(&endings);
            let value = step(&mut engines.private, &grant.control);
            let complete = !grant.control.is_stopped();
            *job::lock(&slot) = complete.then_some(value);
            worker::Outcome { complete, nodes: 0 }
        };
        Job::submit(&self.shared, claim, None, Box::new(work), result)
    }

    fn search_aloud(
        &self,
        kind: Kind,
        account: &str,
        mut request: Request,
        mut progress: impl FnMut(&Report) + Send + 'static,
    ) -> Job<Report> {
        let full_strength = request.level == Level::MAX;
        let instant = request.level.number() <= HIGHEST_INSTANT_LEVEL;
        let claim = Claim { kind, account: account.into(), budget: request.budget, full_strength, instant };
        let position = request.game.position().clone();
        // The deepest result of the runs so far.
        let best: Slot<Report> = Slot::default();
        let slot = Arc::clone(&best);
        let mut shown = 0;
        let endings = self.endings.clone();
        let is_read = kind == Kind::Analysis;
        let work = move |engines: &mut Engines, grant: &Grant| {
            engines.shared.use_endings(&endings);
            (request.threads, request.budget) = (grant.threads, grant.budget);
            let rank = |report: &Report| lines::ranked(&request.game, &report.lines, &grant.control);
            let mut report = engines.shared.think(&request, &grant.control, |report| {
                if is_read && report.depth > shown {
                    shown = report.depth;
                    progress(&Report { lines: rank(report), ..report.clone() });
                }
            });
            if is_read {
                report.lines = rank(&report);
            }
            let (complete, nodes) = (!grant.control.is_stopped(), report.nodes);
            if full_strength {
                // The next run picks up from the table, whereas a lower level starts afresh.
                request.nodes = request.nodes.map(|limit| limit.saturating_sub(nodes).max(1));
            }
            let mut best = job::lock(&slot);
            *best = best.take().filter(|earlier| earlier.depth > report.depth).or(Some(report));
            worker::Outcome { complete, nodes }
        };
        Job::submit(&self.shared, claim, Some(position), Box::new(work), best)
    }
}

impl std::fmt::Debug for Pool {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Pool").finish_non_exhaustive()
    }
}
