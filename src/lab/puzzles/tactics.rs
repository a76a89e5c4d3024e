//! Finds puzzles that are not mates. The rules suggest candidate answers, and ever longer searches
//! screen them. `verify.rs` has the last word.

use crate::analysis::puzzle::{Puzzle, Theme};
use crate::analysis::{MaterialCount, capture_of, chance, tempting_capture, threatened};
use crate::engine::{Line, Score};
use crate::lab::analyst::AnalysisEngine;
use crate::rules::{Game, MateSolver, Move, Piece, Position, Square};

/// The node limits of the screening searches.
const SCREENING_NODES: [u64; 3] = [1_200, 6_000, 30_000];
/// The margin by which the answer must beat every other move: in centipawns, and in percentage points of
/// winning chances.
const MARGIN: (i32, f64) = (150, 10.0);
/// The larger margin for forbidden-capture puzzles, where any legal move could be the answer.
const WIDE_MARGIN: (i32, f64) = (250, 25.0);
/// The minimum winning chances, in percent, after the answer: `WINS` for trapping a piece, and `HOLDS` for the
/// other themes.
const HOLDS: f64 = 40.0;
const WINS: f64 = 65.0;

/// The game's first puzzle of this theme.
pub fn find(analyst: &mut AnalysisEngine, game: &Game, theme: Theme) -> Option<Puzzle> {
    (6..game.len()).find_map(|plies| {
        let position = &game.positions()[plies];
        let answers = answers(position, theme);
        if answers.is_empty() || MateSolver::default().quickest(position, 2).is_some() {
            return None;
        }
        let mut game = game.clone();
        game.truncate(plies);
        let mut best: Option<Line> = None;
        for nodes in SCREENING_NODES {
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
        let solution = match (theme, &best.moves[..]) {
            (Theme::TrapPiece, &[trap, reply, capture, ..]) => {
                let later = position.after(trap).after(reply);
                takes_prey(position, reply, &later, capture).then(|| vec![trap, reply, capture])?
            }
            (Theme::TrapPiece, _) => return None,
            _ => vec![best.moves[0]],
        };
        Some(Puzzle { game, theme, rating: 0, solution, alternatives: Vec::new() }).filter(Puzzle::fits_theme)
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
            let Some(piece) = threatened(position) else { return Vec::new() };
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
    let loses_piece = MaterialCount::of_line(position, &best.moves)
        .gain(!position.side_to_move())
        .is_some_and(|loss| loss.net > 1);
    is_clear
        && !loses_piece
        && !matches!(best.score, Score::Mate(_))
        && hope >= if theme == Theme::TrapPiece { WINS } else { HOLDS }
}
