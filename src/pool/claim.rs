//! What a job asks of the pool.

use std::sync::Arc;
use std::time::{Duration, Instant};

use crate::engine::Budget;

/// A later deadline is brought forward to this, which any clock can count to.
const FURTHEST: Duration = Duration::from_secs(365 * 24 * 3600);

/// What the work is for, most urgent first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A move in a game, which is answered `within` this time however busy the pool is.
    Move { within: Duration },
    /// A short search that a player is waiting for.
    Hint,
    /// A search that somebody is watching.
    Analysis,
    /// A step in the review of a game.
    Review,
    /// Fills the table on the opponent's time.
    Ponder,
}

#[derive(Clone, Debug)]
pub struct Claim {
    pub kind: Kind,
    pub account: Arc<str>,
    pub budget: Option<Budget>,
    /// Level 20 takes what time it is given, can use helper threads, and resumes from the table.
    /// A move at a lower level is over in milliseconds.
    pub full_strength: bool,
    /// A move at a level that needs about a millisecond, where the levels just below 20 need tens of them.
    pub instant: bool,
}

impl Claim {
    /// When the answer must be in, for a move.
    pub fn due(&self, asked: Instant) -> Option<Instant> {
        match self.kind {
            Kind::Move { within } => Some(asked + within.min(FURTHEST)),
            _ => None,
        }
    }

    pub fn is_long_move(&self) -> bool {
        self.full_strength && matches!(self.kind, Kind::Move { .. })
    }

    /// Whether the two wait in the same line, in which accounts take turns.
    pub fn queues_with(&self, other: &Self) -> bool {
        match (self.kind, other.kind) {
            (Kind::Move { .. }, Kind::Move { .. }) => {
                (self.full_strength, self.instant) == (other.full_strength, other.instant)
            }
            (kind, other) => kind == other,
        }
    }
}
