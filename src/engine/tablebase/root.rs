//! Chooses a move at the root from the tablebases alone, when they cover the position after every move.

use std::cmp::Reverse;

use super::ending::MAX_PIECES;
use super::probe_result::ProbeResult;
use super::prober::Prober;
use crate::engine::plan::RootPlan;
use crate::engine::score::MATE;
use crate::engine::{Line, Report, Request, Score};
use crate::rules::{Game, Move, Position};

/// The report for a request, if the tablebases can answer it without a search.
pub fn answer(prober: &mut Prober<'_>, request: &Request, plan: &RootPlan) -> Option<Report> {
    let position = request.game.position();
    let mut choices = probe_moves(prober, &request.game, plan.moves.iter().map(|&(mv, _)| mv))?;
    // Caution may choose a slower win, which could repeat for ever. So it is ignored once a position has
    // occurred twice.
    let may_be_slower = seen_twice(&request.game).is_empty();
    let is_reckless = |mv| plan.moves.iter().any(|&(other, bias)| other == mv && bias.ceiling.is_some());
    let is_drawn = choices.iter().all(|(_, known)| known.sign() <= 0);
    choices.sort_by_cached_key(|&(mv, known)| {
        let (kind, pace) = known.rank();
        let is_safe = kind < 0 || !may_be_slower || !is_reckless(mv);
        let ranks_draws = is_drawn && kind == 0 && !prober.is_late();
        Reverse((kind, is_safe, pace, ranks_draws.then(|| draw_preference(prober, position, mv))))
    });

    let line = |&(mv, known): &(Move, ProbeResult)| Line {
        score: Score::from_value(known.value(0)),
        moves: vec![mv],
    };
    let lines = choices.iter().take(request.lines.max(1)).map(line).collect();
    let mut report = Report { lines, nodes: choices.len() as u64, ..Report::default() };
    play_out(prober, position, &mut report);
    report.selective_depth = report.lines.iter().map(|line| line.moves.len() as u32).max()?;
    report.depth = report.selective_depth.min(request.depth.unwrap_or(u32::MAX)).max(1);
    Some(report)
}

/// The game's result with best play, and all best moves, if the tablebases cover the position.
pub fn solution(prober: &mut Prober<'_>, game: &Game) -> Option<(ProbeResult, Vec<Move>)> {
    let position = game.position();
    let choices = probe_moves(prober, game, position.legal_moves().into_iter())?;
    let best = choices.iter().map(|&(_, known)| known).max_by_key(|known| known.rank())?;
    let is_best = |known: ProbeResult| if best.sign() == 0 { known.sign() == 0 } else { known == best };
    let moves = choices.iter().filter(|&&(_, known)| is_best(known)).map(|&(mv, _)| mv).collect();
    // The mate that is certain to beat the fifty-move rule may be longer than the shortest mate.
    let known = match prober.known(position) {
        Some(slow @ ProbeResult::Slow { mate, .. })
            if best.sign() == slow.sign() && best != ProbeResult::Mate(mate) =>
        {
            slow
        }
        _ => best,
    };
    Some((known, moves))
}

/// Extends each mating line of a report up to the mate, as far as the tablebases and the time allow.
pub fn play_out(prober: &mut Prober<'_>, root: &Position, report: &mut Report) {
    for line in &mut report.lines {
        let Score::Mate(moves) = line.score else { continue };
        let plies = 2 * moves.unsigned_abs() as usize - usize::from(moves > 0);
        let mut position = line.moves.iter().fold(root.clone(), |position, &mv| position.after(mv));
        while line.moves.len() < plies && !prober.is_late() {
            let ply = line.moves.len() + 1;
            let goes_on = |&mv: &Move| {
                prober.probe(&position.after(mv), ply).map(i32::abs) == Some(MATE - plies as i32)
            };
            let Some(mv) = position.move_set().iter().find(goes_on) else { break };
            line.moves.push(mv);
            position = position.after(mv);
        }
    }
}

/// The tablebase result of each move. A move counts as a draw if it repeats a position for the third time, or
/// lets the losing side do so.
fn probe_moves(
    prober: &mut Prober<'_>,
    game: &Game,
    moves: impl Iterator<Item = Move>,
) -> Option<Vec<(Move, ProbeResult)>> {
    let position = Some(game.position()).filter(|position| position.occupied().len() <= MAX_PIECES)?;
    let twice = seen_twice(game);
    let repeats = |position: &Position| twice.contains(&position.key());
    let worth = |mv| {
        let next = position.after(mv);
        let known = prober.known(&next)?.before(next.halfmove_clock() == 0);
        let may_repeat = || !twice.is_empty() && next.move_set().iter().any(|it| repeats(&next.after(it)));
        Some((
            mv,
            if repeats(&next) || (known.sign() > 0 && may_repeat()) { ProbeResult::Draw } else { known },
        ))
    };
    moves.map(worth).collect()
}

/// The keys of the positions that have occurred twice, so that one more occurrence draws.
fn seen_twice(game: &Game) -> Vec<u64> {
    let reversible = usize::from(game.position().halfmove_clock()) + 1;
    let mut keys: Vec<u64> = game.positions().iter().rev().take(reversible).map(Position::key).collect();
    keys.sort_unstable();
    keys.windows(2).filter(|pair| pair[0] == pair[1]).map(|pair| pair[0]).collect()
}

/// A sort key among drawing moves. It prefers giving up no material, then capturing, then leaving the opponent
/// many losing replies.
fn draw_preference(prober: &mut Prober<'_>, position: &Position, mv: Move) -> (bool, bool, usize) {
    let next = position.after(mv);
    let replies = next.legal_moves();
    let holds = |reply: &&Move| prober.known(&next.after(**reply)).is_none_or(|known| known.sign() <= 0);
    let holding: Vec<Move> = replies.iter().filter(holds).copied().collect();
    let gives_nothing = !replies.is_empty() && holding.iter().all(|&reply| next.victim(reply).is_none());
    let losing_share = 100 * (replies.len() - holding.len()) / replies.len().max(1);
    (gives_nothing, position.victim(mv).is_some(), losing_share)
}
