//! Lichess's routes for watching: any game's stream, and TV.

use axum::Json;
use axum::extract::Path;
use axum::response::Response;
use serde_json::{Map, Value};

use super::{State, aside, game_id};
use crate::server::domain::Refusal;
use crate::server::http::{Visitor, ndjson};
use crate::server::hub::{Channel, Feed};
use crate::server::view::{line, spectate};

pub async fn game(app: State, visitor: Visitor, Path(id): Path<String>) -> Result<Response, Refusal> {
    let id = game_id(&id)?;
    let (feed, game) = match app.hub.ask(move |hub| hub.entrance().gallery(visitor.viewer(), id)).await {
        Err(Refusal::NoSuch(_)) => (Feed::finished(Vec::new()), app.finished_game(id).await?),
        running => running?,
    };
    let opening = aside(move || {
        let description = line(&spectate::description(&game));
        let positions = (0..=game.ply()).map(|ply| line(&spectate::position(&game, ply)));
        [description.clone()].into_iter().chain(positions).chain(game.ending.map(|_| description)).collect()
    });
    Ok(ndjson(Feed { opening: opening.await?, ..feed }))
}

pub async fn channels(app: State) -> Result<Json<Map<String, Value>>, Refusal> {
    let channels = app.hub.ask(|hub| {
        let entry = |channel: Channel| {
            Some((channel.0.to_owned(), spectate::channel(hub.entrance().featured(channel)?)))
        };
        Ok(Channel::ALL.into_iter().filter_map(entry).collect())
    });
    channels.await.map(Json)
}

pub async fn best_feed(app: State, visitor: Visitor) -> Result<Response, Refusal> {
    feed(app, visitor, Path(Channel::BEST.0.to_owned())).await
}

pub async fn feed(app: State, visitor: Visitor, Path(channel): Path<String>) -> Result<Response, Refusal> {
    let channel = Channel::named(&channel)?;
    app.hub.ask(move |hub| hub.entrance().tv(visitor.viewer(), channel)).await.map(ndjson)
}
