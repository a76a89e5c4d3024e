//! Proves forced mates.
//!
//! The engine only suggests the winner's moves, and may be wrong. The [`Proof`] then plays those moves against
//! every legal defence, using only the rules. So a proved mate is certain, but its length is only an upper
//! bound, and a failure does not show that there is no mate.

mod proof;
#[cfg(test)]
mod tests;

use std::collections::HashMap;
use std::sync::Arc;

pub use proof::Proof;

use super::mates::forced_mate;
use crate::engine::{Control, Engine, Request, Score, Table};
use crate::rules::{Color, Game, Move, Position};

const TABLE_MB: usize = 64;

/// The mate to prove: who gives it, and within how many moves.
#[derive(Debug, Clone, Copy)]
pub struct MateGoal {
    pub winner: Color,
    /// The most moves that the winner may take, the mate included.
    pub within: u32,
    /// The node limit of each search for a winning move.
    pub nodes: u64,
}

/// Looks for a proof, and calls `progress` for each position that it has solved.
pub fn solve(position: &Position, goal: MateGoal, progress: &mut dyn FnMut()) -> Option<Proof> {
    let engine = Engine::new(Arc::new(Table::new(TABLE_MB)));
    let mut prover = Prover { engine, nodes: goal.nodes, wins: HashMap::new(), progress };
    // Pass a `hoped` length of 1, so that the engine keeps looking for a shorter mate instead of stopping at
    // the first.
    if position.side_to_move() == goal.winner {
        prover.attack(position, goal.within, 1)?;
    } else {
        prover.defend(position, goal.within, 1)?;
    }
    Proof::check(position, goal, &|position| prover.wins.get(&position.key()).map(|win| win.mv))
}

#[derive(Clone, Copy)]
struct WinningMove {
    mv: Move,
    moves: u32,
}

struct Prover<'a> {
    engine: Engine,
    nodes: u64,
    wins: HashMap<u64, WinningMove>,
    progress: &'a mut dyn FnMut(),
}

impl Prover<'_> {
    /// The number of moves, at most `limit`, in which the side to move mates. The engine stops searching once
    /// it finds a mate in `hoped`.
    fn attack(&mut self, position: &Position, limit: u32, hoped: u32) -> Option<u32> {
        if limit == 0 || position.outcome().is_some() {
            return None;
        }
        if forced_mate(position, 1).is_some() {
            return Some(1);
        }
        let known = |wins: &HashMap<u64, WinningMove>| wins.get(&position.key()).map(|win| win.moves);
        if let Some(moves) = known(&self.wins).filter(|&moves| moves <= limit) {
            return Some(moves);
        }
        let suggestion = self.suggest(position, hoped.min(limit))?;
        let moves = 1 + self.defend(&position.after(suggestion.mv), limit - 1, suggestion.moves - 1)?;
        // The same position may have been solved deeper in the tree, with a shorter mate.
        if known(&self.wins).is_none_or(|shorter| moves < shorter) {
            self.wins.insert(position.key(), WinningMove { moves, ..suggestion });
        }
        (self.progress)();
        known(&self.wins)
    }

    /// The number of moves in which the side to move is mated, against its best defence.
    fn defend(&mut self, position: &Position, limit: u32, hoped: u32) -> Option<u32> {
        if position.outcome().is_some() {
            return position.is_checkmate().then_some(0);
        }
        let defences = position.move_set();
        defences
            .iter()
            .try_fold(0, |longest, mv| Some(longest.max(self.attack(&position.after(mv), limit, hoped)?)))
    }

    fn suggest(&mut self, position: &Position, hoped: u32) -> Option<WinningMove> {
        let mut request = Request::new(Game::new(position.clone()));
        request.nodes = Some(self.nodes);
        request.mate = Some(hoped.max(2));
        let report = self.engine.think(&request, &Control::new(), |_| {});
        match report.score()? {
            Score::Mate(moves @ 1..) => {
                Some(WinningMove { mv: report.best_move()?, moves: moves.unsigned_abs() })
            }
            _ => None,
        }
    }
}
