//! Adaptive difficulty: picks a level for an opponent from their results and the quality of their moves.
//!
//! A result says only who was better. Move quality says by how much, so it finds roughly the right level in a
//! game or two. After a few games only the results are used, since people make different mistakes than the
//! levels do.

use serde::{Deserialize, Serialize};

use super::Score;
use crate::engine::{self, Level};
use crate::wire::Color;

/// The level of a first game: most strangers are meeting the rule for the first time.
const FIRST_LEVEL: u8 = 3;
/// One game raises the level by at most this much, plus one for each judged move, so that a lucky or prepared
/// win is not punished.
const LARGEST_RISE: u8 = 4;
/// Each game counts this fraction as much as the next one. People learn, so old results matter less.
const FADE: f64 = 0.95;
/// White's first-move advantage at the top level, in Elo. See [`first_move_edge`].
const FULL_EDGE: f64 = 70.0;
/// The opponent's moves are judged in this many of their first games. Those judgements are used until the
/// opponent has played twice as many games.
pub const JUDGED_GAMES: usize = 5;
/// The plies that are judged. The first opening moves are a matter of taste.
pub const JUDGED_PLIES: std::ops::Range<usize> = 4..100;
/// The level and node limit of the search for the best move. The search of the played move gets half the nodes.
pub const JUDGE: (Level, u64) = (Level::new(19).unwrap(), 2_400);
/// If the opponent followed more hints than this, their win or draw does not count toward their level.
pub const MOST_HINTS: usize = 2;
/// Moves are not judged when the score is this many centipawns or more from zero, since any move will do.
const DECIDED: i32 = 2_000;
/// The most centipawns that one move can be said to lose.
const WORST_LOSS: i32 = 1_000;
/// The mean [`error`] per move of each level, times ten, smoothed from games like those of `.ci/long adaptive`.
/// The judging search cannot tell the top five levels apart.
const USUAL_ERROR: [u8; 20] =
    [172, 164, 154, 138, 122, 111, 101, 95, 88, 78, 68, 56, 46, 39, 30, 22, 21, 20, 20, 20];

/// The result of one game at an adaptive level, from the bot's side.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct AdaptiveResult {
    pub level: u8,
    pub score: Score,
    #[serde(default)]
    pub quality: MoveQuality,
    /// The bot's colour. If it is unknown, neither side is assumed to have had the first-move advantage.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub color: Option<Color>,
}

/// How well the opponent moved in one game.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct MoveQuality {
    pub moves: u8,
    /// The sum of the [`error`]s of the judged moves.
    pub errors: u16,
}

impl MoveQuality {
    pub fn add(&mut self, error: u16) {
        self.moves = self.moves.saturating_add(1);
        self.errors = self.errors.saturating_add(error);
    }

    /// The relative likelihood that a player of level `strength` would make these errors. It uses Student's t
    /// distribution, whose heavy tails allow for unusually good and bad days.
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

/// Whether a position with this score is still undecided, so that a move in it can be judged.
pub fn is_open(best: engine::Score) -> bool {
    best.centipawns().abs() < DECIDED
}

/// A move's error: the square root of the centipawns that it lost, so that one blunder does not outweigh a game.
pub fn error(best: engine::Score, played: engine::Score) -> u16 {
    (best.centipawns() - played.centipawns()).clamp(0, WORST_LOSS).isqrt() as u16
}

/// The level most likely to give an even game: the median of the posterior over the opponent's strength, from a
/// uniform prior and the levels' measured Elo. Beating the bot never lowers the level, and losing never raises
/// it.
pub fn next_level(games: &[AdaptiveResult]) -> Level {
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

/// The relative likelihood that an opponent of level `strength` would have played these games.
fn likelihood(games: &[AdaptiveResult], strength: Level) -> f64 {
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

/// The score, from 0 to 1, that the levels' Elo predicts for `level`, playing `color`, against `other`.
pub fn expected_score(level: Level, color: Option<Color>, other: Level) -> f64 {
    let edge = match color {
        Some(Color::White) => first_move_edge(level),
        Some(Color::Black) => -first_move_edge(level),
        None => 0.0,
    };
    1.0 / (1.0 + 10f64.powf((f64::from(other.elo() - level.elo()) - edge) / 400.0))
}

/// White's first-move advantage at this level, in Elo. Weak players soon squander it. Scaling by the square of
/// the level fits the games in `docs/measurements.md`.
fn first_move_edge(level: Level) -> f64 {
    FULL_EDGE * (f64::from(level.number()) / f64::from(Level::MAX.number())).powi(2)
}

/// The level with this number, clamped to the lowest and highest level.
pub fn nearest_level(number: u8) -> Level {
    Level::new(number).unwrap_or(if number == 0 { Level::MIN } else { Level::MAX })
}
