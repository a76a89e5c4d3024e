//! Describes a position, so that the page needs no rules of its own.

use axum::Json;
use serde_json::{Value, json};

use super::{AppState, pasted, run_blocking, search};
use crate::engine::book;
use crate::server::domain::{ApiError, ForbiddenCapture};
use crate::server::http::{Params, Visitor};
use crate::server::view::{coach, position};

/// Describes the position after the request's moves. A forbidden capture is refused, unless the text is the
/// record of a game in which that capture was really played.
pub async fn describe(app: AppState, visitor: Visitor, params: Params) -> Result<Json<Value>, ApiError> {
    let tree = pasted::game(&app, &visitor, &params).await?;
    let mut game = tree.game();
    let forbidden = game.forbidden_capture().filter(|_| !tree.is_record()).and_then(|(ply, _)| game.ply(ply));
    if let Some(capture) = forbidden.and_then(|ply| ForbiddenCapture::of(ply.before, ply.mv)) {
        return Err(ApiError::ForbiddenCapture(Box::new(capture)));
    }

    let shown_ply = params.number("ply", 0..=game.len())?.unwrap_or(game.len());
    let described = run_blocking(move || {
        let plies = position::plies(&game, 0);
        game.truncate(shown_ply);
        let book = coach::book(game.position(), &book::lookup(game.position()));
        (game, plies, book)
    });
    let (game, plies, book) = described.await?;
    // If the fair-play check would deny this visitor analysis, withhold the opening book too.
    let is_open = book.is_empty() || search::check_fair_play(&app, &visitor, &game).await.is_ok();
    let mut answer = json!({"shown": position::describe_last(&game), "notes": coach::sentences(&tree.notes)});
    answer["plies"] = plies.into();
    answer["book"] = is_open.then_some(book).into();
    Ok(Json(answer))
}
