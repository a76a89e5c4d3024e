//! A game's two clocks.
//!
//! As on Lichess, the clocks do not run until both sides have moved. They record every move and so know the
//! ply, but the caller must say whose turn it is.

use std::time::Duration;

use super::sides::{ByColor, Timestamp};
use crate::wire::{Color, GameState, TimeControl};

const DAY: Duration = Duration::from_secs(86_400);

/// The minimum starting time in a game that has an increment but no initial time, such as 0+1.
const MIN_INITIAL_TIME: Duration = Duration::from_secs(3);

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Clocks {
    pub control: TimeControl,
    /// Each side's remaining time at the start of the current turn.
    pub remaining: ByColor<Duration>,
    pub turn_began: Timestamp,
    /// For each ply, the mover's remaining time after that move.
    pub time_after_ply: Vec<Duration>,
}

impl Clocks {
    pub fn new(control: TimeControl, now: Timestamp) -> Self {
        Self {
            control,
            remaining: ByColor::both(initial(control)),
            turn_began: now,
            time_after_ply: Vec::new(),
        }
    }

    pub fn is_real_time(&self) -> bool {
        matches!(self.control, TimeControl::Clock { .. })
    }

    pub fn increment(&self) -> Duration {
        match self.control {
            TimeControl::Clock { increment, .. } => increment,
            _ => Duration::ZERO,
        }
    }

    fn is_running(&self) -> bool {
        self.time_after_ply.len() >= 2 && self.control != TimeControl::Unlimited
    }

    /// The remaining time of `turn`, the side to move.
    pub fn left(&self, turn: Color, now: Timestamp) -> Duration {
        let used = if self.is_running() { now.saturating_sub(self.turn_began) } else { Duration::ZERO };
        self.remaining[turn].saturating_sub(used)
    }

    /// When the side to move runs out of time. `None` if the clocks are not running.
    pub fn flag_fall_time(&self, turn: Color) -> Option<Timestamp> {
        self.is_running().then(|| self.turn_began + self.remaining[turn])
    }

    /// Ends the turn of a side that has moved.
    pub fn press(&mut self, mover: Color, now: Timestamp) {
        if self.is_real_time() && self.is_running() {
            self.remaining[mover] = self.left(mover, now) + self.increment();
        }
        self.time_after_ply.push(self.remaining[mover]);
        self.turn_began = now;
    }

    /// Stops the clocks at the end of the game, charging the side to move for the unfinished turn.
    pub fn stop(&mut self, turn: Color, now: Timestamp) {
        self.remaining[turn] = self.left(turn, now);
        self.turn_began = now;
    }

    /// Restores the clocks to their state after `ply` plies, when `turn` was to move.
    pub fn rewind(&mut self, ply: usize, turn: Color, now: Timestamp) {
        self.time_after_ply.truncate(ply);
        let mut latest = self.time_after_ply.iter().rev().copied();
        for side in [!turn, turn] {
            self.remaining[side] = latest.next().unwrap_or(initial(self.control));
        }
        self.turn_began = now;
    }
}

fn initial(control: TimeControl) -> Duration {
    match control {
        TimeControl::Clock { limit: Duration::ZERO, increment } => increment.max(MIN_INITIAL_TIME),
        TimeControl::Clock { limit, .. } => limit,
        TimeControl::Correspondence { days_per_turn } => DAY * days_per_turn,
        TimeControl::Unlimited | TimeControl::Unknown => GameState::UNLIMITED,
    }
}
