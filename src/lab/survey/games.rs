//! The statistics that a survey collects from each game.

use std::collections::{BTreeMap, HashSet};

use super::OPENING_PLIES;
use crate::lab::matches::{GameRecord, GameResult, MoveStats};
use crate::lab::mates::blunders;
use crate::rules::{Color, Move};

/// A position is level if the engine scores it within this many centipawns of zero.
const LEVEL: i32 = 100;
/// Of a game's level positions up to `LAST_PROBED_PLY`, one in this many is searched for moves that allow a
/// quick mate.
const PROBE_EVERY: usize = 5;
const LAST_PROBED_PLY: usize = 80;
/// A quick mate is one in at most this many moves.
const SUDDEN_MATE: u32 = 2;

#[derive(Debug, Default)]
pub struct Statistics {
    pub games: Vec<GameStats>,
    pub openings: HashSet<Vec<Move>>,
    /// White's results, by the first move in SAN.
    pub by_first_move: BTreeMap<String, Vec<GameResult>>,
    /// For each evenly balanced position that was searched, the fraction of its moves that allow a quick mate.
    pub fatal_shares: Vec<f64>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct GameStats {
    pub white: GameResult,
    pub plies: usize,
    pub captures: usize,
    /// For a game that ended in mate, the number of plies from its last level position to the end.
    pub plies_from_level_to_mate: Option<usize>,
}

impl Statistics {
    pub fn add(&mut self, record: &GameRecord) {
        let game = &record.game;
        let white = record.points(Color::White);
        let is_level = |stats: &MoveStats| stats.score.is_some_and(|score| score.centipawns().abs() <= LEVEL);
        let move_stats = (game.len() - record.move_stats.len()..).zip(&record.move_stats);
        let level_plies: Vec<usize> =
            move_stats.filter(|(_, stats)| is_level(stats)).map(|(ply, _)| ply).collect();

        self.games.push(GameStats {
            white,
            plies: game.len(),
            captures: game.plies().filter(|ply| ply.before.victim(ply.mv).is_some()).count(),
            plies_from_level_to_mate: record
                .ending
                .winner()
                .and(level_plies.last())
                .map(|ply| game.len() - ply),
        });
        self.openings.insert(game.moves().iter().take(OPENING_PLIES).copied().collect());
        if let Some(first) = game.plies().next() {
            self.by_first_move.entry(first.before.san(first.mv)).or_default().push(white);
        }
        let probed = level_plies.into_iter().take_while(|&ply| ply <= LAST_PROBED_PLY).step_by(PROBE_EVERY);
        self.fatal_shares.extend(probed.map(|ply| {
            let position = &game.positions()[ply];
            blunders(position, SUDDEN_MATE).len() as f64 / position.move_set().len() as f64
        }));
    }
}
