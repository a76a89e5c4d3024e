//! The result of asking a player for a move: the move, or a reason to forfeit.

use crate::engine::Score;
use crate::rules::Move;

/// A player's move, with the score and node count that it reported.
#[derive(Debug, Clone, Copy)]
pub struct ChosenMove {
    pub mv: Move,
    pub score: Option<Score>,
    pub nodes: u64,
}

/// Why a player forfeits a game.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum ForfeitReason {
    #[error("ran out of time")]
    Flagged,
    #[error("stopped answering")]
    Hung,
    #[error("exited")]
    Exited,
    #[error("played an illegal move: {0}")]
    Illegal(String),
}
