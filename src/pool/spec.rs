//! Describes a job to the scheduler.

use std::sync::Arc;
use std::time::{Duration, Instant};

use crate::engine::Budget;

/// Deadlines are capped at this, so that adding one to an `Instant` cannot overflow.
const MAX_DEADLINE: Duration = Duration::from_secs(365 * 24 * 3600);

/// What a job is for, in order of decreasing priority.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum JobKind {
    /// A move in a game, which is answered `within` this time however busy the pool is.
    Move { within: Duration },
    /// A short search that a player is waiting for.
    Hint,
    /// Live analysis, whose lines a user is watching.
    Analysis,
    /// A step in the review of a game.
    Review,
    /// Fills the transposition table on the opponent's time.
    Ponder,
}

/// What the scheduler needs to know about a job.
#[derive(Clone, Debug)]
pub struct JobSpec {
    pub kind: JobKind,
    pub account: Arc<str>,
    pub budget: Option<Budget>,
    /// A search at level 20. It uses all the time that it is given, can use helper threads, and resumes from
    /// the transposition table after being preempted. A move at a lower level takes only milliseconds.
    pub full_strength: bool,
    /// A search at a low level, which needs about 1 ms. The levels just below 20 need tens of milliseconds.
    pub instant: bool,
}

impl JobSpec {
    /// The deadline of a move that was submitted at `submitted`. `None` for other jobs.
    pub fn due(&self, submitted: Instant) -> Option<Instant> {
        match self.kind {
            JobKind::Move { within } => Some(submitted + within.min(MAX_DEADLINE)),
            _ => None,
        }
    }

    pub fn is_long_move(&self) -> bool {
        self.full_strength && matches!(self.kind, JobKind::Move { .. })
    }

    /// Whether both jobs wait in the same queue. Within a queue, accounts take turns.
    pub fn shares_queue_with(&self, other: &Self) -> bool {
        match (self.kind, other.kind) {
            (JobKind::Move { .. }, JobKind::Move { .. }) => {
                (self.full_strength, self.instant) == (other.full_strength, other.instant)
            }
            (kind, other) => kind == other,
        }
    }
}
