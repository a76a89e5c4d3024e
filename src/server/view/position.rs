//! Positions, described so that the page needs no rules of its own.

use serde_json::{Value, json};

use crate::convert::{sentence, wire_color};
use crate::rules::{Game, Outcome, Position, color_name};
use crate::server::domain::{EndReason, ForbiddenCapture};

/// The game's positions from number `from` on, each with the move that led to it. The starting position is
/// number 0.
pub fn plies(game: &Game, from: usize) -> Vec<Value> {
    let moves = [None].into_iter().chain(game.plies().map(Some));
    let plies = game.positions().iter().zip(moves).skip(from).map(|(position, ply)| {
        let (uci, san) = ply.map(|ply| (ply.before.uci(ply.mv), ply.before.san(ply.mv))).unzip();
        let check = position.is_check().then(|| position.king(position.side_to_move()).to_string());
        json!({"fen": position.fen(), "uci": uci, "san": san, "check": check})
    });
    plies.collect()
}

/// The game's last position: its legal moves, trapped pieces, forbidden captures and outcome.
pub fn describe_last(game: &Game) -> Value {
    let (position, outcome) = (game.position(), game.outcome());
    let legal = if outcome.is_none() { position.legal_moves() } else { Vec::new() };
    let legal: Vec<Value> =
        legal.into_iter().map(|mv| json!({"uci": position.uci(mv), "san": position.san(mv)})).collect();
    let captures = position.forbidden_captures().into_iter();
    json!({
        "ply": game.len(),
        "turn": wire_color(position.side_to_move()),
        "legal": legal,
        "trapped": position.trapped().into_iter().map(|square| square.to_string()).collect::<Vec<_>>(),
        "forbidden": captures.filter_map(|(mv, _)| ForbiddenCapture::of(position, mv)).collect::<Vec<_>>(),
        "outcome": outcome.map(|outcome| ending(position, outcome)),
    })
}

fn ending(position: &Position, outcome: Outcome) -> Value {
    let ways_out = if position.move_set().is_empty() { position.forbidden_captures() } else { Vec::new() };
    let explanation = ways_out.first().map(|(mv, reason)| {
        let (side, san) = (color_name(position.side_to_move()), position.san(*mv));
        sentence(format_args!("in ordinary chess {side} would play {san}, but {reason}"))
    });
    json!({"kind": EndReason::from(outcome), "winner": outcome.winner().map(wire_color), "explanation": explanation})
}
