//! Stopping a search, or changing its time limits, from another thread.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use super::Budget;

const NEVER: u64 = u64::MAX;

/// A handle that stops or time-limits one search. Clones control the same search, so make a new handle for each
/// search.
#[derive(Debug, Clone)]
pub struct Control(Arc<ControlState>);

/// The state that the clones of a `Control` share. Times are in microseconds since `created`.
#[derive(Debug)]
struct ControlState {
    created: Instant,
    stopped: AtomicBool,
    /// When the first budget was set. The soft limit is scaled relative to this time.
    started: AtomicU64,
    soft: AtomicU64,
    hard: AtomicU64,
}

impl Control {
    /// A control with no time limit and no stop request.
    pub fn new() -> Self {
        Self(Arc::new(ControlState {
            created: Instant::now(),
            stopped: AtomicBool::new(false),
            started: AtomicU64::new(NEVER),
            soft: AtomicU64::new(NEVER),
            hard: AtomicU64::new(NEVER),
        }))
    }

    /// Ends the search within about a millisecond. It still reports its best move so far.
    pub fn stop(&self) {
        self.0.stopped.store(true, Relaxed);
    }

    /// Whether [`Control::stop`] was called.
    pub(crate) fn is_stopped(&self) -> bool {
        self.0.stopped.load(Relaxed)
    }

    /// Gives the search `budget`, counted from now, as on a ponder hit. A deadline can only move earlier.
    pub fn set_budget(&self, budget: Budget) {
        let now = self.now();
        self.0.started.fetch_min(now, Relaxed);
        self.0.soft.fetch_min(now.saturating_add(micros(budget.soft)), Relaxed);
        self.0.hard.fetch_min(now.saturating_add(micros(budget.hard)), Relaxed);
    }

    pub(super) fn has_budget(&self) -> bool {
        self.0.hard.load(Relaxed) != NEVER
    }

    pub(super) fn must_stop(&self) -> bool {
        self.is_stopped() || (self.has_budget() && self.now() >= self.0.hard.load(Relaxed))
    }

    /// Whether the soft limit, multiplied by `time_scale`, has passed.
    pub(super) fn is_past_soft(&self, time_scale: f64) -> bool {
        let (started, soft) = (self.0.started.load(Relaxed), self.0.soft.load(Relaxed));
        soft != NEVER
            && self.now().saturating_sub(started) as f64 >= soft.saturating_sub(started) as f64 * time_scale
    }

    fn now(&self) -> u64 {
        micros(self.0.created.elapsed())
    }
}

impl Default for Control {
    fn default() -> Self {
        Self::new()
    }
}

fn micros(time: Duration) -> u64 {
    time.as_micros().try_into().unwrap_or(NEVER)
}
