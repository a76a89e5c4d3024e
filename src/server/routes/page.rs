//! The page's own routes: its one stream, the lobby, and lists of games.

use std::time::Duration;

use axum::Json;
use axum::response::Response;
use serde_json::{Value, json};

use super::{State, aside, game_id, list};
use crate::server::domain::{Match, Refusal};
use crate::server::http::{Fields, Visitor, ndjson};
use crate::server::storage::chat;
use crate::server::storage::lists::{self, Query};
use crate::server::view::{line, page};
use crate::wire::{GameId, PastChatLine};

/// How many games one stream may follow.
const MOST_GAMES: usize = 32;

/// One stream for all of a browser's tabs, since a browser opens only six connections to a site.
pub async fn stream(app: State, visitor: Visitor, fields: Fields) -> Result<Response, Refusal> {
    let mut names = list(fields.text("games").unwrap_or_default(), MOST_GAMES)?;
    names.sort();
    names.dedup();
    let ids: Vec<GameId> = names.iter().filter_map(|name| name.parse().ok()).collect();
    let (viewer, lobby) = (visitor.viewer(), fields.flag("lobby"));
    let user = viewer.user();
    let opened = app.hub.ask(move |hub| {
        let feed = hub.open_page(viewer, &ids, lobby)?;
        // Where each chat ends now, so that no line is both in the history and on the stream, or in neither.
        let latest = |id| user.and_then(|_| hub.read(|db| chat::latest(db, id)).ok()).unwrap_or(0);
        let games = ids.iter().map(|&id| (id, hub.scene().game(id).cloned(), latest(id)));
        Ok((feed, games.collect::<Vec<_>>(), hub.scene().outlook()))
    });
    let (mut feed, known, outlook) = opened.await?;

    let mut games: Vec<(String, Result<Match, Refusal>, Vec<PastChatLine>)> = Vec::new();
    for (id, running, latest) in known {
        let game = match running {
            Some(game) => Ok(game),
            None => app.finished_game(id).await,
        };
        let is_seated = |&user: &_| game.as_ref().is_ok_and(|game| game.side_of(user).is_some());
        let chat = match user.filter(is_seated).filter(|_| latest > 0) {
            Some(user) => app.read(move |db| chat::history_until(db, id, user, latest)).await,
            None => Ok(Vec::new()),
        };
        games.push((id.to_string(), game, chat.unwrap_or_default()));
    }
    games.extend(
        names.into_iter().filter_map(|name| game_id(&name).err().map(|it| (name, Err(it), Vec::new()))),
    );
    let describe = move |(id, game, chat): (String, Result<Match, Refusal>, Vec<PastChatLine>)| match game {
        Ok(game) => line(&page::full(&game, user.and_then(|user| game.side_of(user)), &chat, outlook)),
        Err(refusal) => line(&json!({"type": "noGame", "gameId": id, "error": refusal.to_string()})),
    };
    let lines = aside(move || games.into_iter().map(describe).collect::<Vec<_>>()).await?;
    feed.opening.splice(1..1, lines);
    Ok(ndjson(feed))
}

pub async fn lobby(app: State) -> Result<Json<Value>, Refusal> {
    app.hub.ask(|hub| Ok(Json(hub.entrance().lobby()))).await
}

pub async fn games(app: State, visitor: Visitor, fields: Fields) -> Result<Json<Value>, Refusal> {
    let own = visitor.caller.map(|caller| caller.account.id);
    let user = match fields.text("user") {
        Some(name) => app.account(name).await?.id,
        None => own.clone()?,
    };
    let versus = match fields.text("vs") {
        Some(name) => Some(app.account(name).await?.id),
        None => None,
    };
    let most = fields.number("nb", 1..=100)?.unwrap_or(20);
    let before = fields.number("before", 0..=u64::MAX)?.map_or(Duration::MAX, Duration::from_millis);
    let query = Query { unlisted: own == Ok(user), before, versus, ..Query::of(user) };
    let condition = app.condition().clone();
    let listed = app.read(move |db| {
        let (games, next) = lists::page(db, &query, most, &condition)?;
        let rows = games.iter().filter_map(|game| Some(page::summary(game, game.side_of(user)?)));
        Ok(Json(json!({"games": rows.collect::<Vec<_>>(), "more": next.is_some()})))
    });
    listed.await
}
