//! What the bot remembers of an opponent, and the level that `adaptive` derives from it.

use serde::{Deserialize, Serialize};

use super::{Record, Refusal, Score};
use crate::engine::Level;

/// The level of a first game: most strangers are meeting the rule for the first time.
const FIRST_LEVEL: u8 = 3;
/// The most that one game may raise the level, so that a lucky win is not punished.
const LARGEST_RISE: u8 = 4;
/// The weight of a game against the one after it. People learn, so old results fade.
const FADE: f64 = 0.95;
const GAMES_KEPT: usize = 30;
/// A refusal holds for this many more games, and for no longer than this many milliseconds.
const REFUSAL_GAMES: u32 = 3;
const REFUSAL_LIFETIME: u64 = 30 * 24 * 3600 * 1000;

/// Fields are only ever added, with a default, so it can be stored as JSON.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Memory {
    /// They have accepted a takeback of ours, used a command, or kept the rule for twenty moves.
    pub knows_rule: bool,
    /// They chose to give up the rule, and have not shown since that they want it.
    pub refused: bool,
    /// When the game began in which they did, in milliseconds since 1970. A refusal that has no date
    /// may not have been their choice, and [needs mending](Memory::needs_mending).
    pub refused_at: Option<u64>,
    pub games_since_refusal: u32,
    /// What they last chose with `!coach`.
    pub coach: Option<bool>,
    /// Their latest Trap Chess results at levels that `adaptive` chose, oldest first.
    pub results: Vec<Played>,
}

/// One result, from the bot's side.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Played {
    pub level: u8,
    pub score: Score,
}

impl Memory {
    /// They have refused the rule in the game that began at `created_at`.
    pub(super) fn refuse(&mut self, created_at: u64) {
        (self.refused, self.refused_at, self.games_since_refusal) = (true, Some(created_at), 0);
    }

    pub(super) fn forgive(&mut self) {
        (self.refused, self.refused_at, self.games_since_refusal) = (false, None, 0);
    }

    /// Another game has begun, and a refusal fades.
    pub(super) fn start_game(&mut self, created_at: u64) {
        self.games_since_refusal = self.games_since_refusal.saturating_add(self.refused.into());
        let is_old = self.refused_at.is_some_and(|then| created_at.saturating_sub(then) > REFUSAL_LIFETIME);
        if is_old || self.games_since_refusal > REFUSAL_GAMES {
            self.forgive();
        }
    }

    pub fn needs_mending(&self) -> bool {
        self.refused && self.refused_at.is_none()
    }

    /// Dates a refusal, or forgets it if this opponent's `games` show that it was not deliberate. If they
    /// show no cause it stays, and fades.
    pub fn mend(&mut self, games: &[Record]) {
        let causes = games.iter().filter_map(|game| Some((game.created_at, game.notes.refusal?)));
        // Not asking follows from a refusal, and never made one.
        match causes.filter(|&(_, cause)| cause != Refusal::NotAsked).max_by_key(|&(began, _)| began) {
            Some((began, cause)) if cause.is_deliberate() => self.refuse(began),
            Some(_) => self.forgive(),
            None => {}
        }
    }

    pub(super) fn add_result(&mut self, level: Level, score: Score) {
        self.results.drain(..self.results.len().saturating_sub(GAMES_KEPT - 1));
        self.results.push(Played { level: level.number(), score });
    }

    /// The level most likely to give an even game: the median of what the results allow, by the
    /// measured ladder and with every level equally likely beforehand.
    pub(super) fn level(&self) -> Level {
        let Some(last) = self.results.last() else { return nearest_level(FIRST_LEVEL) };
        let weights: Vec<(Level, f64)> = Level::all().map(|level| (level, self.likelihood(level))).collect();
        let mut half = weights.iter().map(|(_, weight)| weight).sum::<f64>() / 2.0;
        let median = weights.iter().find(|(_, weight)| {
            half -= weight;
            half <= 0.0
        });
        let ceiling = nearest_level(last.level.saturating_add(LARGEST_RISE));
        median.map_or(ceiling, |&(level, _)| level.min(ceiling))
    }

    /// How well an opponent as strong as `strength` would explain the results.
    fn likelihood(&self, strength: Level) -> f64 {
        self.results.iter().fold(1.0, |earlier: f64, played| {
            let expected = expected_score(nearest_level(played.level), strength);
            let chance = match played.score {
                Score::Win => expected,
                Score::Draw => (expected * (1.0 - expected)).sqrt(),
                Score::Loss => 1.0 - expected,
            };
            // Anybody can blunder or walk away, so no single result rules a strength out.
            earlier.powf(FADE) * (chance + 0.01)
        })
    }
}

/// The score that the ladder predicts for `level` against `other`.
pub(super) fn expected_score(level: Level, other: Level) -> f64 {
    1.0 / (1.0 + 10f64.powf(f64::from(other.elo() - level.elo()) / 400.0))
}

/// The level with this number, or the end of the ladder that it lies beyond.
pub(super) fn nearest_level(number: u8) -> Level {
    Level::new(number).unwrap_or(if number == 0 { Level::MIN } else { Level::MAX })
}
