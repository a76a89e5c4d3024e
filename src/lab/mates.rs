//! Finds short mates by brute force. This is slow, but exact and independent of the engine.

use crate::rules::{Move, Position};

/// A move with which the side to move forces mate in at most `moves`, which is at least 1.
pub fn forced_mate(position: &Position, moves: u32) -> Option<Move> {
    position.move_set().iter().find(|&mv| {
        let next = position.after(mv);
        let holds = |defence| forced_mate(&next.after(defence), moves - 1).is_none();
        next.is_checkmate() || (moves > 1 && next.outcome().is_none() && !next.move_set().iter().any(holds))
    })
}

/// The moves after which the opponent can force mate in at most `moves`.
pub fn blunders(position: &Position, moves: u32) -> Vec<Move> {
    position.move_set().iter().filter(|&mv| forced_mate(&position.after(mv), moves).is_some()).collect()
}
