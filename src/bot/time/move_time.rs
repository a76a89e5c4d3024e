//! How long the bot searches for a move, and how long it pauses before sending the move.

use std::time::Duration;

use super::lag::Lag;
use super::seconds;
use crate::bot::settings::Timing;
use crate::engine::{Budget, Clock};

/// The pause before a move of middling difficulty, if the clock allows.
const USUAL_PAUSE: Duration = seconds(3);
/// With less than this on the clock, the bot does not pause.
const TIME_TROUBLE: Duration = seconds(15);
/// Pauses are halved for this many plies, since people play their first moves from habit.
const OPENING_PLIES: usize = 8;

/// The time that the bot has left, by the game's kind of time control.
#[derive(Clone, Copy)]
pub enum TimeLeft {
    RealTime {
        clock: Duration,
        increment: Duration,
    },
    /// The rest of the days allowed for this move.
    Correspondence(Duration),
    /// What the server shows for a game without a time limit, if it shows anything.
    Unlimited(Option<Duration>),
}

/// Everything that decides how long the bot's next move may take.
pub struct MoveTime<'a> {
    pub left: TimeLeft,
    /// The number of plies played so far.
    pub ply: usize,
    pub lag: Lag,
    pub settings: &'a Timing,
}

impl MoveTime<'_> {
    /// The soft and hard time limits of the search.
    pub fn budget(&self) -> Budget {
        let settings = self.settings;
        let without_clock = Budget { soft: settings.correspondence / 2, hard: settings.correspondence };
        let budget = match self.left {
            TimeLeft::RealTime { clock, increment } => {
                // The usual lag is paid on every move, and a spike must be affordable on this one.
                let remaining = clock - self.lag.worst().min(clock / 2);
                let clock = Clock { remaining, increment, moves_to_go: None };
                Budget::for_move(clock, self.ply.max(2), self.lag.usual() + settings.overhead)
                    .at_most(settings.max_move)
            }
            TimeLeft::Correspondence(left) => without_clock.at_most(left / 4),
            // An unlimited game shows weeks. A server that shows less may be running a clock after all.
            TimeLeft::Unlimited(Some(left)) => without_clock.at_most(left / 20),
            TimeLeft::Unlimited(None) => without_clock,
        };
        if self.ply < 2 { budget.at_most(settings.first_move) } else { budget }
    }

    /// How long after the turn began the move should be sent, so that it looks thought about. The pause is never
    /// longer than the search's soft limit, so it does not risk the clock.
    ///
    /// `doubt`, from 0 to 1, is how hard the search found the choice. `seed` is the game's.
    pub fn pause(&self, is_recapture: bool, doubt: f32, seed: u64) -> Duration {
        let is_short_of_time = matches!(self.left, TimeLeft::RealTime { clock, .. } if clock < TIME_TROUBLE);
        if !self.settings.pace || is_short_of_time {
            return Duration::ZERO;
        }
        let doubt = if doubt.is_finite() { f64::from(doubt.clamp(0.0, 1.0)) } else { 0.0 };
        let effort = if is_recapture { 0.2 } else { 0.4 + 1.4 * doubt };
        let habit = if self.ply < OPENING_PLIES { 0.5 } else { 1.0 };
        let jitter = 0.75 + fastrand::Rng::with_seed(seed ^ self.ply as u64).f64() / 2.0;
        let affordable = self.budget().soft;
        USUAL_PAUSE.min(affordable / 2).mul_f64(effort * habit * jitter).min(affordable)
    }
}
