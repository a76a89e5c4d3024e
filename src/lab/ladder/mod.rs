//! The ladder: measures each difficulty level's strength against the level below, and its behaviour.
//!
//! [`LadderResults`] can be saved after any pair of games. A pair depends only on the seed and its number, so a
//! resumed run plays the same games as an uninterrupted one.

mod chart;
mod habits;
mod report;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::fmt;
use std::time::Duration;

pub use habits::{BehaviourCounts, observe};
use serde::{Deserialize, Serialize};

use super::matches::{Contestant, Match, MatchScore, MoveLimits};
use crate::engine::Level;
use crate::rules::{Position, Rules};

/// The settings that must be equal for the results of two ladder runs to be combined.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct LadderSettings {
    pub seed: u64,
    /// Level 20's time for a move.
    pub move_time_ms: u32,
    /// Level 20's time for a move on the `long` rung.
    pub long_move_time_ms: u32,
    /// Whether the games are ordinary chess, as after an opponent has refused the trap rule.
    #[serde(default)]
    pub orthodox: bool,
}

/// A player on the ladder: a level, or level 20 with more time.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Rung {
    Level(Level),
    /// Level 20 with more time.
    Long,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct LadderResults {
    pub conditions: LadderSettings,
    /// The score of each rung against the rung below, keyed by the rung's name.
    steps: BTreeMap<String, MatchScore>,
    /// The results of the behaviour tests, keyed by level number.
    habits: BTreeMap<u8, BehaviourCounts>,
}

impl Rung {
    /// Every rung, weakest first.
    pub fn all() -> impl Iterator<Item = Self> {
        Level::all().map(Self::Level).chain([Self::Long])
    }

    fn below(self) -> Option<Self> {
        Self::all().take_while(|&rung| rung != self).last()
    }
}

impl fmt::Display for Rung {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Level(level) => level.fmt(f),
            Self::Long => f.write_str("long"),
        }
    }
}

impl LadderSettings {
    /// The match between a rung and the one below it, which for level 1 is a random mover.
    pub fn step(&self, rung: Rung) -> Match {
        let below = rung.below().map_or_else(Contestant::random, |below| self.contestant(below));
        let seed = self
            .seed
            .wrapping_mul(32)
            .wrapping_add(Rung::all().take_while(|&other| other != rung).count() as u64);
        let start = Position::start(if self.orthodox { Rules::Orthodox } else { Rules::Final });
        Match { start, ..Match::new([self.contestant(rung), below], seed) }
    }

    /// The player on a rung. Below level 20 it has no time limit, and so plays the same on every machine.
    pub fn contestant(&self, rung: Rung) -> Contestant {
        let timed = |ms: u32| MoveLimits::move_time(Duration::from_millis(ms.into()));
        let (level, limits) = match rung {
            Rung::Long => (Level::MAX, timed(self.long_move_time_ms)),
            Rung::Level(Level::MAX) => (Level::MAX, timed(self.move_time_ms)),
            Rung::Level(level) => (level, MoveLimits::default()),
        };
        Contestant::bot(level, limits, false)
    }
}

impl LadderResults {
    pub fn new(conditions: LadderSettings) -> Self {
        Self { conditions, steps: BTreeMap::new(), habits: BTreeMap::new() }
    }

    /// The score so far of a rung against the rung below.
    pub fn step(&mut self, rung: Rung) -> &mut MatchScore {
        self.steps.entry(rung.to_string()).or_default()
    }

    /// A level's results so far in the behaviour tests.
    pub fn habits(&mut self, level: Level) -> &mut BehaviourCounts {
        self.habits.entry(level.number()).or_default()
    }

    pub fn forget(&mut self, rung: Rung) {
        self.steps.remove(&rung.to_string());
        if let Rung::Level(level) = rung {
            self.habits.remove(&level.number());
        }
    }
}
