//! Puzzles that are no mates: the board suggests them, a short search screens them and a long one confirms.

use crate::analysis::puzzle::{Puzzle, Theme};
use crate::analysis::{Gain, chance, tempting_capture, threatened};
use crate::engine::{Line, Score};
use crate::lab::analyst::Analyst;
use crate::rules::{Game, MateSolver, Move, Piece, Position};

/// The nodes of the screening search.
const GLANCE: u64 = 1_500;
/// The answer must beat every other move by this many points of winning chances.
const MARGIN: f64 = 25.0;
/// Chances below these leave nothing to play for.
const HOLDS: f64 = 35.0;
const WINS: f64 = 65.0;
/// A move within this many centipawns of the capture that ends a line is as good.
const AS_GOOD: i32 = 80;
/// If this many moves are as good, the capture is not what the puzzle is about.
const TOO_MANY: usize = 5;

/// The game's first puzzle of this theme.
pub fn find(analyst: &mut Analyst, game: &Game, theme: Theme, nodes: u64) -> Option<Puzzle> {
    let candidates = (6..game.len()).filter(|&plies| is_promising(&game.positions()[plies], theme));
    let mut games = candidates.map(|plies| {
        let mut game = game.clone();
        game.truncate(plies);
        game
    });
    games.find_map(|game| {
        let mut best = None;
        for nodes in [GLANCE, nodes / 5, nodes] {
            let lines = analyst.lines(&game, 2, nodes);
            let [first, second] = &lines[..] else { return None };
            let is_steady = best.as_ref().is_none_or(|best: &Line| best.moves.first() == first.moves.first());
            best = Some(first.clone()).filter(|_| is_steady && fits(game.position(), theme, first, second));
            best.as_ref()?;
        }
        let best = best.filter(|_| MateSolver::default().quickest(game.position(), 3).is_none())?;
        let solution = best.moves[..if theme == Theme::TrapPiece { 3 } else { 1 }].to_vec();
        let alternatives =
            if theme == Theme::TrapPiece { as_good(analyst, &game, &solution, nodes)? } else { Vec::new() };
        Some(Puzzle { game, theme, rating: 0, solution, alternatives })
    })
}

fn is_promising(position: &Position, theme: Theme) -> bool {
    match theme {
        _ if position.halfmove_clock() >= 60 || position.move_set().len() < 4 => false,
        Theme::SavePiece => !threatened(position).is_empty(),
        Theme::ForbiddenCapture => tempting_capture(position).is_some(),
        _ => position.move_set().iter().any(|mv| traps(position, mv)),
    }
}

/// Whether a quiet move threatens to take a piece that is free now.
fn traps(position: &Position, mv: Move) -> bool {
    let victims = if position.victim(mv).is_none() { threatened(&position.after(mv)) } else { Vec::new() };
    victims.iter().any(|victim| !position.trapped().has(victim.square))
}

fn fits(position: &Position, theme: Theme, best: &Line, second: &Line) -> bool {
    let (us, hope) = (position.side_to_move(), chance(best.score));
    if matches!(best.score, Score::Mate(_)) || hope < HOLDS || hope - chance(second.score) < MARGIN {
        return false;
    }
    let lost = |line: &Line| Gain::of(position, &line.moves, !us).map(|loss| loss.victim);
    match theme {
        Theme::SavePiece => {
            let saved = threatened(position).first().copied();
            lost(second) == saved && lost(best).is_none_or(|victim| victim.piece == Piece::Pawn)
        }
        Theme::TrapPiece => {
            let is_the_trapped = |gain: Gain| {
                let is_free = !position.trapped().has(gain.victim.square);
                let is_caught = threatened(&position.after(best.moves[0])).contains(&gain.victim);
                gain.index == 2 && gain.net >= 2 && !gain.by_king && is_free && is_caught
            };
            hope >= WINS
                && traps(position, best.moves[0])
                && Gain::of(position, &best.moves, us).is_some_and(is_the_trapped)
        }
        _ => true,
    }
}

/// The moves as good as the last of `solution`, if that is about the best and they are few.
fn as_good(analyst: &mut Analyst, game: &Game, solution: &[Move], nodes: u64) -> Option<Vec<Move>> {
    let (&last, earlier) = solution.split_last()?;
    let mut game = game.clone();
    earlier.iter().try_for_each(|&mv| game.push(mv)).ok()?;
    let lines = analyst.lines(&game, TOO_MANY, nodes);
    let own = lines.iter().find(|line| line.moves[0] == last)?.score.centipawns();
    let good: Vec<&Line> = lines.iter().filter(|line| line.score.centipawns() >= own - AS_GOOD).collect();
    let is_best = good.iter().all(|line| line.score.centipawns() <= own + AS_GOOD);
    (is_best && good.len() < TOO_MANY)
        .then(|| good.iter().map(|line| line.moves[0]).filter(|&mv| mv != last).collect())
}
