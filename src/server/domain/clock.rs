//! A game's two clocks.
//!
//! As on Lichess, they stand still until both sides have moved. The clock is told of every move, so it
//! knows the ply, but the game says whose turn it is.

use std::time::Duration;

use super::sides::{Moment, Sides};
use crate::wire::{Color, GameState, TimeControl};

const DAY: Duration = Duration::from_secs(86_400);

/// What a game with an increment and no initial time starts with, at least.
const LEAST_INITIAL: Duration = Duration::from_secs(3);

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Clocks {
    pub control: TimeControl,
    /// What each side had when this turn began.
    pub banked: Sides<Duration>,
    pub turn_began: Moment,
    /// For each ply, what its mover had left after it.
    pub readings: Vec<Duration>,
}

impl Clocks {
    pub fn new(control: TimeControl, now: Moment) -> Self {
        Self { control, banked: Sides::both(initial(control)), turn_began: now, readings: Vec::new() }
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
        self.readings.len() >= 2 && self.control != TimeControl::Unlimited
    }

    /// What the side to move has left.
    pub fn left(&self, turn: Color, now: Moment) -> Duration {
        let used = if self.is_running() { now.saturating_sub(self.turn_began) } else { Duration::ZERO };
        self.banked[turn].saturating_sub(used)
    }

    /// When the flag of the side to move falls.
    pub fn flag_falls(&self, turn: Color) -> Option<Moment> {
        self.is_running().then(|| self.turn_began + self.banked[turn])
    }

    /// Ends the turn of a side that has moved.
    pub fn press(&mut self, mover: Color, now: Moment) {
        if self.is_real_time() && self.is_running() {
            self.banked[mover] = self.left(mover, now) + self.increment();
        }
        self.readings.push(self.banked[mover]);
        self.turn_began = now;
    }

    /// Charges the side to move for the turn in which the game ends.
    pub fn stop(&mut self, turn: Color, now: Moment) {
        self.banked[turn] = self.left(turn, now);
        self.turn_began = now;
    }

    /// Goes back to how the clocks stood after `ply` plies, when `turn` was to move.
    pub fn rewind(&mut self, ply: usize, turn: Color, now: Moment) {
        self.readings.truncate(ply);
        let mut latest = self.readings.iter().rev().copied();
        for side in [!turn, turn] {
            self.banked[side] = latest.next().unwrap_or(initial(self.control));
        }
        self.turn_began = now;
    }
}

fn initial(control: TimeControl) -> Duration {
    match control {
        TimeControl::Clock { limit: Duration::ZERO, increment } => increment.max(LEAST_INITIAL),
        TimeControl::Clock { limit, .. } => limit,
        TimeControl::Correspondence { days_per_turn } => DAY * days_per_turn,
        TimeControl::Unlimited | TimeControl::Unknown => GameState::UNLIMITED,
    }
}
