//! What the players agree on, and how long a game on those terms waits for them.

use std::time::Duration;

use crate::rules::Position;
use crate::wire::{self, TimeControl, Variant};

const DAY: u64 = 86_400;

/// In a game without a clock, the side to move loses after this time.
pub const MOVE_WITHIN: Duration = Duration::from_secs(21 * DAY);

/// A game in which a side has not moved at all is aborted after this time.
pub fn first_move_within(real_time: bool) -> Duration {
    Duration::from_secs(if real_time { DAY } else { 3 * DAY })
}

/// How long a guest may be away from a game. Unless the operator says otherwise, a game without a
/// real-time clock waits for them as for anybody.
pub fn absence_limit(real_time: bool, guest_absence: Option<Duration>) -> Option<Duration> {
    guest_absence.or(real_time.then_some(Duration::from_secs(600)))
}

#[derive(Debug, Clone)]
pub struct Terms {
    /// Carries the rule set.
    pub start: Position,
    pub time_control: TimeControl,
    /// What was asked for. [`Match::is_rated`](super::Match::is_rated) says whether a game counts.
    pub rated: bool,
    /// The level that the challenger asks of a bot, and in a game the level in force.
    pub level: Option<u8>,
}

impl Terms {
    /// The starting position, unless it is the usual one.
    pub fn initial_fen(&self) -> Option<String> {
        (!self.start.is_start()).then(|| self.start.fen())
    }

    pub fn variant(&self) -> Variant {
        if self.start.is_start() { Variant::Standard } else { Variant::FromPosition }
    }

    pub fn clock(&self) -> Option<wire::Clock> {
        match self.time_control {
            TimeControl::Clock { limit, increment } => Some(wire::Clock { initial: limit, increment }),
            _ => None,
        }
    }

    pub fn days_per_turn(&self) -> Option<u32> {
        match self.time_control {
            TimeControl::Correspondence { days_per_turn } => Some(days_per_turn),
            _ => None,
        }
    }
}
