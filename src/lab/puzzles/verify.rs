//! Verifies a puzzle that is not a mate with a long search at each of the solver's moves, and decides which
//! other moves are accepted.

use crate::analysis::puzzle::{Puzzle, Theme};
use crate::engine::{Control, Engine, Request};
use crate::rules::{Game, Move};

/// A move within this many centipawns of the best is accepted.
const AS_GOOD: i32 = 60;
/// Every refused move must be at least this many centipawns worse than the solution.
const CLEARLY_WORSE: i32 = 120;
/// The score from which a position counts as won, in centipawns.
const WON: i32 = 150;
/// The score that the solution must at least keep, in centipawns.
const PLAYABLE: i32 = -100;
/// A puzzle with more accepted moves than this has no point.
const MOST_ACCEPTED: usize = 6;
/// A first, quick pass with this fraction of the nodes rejects most bad puzzles.
const SCREENING_DIVISOR: u64 = 16;

/// The puzzle with its accepted alternatives, or `None` if it is unsound or ambiguous.
pub fn verify(engine: &mut Engine, puzzle: &Puzzle, nodes: u64) -> Option<Puzzle> {
    if !puzzle.fits_theme() {
        return None;
    }
    let screened = accepted_moves(engine, puzzle, nodes / SCREENING_DIVISOR)?;
    accepted_moves(engine, &screened, nodes)
}

fn accepted_moves(engine: &mut Engine, puzzle: &Puzzle, nodes: u64) -> Option<Puzzle> {
    let (mut game, mut alternatives) = (puzzle.game.clone(), Vec::new());
    for turn in puzzle.solution.chunks(2) {
        let (position, solution, is_last) = (game.position(), turn[0], turn.len() == 1);
        let mut captures = position.legal_moves();
        captures.retain(|&mv| {
            puzzle.theme == Theme::TrapPiece && is_last && position.victim(mv) == position.victim(solution)
        });
        let expected = if is_last { &puzzle.alternatives[..] } else { &[] };
        let candidates = [&[solution], &captures[..], expected].concat();
        let scores = score_moves(engine, &game, &candidates, nodes)?;

        let best = scores.iter().map(|&(_, score)| score).max()?;
        let own = scores.iter().find(|&&(mv, _)| mv == solution)?.1;
        let is_accepted =
            |&(mv, score): &(Move, i32)| score >= best - AS_GOOD || captures.contains(&mv) && score >= WON;
        let (accepted, refused): (Vec<_>, Vec<_>) = scores.into_iter().partition(is_accepted);
        alternatives = accepted.iter().map(|&(mv, _)| mv).filter(|&mv| mv != solution).collect();
        let is_sound = own >= if puzzle.theme == Theme::TrapPiece { WON } else { PLAYABLE };
        let is_clear = refused.iter().all(|&(_, score)| score <= own - CLEARLY_WORSE);
        // The solution has a reply to only one move, so only its last move can have alternatives.
        if !is_sound || !is_clear || !is_last && !alternatives.is_empty() {
            return None;
        }
        turn.iter().try_for_each(|&mv| game.push(mv)).ok()?;
    }
    Some(Puzzle { alternatives, ..puzzle.clone() })
}

/// The scores of the `candidates`, and of the other moves down to the first that is not as good as the best.
/// `None` if too many are as good. Half of the nodes go to the candidates, and half to each further move.
fn score_moves(
    engine: &mut Engine,
    game: &Game,
    candidates: &[Move],
    nodes: u64,
) -> Option<Vec<(Move, i32)>> {
    let (listed, mut others): (Vec<Move>, Vec<Move>) =
        game.position().legal_moves().into_iter().partition(|mv| candidates.contains(mv));
    let mut scores = search(engine, game, &listed, listed.len(), nodes / 2);
    while !others.is_empty() {
        let &(mv, score) = search(engine, game, &others, 1, nodes / 2).first()?;
        others.retain(|&other| other != mv);
        scores.push((mv, score));
        if scores.iter().any(|&(_, best)| score < best - AS_GOOD) {
            break;
        } else if scores.len() > MOST_ACCEPTED {
            return None;
        }
    }
    Some(scores)
}

fn search(engine: &mut Engine, game: &Game, among: &[Move], lines: usize, nodes: u64) -> Vec<(Move, i32)> {
    let mut request = Request::new(game.clone());
    request.search_moves = among.to_vec();
    request.lines = lines;
    request.nodes = Some(nodes);
    engine.restart(nodes);
    let report = engine.think(&request, &Control::new(), |_| {});
    report.lines.iter().map(|line| (line.moves[0], line.score.centipawns())).collect()
}
