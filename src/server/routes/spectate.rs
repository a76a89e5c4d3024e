//! Lichess's routes for watching: any game's stream, and TV.

use axum::Json;
use axum::extract::Path;
use axum::response::Response;
use serde_json::{Map, Value};

use super::{AppState, game_id, run_blocking};
use crate::server::domain::ApiError;
use crate::server::http::{Visitor, ndjson};
use crate::server::hub::{Subscription, TvChannel};
use crate::server::view::{line, spectate};

pub async fn game(app: AppState, visitor: Visitor, Path(id): Path<String>) -> Result<Response, ApiError> {
    let id = game_id(&id)?;
    let (feed, game) =
        match app.hub.ask(move |hub| hub.streams().spectator_stream(visitor.viewer(), id)).await {
            Err(ApiError::NotFound(_)) => (Subscription::finished(Vec::new()), app.finished_game(id).await?),
            running => running?,
        };
    let initial_lines = run_blocking(move || {
        let description = line(&spectate::description(&game));
        let positions = (0..=game.ply()).map(|ply| line(&spectate::position(&game, ply)));
        [description.clone()].into_iter().chain(positions).chain(game.ending.map(|_| description)).collect()
    });
    Ok(ndjson(Subscription { initial_lines: initial_lines.await?, ..feed }))
}

pub async fn channels(app: AppState) -> Result<Json<Map<String, Value>>, ApiError> {
    let channels = app.hub.ask(|hub| {
        let entry = |channel: TvChannel| {
            Some((channel.0.to_owned(), spectate::channel(hub.streams().featured(channel)?)))
        };
        Ok(TvChannel::ALL.into_iter().filter_map(entry).collect())
    });
    channels.await.map(Json)
}

pub async fn best_feed(app: AppState, visitor: Visitor) -> Result<Response, ApiError> {
    feed(app, visitor, Path(TvChannel::BEST.0.to_owned())).await
}

pub async fn feed(
    app: AppState,
    visitor: Visitor,
    Path(channel): Path<String>,
) -> Result<Response, ApiError> {
    let channel = TvChannel::named(&channel)?;
    app.hub.ask(move |hub| hub.streams().tv(visitor.viewer(), channel)).await.map(ndjson)
}
