//! The terms of a game, and the time limits that apply when no clock is running.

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

/// How long a guest may be disconnected from a game. Unless the operator has set `guest_absence`, there is a
/// limit only in real-time games.
pub fn absence_limit(real_time: bool, guest_absence: Option<Duration>) -> Option<Duration> {
    guest_absence.or(real_time.then_some(Duration::from_secs(600)))
}

#[derive(Debug, Clone)]
pub struct GameTerms {
    /// The starting position, which also holds the rule set.
    pub start: Position,
    pub time_control: TimeControl,
    /// Whether a rated game was requested. [`HostedGame::is_rated`](super::HostedGame::is_rated) says whether
    /// the game really counts.
    pub rated: bool,
    /// In a challenge, the level requested of a bot. In a game, the bot's current level.
    pub level: Option<u8>,
}

impl GameTerms {
    /// The FEN of the starting position, or `None` for the standard start.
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
