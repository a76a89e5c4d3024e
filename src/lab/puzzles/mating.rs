//! Finds mating puzzles, in which the attacker has exactly one winning move at every turn.

use crate::analysis::puzzle::{Puzzle, Theme};
use crate::rules::{Game, MateSolver, Move, Position};

/// Skip positions where the attacker has more than this many extra pieces, since a quick mate hardly matters
/// there.
const MAX_EXTRA_PIECES: u32 = 4;
/// Skip positions with fewer legal moves than this, since a solver could simply try them all.
const MIN_LEGAL_MOVES: usize = 8;

/// The first position of the game with a unique mate in exactly `moves`, as a puzzle.
pub fn find(game: &Game, moves: usize) -> Option<Puzzle> {
    let mut solver = MateSolver::default();
    let positions = game.positions();
    (0..positions.len()).find_map(|plies| {
        let position = &positions[plies];
        let (us, them) = (position.side(position.side_to_move()), position.side(!position.side_to_move()));
        // Skip positions where repetition or the fifty-move rule could affect the solution.
        let is_plain =
            position.halfmove_clock() < 60 && !positions[..plies].iter().any(|it| it.key() == position.key());
        if !is_plain
            || them.len() < 4
            || us.len() > them.len() + MAX_EXTRA_PIECES
            || position.move_set().len() < MIN_LEGAL_MOVES
        {
            return None;
        }
        // Long mates are expensive to find, so look only where the game itself went on to reach the shorter
        // ones.
        for shorter in 2..moves {
            solver.quickest(positions.get(plies + 2 * (moves - shorter))?, shorter)?;
        }
        solver.quickest(position, moves).filter(|&(length, _)| length == moves)?;
        let solution = only_line(&mut solver, position, moves)?;
        let mut game = game.clone();
        game.truncate(plies);
        Some(Puzzle { game, theme: Theme::Mate(moves), rating: 0, solution, alternatives: Vec::new() })
    })
}

/// The mating line against one of the longest defences, if the attacker has only one mating move at each turn.
fn only_line(solver: &mut MateSolver, position: &Position, moves: usize) -> Option<Vec<Move>> {
    let mating = position.legal_moves().into_iter().filter(|&mv| solver.forces(position, mv, moves));
    let [first] = mating.take(2).collect::<Vec<_>>()[..] else { return None };
    if moves == 1 {
        return Some(vec![first]);
    }
    let next = position.after(first);
    next.legal_moves().into_iter().find_map(|defence| {
        let after = next.after(defence);
        solver.quickest(&after, moves - 1).filter(|&(length, _)| length == moves - 1)?;
        Some([vec![first, defence], only_line(solver, &after, moves - 1)?].concat())
    })
}
