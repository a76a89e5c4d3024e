//! Estimates a puzzle's initial rating from the features that make puzzles hard. Solvers' results correct it
//! later.

use crate::analysis::puzzle::{Puzzle, Theme};
use crate::lab::analyst::AnalysisEngine;

/// The node limits of ever longer searches. Each one that misses the solution raises the puzzle's rating.
const SEARCHES: [u64; 5] = [1, 150, 500, 1_500, 5_000];

pub fn estimate(analyst: &mut AnalysisEngine, puzzle: &Puzzle) -> u16 {
    let (mut position, mut quiet_moves) = (puzzle.position().clone(), 0);
    for (index, &mv) in puzzle.solution.iter().enumerate() {
        let after = position.after(mv);
        quiet_moves += usize::from(index % 2 == 0 && position.victim(mv).is_none() && !after.is_check());
        position = after;
    }
    let misses = |&nodes: &u64| {
        analyst.lines(&puzzle.game, 1, nodes).first().map(|line| line.moves[0])
            != puzzle.solution.first().copied()
    };
    let missed = SEARCHES.into_iter().take_while(misses).count();
    let base = match puzzle.theme {
        Theme::Mate(moves) => 250 + 300 * moves,
        _ => 750,
    };
    (base + 90 * missed + 130 * quiet_moves + 6 * puzzle.position().move_set().len().min(50)) as u16
}
