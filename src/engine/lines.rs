//! Prepares a report's lines for display: sorts them by score, and extends mating lines up to the mate.
//!
//! Playing a move needs neither step. The search reports its chosen move first, and may know of a mate only by
//! its score.

use std::cmp::Reverse;

use super::{Control, Engine, Line, Request, Score};
use crate::rules::{Game, MateSolver};

/// A mating line is completed by exhaustive search if at most this many moves follow the first missing one.
const SOLVED_MOVES: usize = 2;
/// The node limit for extending a longer mating line. It can be small, since the transposition table still
/// holds the mate.
const NODES: u64 = 5_000;

/// A mate solver for positions after `game`. It is slow on a board full of queens, so `control` can stop it.
pub(crate) fn solver(game: &Game, control: &Control) -> MateSolver {
    let control = control.clone();
    MateSolver::after(game).until(move || control.is_stopped())
}

/// The lines sorted best first. Mates that lack only a few moves are completed, unless `control` is stopped.
pub(crate) fn ranked(game: &Game, lines: &[Line], control: &Control) -> Vec<Line> {
    let mut lines = lines.to_vec();
    lines.sort_by_key(|line| Reverse(line.score.centipawns()));
    lines.iter_mut().for_each(|line| solve(game, line, control));
    lines
}

/// Like [`ranked`], but also completes longer mates, by searching on from the end of the line.
pub(crate) fn completed(engine: &mut Engine, game: &Game, lines: &[Line], control: &Control) -> Vec<Line> {
    let mut lines = ranked(game, lines, control);
    for line in &mut lines {
        while let missing @ 1.. = missing_plies(line) {
            let mut request = Request::new(end_of(game, line));
            request.nodes = Some(NODES);
            request.depth = Some(missing as u32 + 2);
            let report = engine.think(&request, control, |_| {});
            // The mating side is to move if an odd number of plies is missing.
            let goes_on =
                |rest: &&Line| matches!(rest.score, Score::Mate(n) if (n > 0) == (missing % 2 == 1));
            let Some(rest) = report.lines.first().filter(goes_on).filter(|_| !control.is_stopped()) else {
                break;
            };
            line.moves.extend(&rest.moves);
            solve(game, line, control);
        }
    }
    lines
}

/// How many plies are missing from a line before it reaches the mate that its score claims.
pub(crate) fn missing_plies(line: &Line) -> usize {
    let Score::Mate(moves) = line.score else { return 0 };
    (2 * moves.unsigned_abs() as usize - usize::from(moves > 0)).saturating_sub(line.moves.len())
}

fn end_of(game: &Game, line: &Line) -> Game {
    let mut game = game.clone();
    let _ = line.moves.iter().try_for_each(|&mv| game.push(mv));
    game
}

fn solve(game: &Game, line: &mut Line, control: &Control) {
    let missing = missing_plies(line);
    if !(1..=2 * SOLVED_MOVES + 1).contains(&missing) {
        return;
    }
    let end = end_of(game, line);
    let (mut solver, position, moves) = (solver(&end, control), end.position(), missing.div_ceil(2));
    line.moves.extend(match missing % 2 {
        0 => solver.defence(position, moves),
        _ => solver
            .quickest(position, moves)
            .map_or(Vec::new(), |(length, mv)| solver.line(position, mv, length)),
    });
}

#[cfg(test)]
mod tests {
    use super::{Control, Game, Line, Score, ranked};
    use crate::rules::{Position, Rules};

    #[test]
    fn a_mate_is_played_out_unless_the_control_is_stopped() {
        let game = Game::from_uci(Position::start(Rules::Final), "b1c3 g8f6 c3e4").unwrap();
        let line = Line { score: Score::Mate(-1), moves: vec!["a7a6".parse().unwrap()] };
        let control = Control::new();
        let plies = || ranked(&game, std::slice::from_ref(&line), &control)[0].moves.len();
        assert_eq!(plies(), 2);
        control.stop();
        assert_eq!(plies(), 1);
    }
}
