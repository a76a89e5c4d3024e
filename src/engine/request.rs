//! The input of a search: the game, the level and the limits.

use super::{Budget, Level};
use crate::rules::{Game, Move};

/// A position to search, and the limits. The first limit reached ends the search. With no limit, level 20 runs
/// until its [`Control`](super::Control) stops it or it reaches the maximum depth.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Request {
    /// The game so far. Its current position gives the rules, and its history the repetitions.
    pub game: Game,
    /// The difficulty level to play at.
    pub level: Level,
    /// Varies the play: the opening at every level, and the errors below level 20. Use one seed for a
    /// whole game. With `None`, level 20 adds no variety, which suits analysis.
    pub seed: Option<u64>,
    /// The time allowed. With a budget, a forced move is played at once.
    pub budget: Option<Budget>,
    /// The node limit for each thread.
    pub nodes: Option<u64>,
    /// No new iteration starts after this many nodes, so that the `nodes` limit rarely interrupts an iteration.
    pub(crate) soft_nodes: Option<u64>,
    /// The depth limit, in plies.
    pub depth: Option<u32>,
    /// Stop on finding a mate in at most this many moves.
    pub mate: Option<u32>,
    /// Choose among these moves only. Ignored if none of them is legal.
    pub search_moves: Vec<Move>,
    /// How many best lines to report.
    pub lines: usize,
    /// Threads to use at level 20. Lower levels always use one.
    pub threads: usize,
    /// Among moves nearly as good, prefer one that hangs no piece in ordinary chess.
    pub cautious: bool,
}

impl Request {
    /// Asks for the best move at full strength, on one thread, with no limit yet.
    pub fn new(game: Game) -> Self {
        Self {
            game,
            level: Level::MAX,
            seed: None,
            budget: None,
            nodes: None,
            soft_nodes: None,
            depth: None,
            mate: None,
            search_moves: Vec::new(),
            lines: 1,
            threads: 1,
            cautious: false,
        }
    }
}
