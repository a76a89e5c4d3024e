//! Describes a position, so that the page needs no rules of its own.

use axum::Json;
use serde_json::{Value, json};

use super::{State, aside, pasted, study};
use crate::engine::book;
use crate::rules::Game;
use crate::server::domain::{ForbiddenCapture, Refusal};
use crate::server::http::{Fields, Visitor};
use crate::server::view::{coach, position};

/// A forbidden capture is refused as a move, but stands in the record of a game that had one.
pub async fn describe(app: State, visitor: Visitor, fields: Fields) -> Result<Json<Value>, Refusal> {
    let tree = pasted::game(&app, &visitor, &fields).await?;
    let mut game = tree.game();
    let forbidden =
        game.forbidden_capture().filter(|_| !tree.is_record()).and_then(|(ply, _)| game.plies().nth(ply));
    if let Some(capture) = forbidden.and_then(|ply| ForbiddenCapture::of(ply.before, ply.mv)) {
        return Err(Refusal::Forbidden(Box::new(capture)));
    }

    let plies = position::plies(&game, 0);
    game.truncate(fields.number("ply", 0..=game.len())?.unwrap_or(game.len()));
    let (shown, notes) = (position::shown(&game), coach::sentences(&tree.notes));
    let book = book_moves(&app, &visitor, &game).await?;
    Ok(Json(json!({"plies": plies, "shown": shown, "notes": notes, "book": book})))
}

/// `None` for somebody who may have no analysis of this game.
async fn book_moves(app: &State, visitor: &Visitor, game: &Game) -> Result<Option<Vec<Value>>, Refusal> {
    let position = game.position().clone();
    let moves = aside(move || coach::book(&position, &book::lookup(&position))).await?;
    let is_open = moves.is_empty() || study::keep_fair(app, visitor, game).await.is_ok();
    Ok(is_open.then_some(moves))
}
