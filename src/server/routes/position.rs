//! Describes a position, so that the page needs no rules of its own.

use axum::Json;
use serde_json::{Value, json};

use super::terms::{self, RULE_SETS};
use crate::rules::{Game, Rules};
use crate::server::domain::{ForbiddenCapture, MOST_PLIES, Refusal};
use crate::server::http::Fields;
use crate::server::view::position;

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

    let plies = position::plies(&game, 0);
    game.truncate(fields.number("ply", 0..=game.len())?.unwrap_or(game.len()));
    Ok(Json(json!({"plies": plies, "shown": position::shown(&game)})))
}
