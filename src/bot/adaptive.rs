//! The level that `adaptive` picks for an opponent, from their results and how well they moved.
//!
//! A result says only who was better. The moves say by how much, so they find the right part of the ladder
//! in a game or two. After a few games the results alone are trusted, since people err otherwise than levels do.

use serde::{Deserialize, Serialize};

use super::Score;
use crate::engine::{self, Level};
use crate::wire::Color;

/// The level of a first game: most strangers are meeting the rule for the first time.
const FIRST_LEVEL: u8 = 3;
/// One game raises the level by at most this, and one more for each move judged, so that a lucky or
/// prepared win is not punished.
const LARGEST_RISE: u8 = 4;
/// The weight of a game against the one after it. People learn, so old results fade.
const FADE: f64 = 0.95;
/// What White is worth to the full engine, in Elo. See [`first_move_edge`].
const FULL_EDGE: f64 = 70.0;
/// Moves are judged in an opponent's first so many games, and count until they have played twice as many.
pub const JUDGED_GAMES: usize = 5;
/// The plies that are judged. The first are a matter of taste.
pub const JUDGED_PLIES: std::ops::Range<usize> = 4..100;
/// The level and the nodes of the search for the best move. That of the move played gets half.
pub const JUDGE: (Level, u64) = (Level::new(19).unwrap(), 2_400);
/// With more moves than this taken from hints, a win or a draw is not the opponent's own.
pub const MOST_HINTS: usize = 2;
/// With a score beyond this any move will do, and no move loses more than `WORST_LOSS`.
const DECIDED: i32 = 2_000;
const WORST_LOSS: i32 = 1_000;
/// Each level's mean error, in tenths, smoothed from games like those of `.ci/long adaptive`. The judge
/// cannot tell the top five apart.
const USUAL_ERROR: [u8; 20] =
    [172, 164, 154, 138, 122, 111, 101, 95, 88, 78, 68, 56, 46, 39, 30, 22, 21, 20, 20, 20];

/// One result, from the bot's side.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Played {
    pub level: u8,
    pub score: Score,
    #[serde(default)]
    pub quality: Quality,
    /// The bot's colour. A result without one is weighed as if neither side had an edge.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub color: Option<Color>,
}

/// How well the opponent moved in one game.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Quality {
    pub moves: u8,
    /// The sum of their errors.
    pub errors: u16,
}

impl Quality {
    pub fn add(&mut self, error: u16) {
        (self.moves, self.errors) = (self.moves.saturating_add(1), self.errors.saturating_add(error));
    }

    /// How well a player as strong as `strength` would explain it: a Student's t, since anybody has odd days.
    fn likelihood(self, strength: Level) -> f64 {
        if self.moves == 0 {
            return 1.0;
        }
        let usual = f64::from(USUAL_ERROR[usize::from(strength.number()) - 1]) / 10.0;
        let variance = (3.0 + 0.6 * usual).powi(2) / f64::from(self.moves) + (0.6 + 0.07 * usual).powi(2);
        let miss = f64::from(self.errors) / f64::from(self.moves) - usual;
        (1.0 + miss * miss / variance / 8.0).powf(-4.5) / variance.sqrt()
    }
}

/// Whether a move can be judged in a position with this score.
pub fn is_open(best: engine::Score) -> bool {
    best.centipawns().abs() < DECIDED
}

/// A move's error: the root of the centipawns that it lost, so that one blunder does not outweigh a game.
pub fn error(best: engine::Score, played: engine::Score) -> u16 {
    (best.centipawns() - played.centipawns()).clamp(0, WORST_LOSS).isqrt() as u16
}

/// The level most likely to give an even game: the median of what the games allow, by the measured
/// ladder and with every level equally likely beforehand. Beating the bot never lowers it, nor losing raises it.
pub fn next_level(games: &[Played]) -> Level {
    let Some(last) = games.last() else { return nearest_level(FIRST_LEVEL) };
    let weights: Vec<(Level, f64)> = Level::all().map(|level| (level, likelihood(games, level))).collect();
    let mut half = weights.iter().map(|(_, weight)| weight).sum::<f64>() / 2.0;
    let median = weights.iter().find(|(_, weight)| {
        half -= weight;
        half <= 0.0
    });
    let highest = last.level.saturating_add(LARGEST_RISE).saturating_add(last.quality.moves);
    let (low, high) = match last.score {
        Score::Win => (0, last.level),
        Score::Draw => (0, highest),
        Score::Loss => (last.level, highest),
    };
    nearest_level(median.map_or(last.level, |(level, _)| level.number()).clamp(low, high))
}

/// How well an opponent as strong as `strength` would explain the games.
fn likelihood(games: &[Played], strength: Level) -> f64 {
    games.iter().fold(1.0, |earlier: f64, played| {
        let expected = expected_score(nearest_level(played.level), played.color, strength);
        let chance = match played.score {
            Score::Win => expected,
            Score::Draw => (expected * (1.0 - expected)).sqrt(),
            Score::Loss => 1.0 - expected,
        };
        let moves = if games.len() < 2 * JUDGED_GAMES { played.quality.likelihood(strength) } else { 1.0 };
        // Anybody can blunder or walk away, so no single result rules a strength out.
        earlier.powf(FADE) * (chance + 0.01) * moves
    })
}

/// The score that the ladder predicts for `level`, playing `color`, against `other`.
pub fn expected_score(level: Level, color: Option<Color>, other: Level) -> f64 {
    let edge = match color {
        Some(Color::White) => first_move_edge(level),
        Some(Color::Black) => -first_move_edge(level),
        None => 0.0,
    };
    1.0 / (1.0 + 10f64.powf((f64::from(other.elo() - level.elo()) - edge) / 400.0))
}

/// What White is worth at this level, in Elo. Weak players soon squander it, and the square of the level
/// fits the games in `docs/difficulty.md`.
fn first_move_edge(level: Level) -> f64 {
    FULL_EDGE * (f64::from(level.number()) / f64::from(Level::MAX.number())).powi(2)
}

/// The level with this number, or the end of the ladder that it lies beyond.
pub fn nearest_level(number: u8) -> Level {
    Level::new(number).unwrap_or(if number == 0 { Level::MIN } else { Level::MAX })
}
