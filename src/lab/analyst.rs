//! A full-strength engine for analysing single positions. It is reset before each search, so results are
//! repeatable.

use std::sync::Arc;

use crate::engine::{Control, Engine, Line, Request, Table};
use crate::rules::Game;

/// The size of the transposition table. It is small because it is cleared before every search.
const TABLE_MB: usize = 2;

#[derive(Debug)]
pub struct AnalysisEngine(Engine);

impl Default for AnalysisEngine {
    fn default() -> Self {
        Self(Engine::new(Arc::new(Table::new(TABLE_MB))))
    }
}

impl AnalysisEngine {
    /// The best `count` lines, best first; none if there is no legal move.
    pub fn lines(&mut self, game: &Game, count: usize, nodes: u64) -> Vec<Line> {
        let mut request = Request::new(game.clone());
        request.lines = count;
        request.nodes = Some(nodes);
        self.0.reset();
        self.0.think(&request, &Control::new(), |_| {}).lines
    }

    /// The score for the side to move; zero if it has no legal move.
    pub fn centipawns(&mut self, game: &Game, nodes: u64) -> i32 {
        self.lines(game, 1, nodes).first().map_or(0, |line| line.score.centipawns())
    }
}
