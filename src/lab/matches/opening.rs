//! Random openings for matches.

use fastrand::Rng;

use crate::lab::analyst::AnalysisEngine;
use crate::rules::{Game, Position};

/// The node limit for scoring an opening: enough to see the short mates that random moves run into.
const JUDGING_NODES: u64 = 5_000;
/// If this many random openings are all unbalanced, the most balanced of them is used.
const ATTEMPTS: usize = 200;

#[derive(Debug, Clone, Copy)]
pub struct OpeningSettings {
    /// How many random moves to play.
    pub plies: usize,
    /// If set, keep only openings that our engine scores within this many centipawns of 0.
    pub level_within: Option<u32>,
}

impl Default for OpeningSettings {
    fn default() -> Self {
        Self { plies: 4, level_within: None }
    }
}

impl OpeningSettings {
    /// Draws a random opening after which the game is not over. If none is found, returns `start` with no
    /// moves.
    pub fn draw(&self, start: &Position, analyst: &mut AnalysisEngine, rng: &mut Rng) -> Game {
        let mut best = (u32::MAX, Game::new(start.clone()));
        for _ in 0..ATTEMPTS {
            let mut game = Game::new(start.clone());
            while game.len() < self.plies && push_random_move(&mut game, rng) {}
            if game.outcome().is_some() {
                continue;
            }
            let Some(margin) = self.level_within else { return game };
            match analyst.centipawns(&game, JUDGING_NODES).unsigned_abs() {
                imbalance if imbalance <= margin => return game,
                imbalance if imbalance < best.0 => best = (imbalance, game),
                _ => {}
            }
        }
        best.1
    }
}

/// Plays a random legal move, unless the game is over. Returns whether a move was played.
pub fn push_random_move(game: &mut Game, rng: &mut Rng) -> bool {
    game.outcome().is_none()
        && rng.choice(game.position().legal_moves()).is_some_and(|mv| game.push(mv).is_ok())
}
