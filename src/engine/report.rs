//! The result of a search.

use std::time::Duration;

use super::Score;
use crate::rules::Move;

/// A principal variation with its score.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Line {
    /// The score, for the side to move.
    pub score: Score,
    /// The first move, then the expected play after it.
    pub moves: Vec<Move>,
}

/// The state of a search after an iteration, or at its end.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Report {
    /// The lines asked for, the chosen one first. Empty only if there is no legal move.
    pub lines: Vec<Line>,
    /// The depth of the last completed iteration.
    pub depth: u32,
    /// The deepest ply reached.
    pub selective_depth: u32,
    /// Positions visited by all threads.
    pub nodes: u64,
    /// The time that the search has taken.
    pub elapsed: Duration,
    /// How hard the choice was, from 0 (forced or obvious) to 1 (several moves competed).
    pub doubt: f32,
}

impl Report {
    /// A report that names a move and nothing else.
    #[cfg(test)]
    pub(crate) fn of_move(mv: Move, score: Score) -> Self {
        Self { lines: vec![Line { score, moves: vec![mv] }], ..Self::default() }
    }

    /// The move to play.
    pub fn best_move(&self) -> Option<Move> {
        self.lines.first()?.moves.first().copied()
    }

    /// The opponent's expected reply.
    pub(crate) fn ponder_move(&self) -> Option<Move> {
        self.lines.first()?.moves.get(1).copied()
    }

    /// The score of the move to play.
    pub fn score(&self) -> Option<Score> {
        self.lines.first().map(|line| line.score)
    }
}
