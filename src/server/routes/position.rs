//! Describes a position, so that the page needs no rules of its own.

use axum::Json;
use serde_json::{Value, json};

use super::terms::{self, RULE_SETS};
use crate::rules::{Game, Outcome, Position, Rules, color_name};
use crate::server::http::Fields;
use crate::server::play::{ForbiddenCapture, MOST_PLIES, Refusal};
use crate::translate::{sentence, wire_color};

pub async fn describe(fields: Fields) -> Result<Json<Value>, Refusal> {
    let rules = fields.choice("rules", &RULE_SETS)?.unwrap_or(Rules::Final);
    let mut game = Game::new(terms::start(&fields, rules)?);
    let played = game.push_line(fields.text("moves").unwrap_or_default());
    let forbidden = game.forbidden_capture().and_then(|(ply, _)| game.plies().nth(ply));
    if let Some(capture) = forbidden.and_then(|ply| ForbiddenCapture::of(ply.before, ply.mv)) {
        return Err(Refusal::Forbidden(Box::new(capture)));
    }
    played.map_err(|error| Refusal::invalid(error.cause))?;
    if game.len() > MOST_PLIES {
        return Err(Refusal::invalid(format!("A game has at most {MOST_PLIES} plies")));
    }

    let notations = game.plies().map(|ply| (Some(ply.before.uci(ply.mv)), Some(ply.before.san(ply.mv))));
    let plies = game.positions().iter().zip([(None, None)].into_iter().chain(notations));
    let plies: Vec<Value> = plies
        .map(|(position, (uci, san))| {
            let check = position.is_check().then(|| position.king(position.side_to_move()).to_string());
            json!({"fen": position.fen(), "uci": uci, "san": san, "check": check})
        })
        .collect();
    game.truncate(fields.number("ply", 0..=game.len())?.unwrap_or(game.len()));
    Ok(Json(json!({"plies": plies, "shown": shown(&game)})))
}

fn shown(game: &Game) -> Value {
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
    let kind = match outcome {
        Outcome::Checkmate { .. } => "mate",
        Outcome::Stalemate => "stalemate",
        Outcome::Repetition => "repetition",
        Outcome::FiftyMoves => "fiftyMoves",
        Outcome::DeadMaterial => "deadMaterial",
    };
    let ways_out = if position.move_set().is_empty() { position.forbidden_captures() } else { Vec::new() };
    let explanation = ways_out.first().map(|(mv, reason)| {
        let (side, san) = (color_name(position.side_to_move()), position.san(*mv));
        sentence(format_args!("in ordinary chess {side} would play {san}, but {reason}"))
    });
    json!({"kind": kind, "winner": outcome.winner().map(wire_color), "explanation": explanation})
}
