//! What the engine is asked.

use super::{Budget, Level};
use crate::rules::{Game, Move};

/// A position to think about, and the limits. The first limit reached ends the search; with none, at
/// level 20, it runs until its [`Control`](super::Control) ends it or the depth runs out.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Request {
    /// The game so far. Its current position gives the rules, and its history the repetitions.
    pub game: Game,
    /// How well to play.
    pub level: Level,
    /// Varies the play: the opening at every level, and the errors below level 20. Use one seed for a
    /// whole game. With `None`, level 20 adds no variety, which suits analysis.
    pub seed: Option<u64>,
    /// The time allowed. With a budget, a forced move is played at once.
    pub budget: Option<Budget>,
    /// The most nodes for each thread to search.
    pub nodes: Option<u64>,
    /// No iteration is begun after this many nodes, so that `nodes` seldom cuts one short.
    pub(crate) soft_nodes: Option<u64>,
    /// The deepest iteration.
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
