//! Finds puzzles that are not mates. The rules suggest candidate answers, short searches screen them, and a
//! long search confirms.

use crate::analysis::puzzle::{Puzzle, Theme};
use crate::analysis::{MaterialGain, chance, tempting_capture, threatened};
use crate::engine::{Line, Score};
use crate::lab::analyst::AnalysisEngine;
use crate::rules::{Game, MateSolver, Move, Piece, Position, Square};

/// The node limit of the first and shortest screening search.
const SCREENING_NODES: u64 = 1_200;
/// The margin by which the answer must beat every other move: in centipawns, and in percentage points of
/// winning chances.
const MARGIN: (i32, f64) = (150, 10.0);
/// The larger margin for forbidden-capture puzzles, where any legal move could be the answer.
const WIDE_MARGIN: (i32, f64) = (250, 25.0);
/// The minimum winning chances, in percent, after the answer: `WINS` for trapping a piece, and `HOLDS` for the
/// other themes.
const HOLDS: f64 = 25.0;
const WINS: f64 = 55.0;
/// A move that scores within this many centipawns of the solution's final capture is accepted as an
/// alternative.
const AS_GOOD: i32 = 80;
/// A puzzle is rejected if this many moves are as good as its final capture, which then is not the point of it.
const TOO_MANY: usize = 8;

/// The game's first puzzle of this theme.
pub fn find(analyst: &mut AnalysisEngine, game: &Game, theme: Theme, nodes: u64) -> Option<Puzzle> {
    (6..game.len()).find_map(|plies| {
        let position = &game.positions()[plies];
        let answers = answers(position, theme);
        if answers.is_empty() || MateSolver::default().quickest(position, 2).is_some() {
            return None;
        }
        let mut game = game.clone();
        game.truncate(plies);
        let mut best: Option<Line> = None;
        for nodes in [SCREENING_NODES, nodes / 6, nodes] {
            let [first, second] = &analyst.lines(&game, 2, nodes)[..] else { return None };
            let is_steady = best.is_none_or(|best| best.moves[0] == first.moves[0]);
            let holds =
                is_steady && answers.contains(&first.moves[0]) && fits(position, theme, first, second);
            if !holds {
                return None;
            }
            best = Some(first.clone());
        }
        let best = best.filter(|_| MateSolver::default().quickest(position, 3).is_none())?;
        let (solution, alternatives) = match theme {
            Theme::TrapPiece => finish_trap(analyst, &game, &best, nodes)?,
            _ => (vec![best.moves[0]], Vec::new()),
        };
        Some(Puzzle { game, theme, rating: 0, solution, alternatives })
    })
}

/// The moves that could be the answer, by the rules alone.
fn answers(position: &Position, theme: Theme) -> Vec<Move> {
    let moves = position.legal_moves();
    let those =
        |test: &dyn Fn(Move) -> bool| moves.iter().copied().filter(|&mv| test(mv)).collect::<Vec<_>>();
    match theme {
        _ if position.halfmove_clock() >= 60 || moves.len() < 4 => Vec::new(),
        Theme::SavePiece => {
            let Some(piece) = threatened(position).first().copied() else { return Vec::new() };
            let saves = |mv: Move| {
                let after = position.after(mv);
                !after.is_check() && capture_of(&after, follow(piece.square, mv)).is_none()
            };
            Some(those(&saves)).filter(|saving| saving.len() <= 4).unwrap_or_default()
        }
        Theme::TrapPiece => those(&|mv| wins_by_force(position, mv)),
        _ if tempting_capture(position).is_some() => moves,
        _ => Vec::new(),
    }
}

/// Where the piece on a square stands after a move.
fn follow(square: Square, mv: Move) -> Square {
    if mv.from == square { mv.to } else { square }
}

fn capture_of(position: &Position, square: Square) -> Option<Move> {
    position.move_set().iter().find(|&mv| position.victim(mv) == Some(square))
}

/// Whether `capture`, played in `later` after our move and `reply`, takes a knight, bishop or rook that was
/// still free in `position`. Such a piece must have been trapped in between.
fn takes_prey(position: &Position, reply: Move, later: &Position, capture: Move) -> bool {
    later.victim(capture).filter(|_| later.piece_on(capture.from) != Some(Piece::King)).is_some_and(
        |square| {
            let home = if reply.to == square { reply.from } else { square };
            matches!(position.piece_on(home), Some(Piece::Knight | Piece::Bishop | Piece::Rook))
                && !position.trapped().has(home)
        },
    )
}

/// Whether `mv` is a quiet move after which every reply either gives check or loses a newly trapped piece.
fn wins_by_force(position: &Position, mv: Move) -> bool {
    let after = position.after(mv);
    let replies = after.move_set();
    let fails = |reply: Move| {
        let later = after.after(reply);
        later.is_check()
            || later.move_set().iter().any(|capture| takes_prey(position, reply, &later, capture))
    };
    position.victim(mv).is_none() && !replies.is_empty() && replies.iter().all(fails)
}

fn fits(position: &Position, theme: Theme, best: &Line, second: &Line) -> bool {
    let (hope, (centipawns, points)) =
        (chance(best.score), if theme == Theme::ForbiddenCapture { WIDE_MARGIN } else { MARGIN });
    let is_clear = best.score.centipawns() - second.score.centipawns() >= centipawns
        && hope - chance(second.score) >= points;
    let loses_piece =
        MaterialGain::of(position, &best.moves, !position.side_to_move()).is_some_and(|loss| loss.net > 1);
    is_clear
        && !loses_piece
        && !matches!(best.score, Score::Mate(_))
        && hope >= if theme == Theme::TrapPiece { WINS } else { HOLDS }
}

/// The solution of a trap puzzle (trap, best reply, capture), and the alternatives to the capture. `None` if
/// the capture is not among the best moves.
fn finish_trap(
    analyst: &mut AnalysisEngine,
    game: &Game,
    best: &Line,
    nodes: u64,
) -> Option<(Vec<Move>, Vec<Move>)> {
    let &[trap, reply, ..] = &best.moves[..] else { return None };
    let mut later = game.clone();
    [trap, reply].into_iter().try_for_each(|mv| later.push(mv)).ok()?;
    let lines = analyst.lines(&later, TOO_MANY, nodes);
    let capture =
        lines.iter().find(|line| takes_prey(game.position(), reply, later.position(), line.moves[0]))?;
    let (own, solution) = (capture.score.centipawns(), vec![trap, reply, capture.moves[0]]);
    let good: Vec<&Line> = lines.iter().filter(|line| line.score.centipawns() >= own - AS_GOOD).collect();
    let is_best = good.iter().all(|line| line.score.centipawns() <= own + AS_GOOD);
    let gain = MaterialGain::of(game.position(), &solution, game.position().side_to_move())?;
    let others = good.iter().map(|line| line.moves[0]).filter(|&mv| mv != capture.moves[0]).collect();
    (is_best && good.len() < TOO_MANY && gain.net > 1 && gain.index == 2).then_some((solution, others))
}
