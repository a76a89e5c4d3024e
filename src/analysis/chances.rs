//! Winning chances: what a score is worth in this game.

use crate::engine::{Score, eval};

/// The score at which the odds are e to one. The test `fit_the_winning_chances` measures it.
const SCALE: f64 = 220.0;

/// The nodes of a search whose scores are taken as they are.
const PLAIN_NODES: u64 = 8_000;
/// A longer search scores the same lead higher, by about one part in this many for each doubling of its nodes.
const INFLATION: i32 = 22;

/// A score from a search of `nodes`, on the scale of a plain one, so that looks of different depths can be compared.
pub(super) fn deflated(score: Score, nodes: u64) -> Score {
    match (score, (nodes / PLAIN_NODES).checked_ilog2()) {
        (Score::Centipawns(value), Some(doublings)) if value.abs() <= eval::LIMIT => {
            Score::Centipawns(value * INFLATION / (INFLATION + doublings as i32))
        }
        _ => score,
    }
}

/// The expected result, from 0 to 100, of the side that has this score.
pub fn chance(score: Score) -> f64 {
    match score {
        Score::Mate(moves) if moves > 0 => 100.0,
        Score::Mate(_) => 0.0,
        Score::Centipawns(value) => 100.0 / (1.0 + (-f64::from(value) / SCALE).exp()),
    }
}

/// What a position's score is worth to the side that has just moved there.
pub(super) fn one_ply_earlier(score: Score) -> Score {
    match score {
        Score::Mate(moves) if moves <= 0 => Score::Mate(1 - moves),
        other => -other,
    }
}
