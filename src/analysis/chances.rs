//! Converts scores to winning chances.

use crate::engine::Score;

/// The scale of the logistic curve, in centipawns: at this score the odds are e to 1. The test
/// `fit_the_winning_chances` measures it.
const SCALE: f64 = 190.0;

/// The expected result, from 0 to 100, of the side that has this score.
pub fn chance(score: Score) -> f64 {
    match score {
        Score::Mate(moves) if moves > 0 => 100.0,
        Score::Mate(_) => 0.0,
        Score::Centipawns(value) => 100.0 / (1.0 + (-f64::from(value) / SCALE).exp()),
    }
}

/// Converts a score for the side to move into the score, one ply earlier, of the side that has just moved.
pub(super) fn one_ply_earlier(score: Score) -> Score {
    match score {
        Score::Mate(moves) if moves <= 0 => Score::Mate(1 - moves),
        other => -other,
    }
}
