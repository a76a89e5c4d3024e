//! The routes that only the page uses: its combined stream, the lobby, and lists of games.

use std::time::Duration;

use axum::Json;
use axum::response::Response;
use serde_json::{Value, json};

use super::{State, aside, game_id, list};
use crate::server::domain::Refusal;
use crate::server::http::{Fields, Visitor, ndjson};
use crate::server::storage::chat;
use crate::server::storage::lists::{self, Query};
use crate::server::view::{line, page};
use crate::wire::GameId;

/// How many games one stream may follow.
const MOST_GAMES: usize = 32;

/// A list is read this many games at a time, since a loaded game takes far more memory than its summary.
const GAMES_PER_READ: usize = 20;

/// One stream for all of a browser's tabs, since a browser opens only six connections to a site.
pub async fn stream(app: State, visitor: Visitor, fields: Fields) -> Result<Response, Refusal> {
    let mut names = list(fields.text("games").unwrap_or_default(), MOST_GAMES)?;
    names.sort();
    names.dedup();
    let ids: Vec<GameId> = names.iter().filter_map(|name| name.parse().ok()).collect();
    let address = visitor.limited_address();
    let (viewer, lobby) = (visitor.viewer(), fields.flag("lobby"));
    let user = viewer.user();
    let opened = app.hub.ask(move |hub| {
        if let Some(user) = user {
            hub.note_address(user, address);
        }
        let feed = hub.open_page(viewer, &ids, lobby)?;
        // Record each chat's last line number now, so that every line is in exactly one of the history and
        // the stream.
        let latest = |id| user.and_then(|_| hub.read(|db| chat::latest(db, id)).ok()).unwrap_or(0);
        let games = ids.iter().map(|&id| (id, hub.scene().game(id).cloned(), latest(id)));
        Ok((feed, games.collect::<Vec<_>>(), hub.scene().outlook()))
    });
    let (mut feed, known, outlook) = opened.await?;

    let no_game = |id: &str, refusal: Refusal| {
        line(&json!({"type": "noGame", "gameId": id, "error": refusal.to_string()}))
    };
    // Serialise one game at a time, so that a request for many long games is refused before it has used much
    // memory.
    let (mut lines, mut memory) = (Vec::new(), Vec::new());
    for (id, running, latest) in known {
        let game = match running {
            Some(game) => Ok(game),
            None => app.finished_game(id).await,
        };
        let game = match game {
            Ok(game) => game,
            Err(refusal) => {
                lines.push(no_game(id.as_str(), refusal));
                continue;
            }
        };
        let side = user.and_then(|user| game.side_of(user));
        let chat = match user.filter(|_| side.is_some() && latest > 0) {
            Some(user) => {
                app.read(move |db| chat::history_until(db, id, user, latest)).await.unwrap_or_default()
            }
            None => Vec::new(),
        };
        let described = aside(move || line(&page::full(&game, side, &chat, outlook))).await?;
        memory.push(app.quotas.reserve_memory(address, described.len())?);
        lines.push(described);
    }
    lines.extend(names.iter().filter_map(|name| Some(no_game(name, game_id(name).err()?))));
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
        let (mut rows, mut next) = (Vec::new(), Some(query));
        while rows.len() < most
            && let Some(query) = next.take()
        {
            let (games, rest) = lists::page(db, &query, GAMES_PER_READ.min(most - rows.len()), &condition)?;
            rows.extend(games.iter().filter_map(|game| Some(page::summary(game, game.side_of(user)?))));
            next = rest;
        }
        Ok(Json(json!({"games": rows, "more": next.is_some()})))
    });
    listed.await
}
