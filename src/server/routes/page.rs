//! The routes that only the page uses: its combined stream, the lobby, and lists of games.

use std::time::Duration;

use axum::Json;
use axum::response::Response;
use serde_json::{Value, json};

use super::{AppState, game_id, list, run_blocking};
use crate::server::domain::ApiError;
use crate::server::http::{Params, Visitor, ndjson};
use crate::server::storage::chat;
use crate::server::storage::lists::{self, GameQuery};
use crate::server::view::{line, page};
use crate::wire::GameId;

/// How many games one stream may follow.
const MAX_GAMES: usize = 32;

/// A list is read this many games at a time, since a loaded game takes far more memory than its summary.
const GAMES_PER_READ: usize = 20;

/// One stream for all of a browser's tabs, since a browser opens only six connections to a site.
pub async fn stream(app: AppState, visitor: Visitor, params: Params) -> Result<Response, ApiError> {
    let mut names = list(params.text("games").unwrap_or_default(), MAX_GAMES)?;
    names.sort();
    names.dedup();
    let ids: Vec<GameId> = names.iter().filter_map(|name| name.parse().ok()).collect();
    let address = visitor.limited_address();
    let (viewer, lobby) = (visitor.viewer(), params.flag("lobby"));
    let user = viewer.user();
    let opened = app.hub.ask(move |hub| {
        if let Some(user) = user {
            hub.note_address(user, address);
        }
        let subscription = hub.open_page(viewer, &ids, lobby)?;
        // Record each chat's last line number now, so that every line is in exactly one of the history and
        // the stream.
        let latest = |id| user.and_then(|_| hub.read(|db| chat::latest(db, id)).ok()).unwrap_or(0);
        let games = ids.iter().map(|&id| (id, hub.snapshot().game(id).cloned(), latest(id)));
        Ok((subscription, games.collect::<Vec<_>>(), hub.snapshot().render_context()))
    });
    let (mut subscription, known, render_context) = opened.await?;

    let no_game = |id: &str, error: ApiError| {
        line(&json!({"type": "noGame", "gameId": id, "error": error.to_string()}))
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
            Err(error) => {
                lines.push(no_game(id.as_str(), error));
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
        let described = run_blocking(move || line(&page::full(&game, side, &chat, render_context))).await?;
        memory.push(app.quotas.reserve_memory(address, described.len())?);
        lines.push(described);
    }
    lines.extend(names.iter().filter_map(|name| Some(no_game(name, game_id(name).err()?))));
    subscription.initial_lines.splice(1..1, lines);
    Ok(ndjson(subscription))
}

pub async fn lobby(app: AppState) -> Result<Json<Value>, ApiError> {
    app.hub.ask(|hub| Ok(Json(hub.streams().lobby()))).await
}

pub async fn games(app: AppState, visitor: Visitor, params: Params) -> Result<Json<Value>, ApiError> {
    let own = visitor.caller.map(|caller| caller.account.id);
    let user = match params.text("user") {
        Some(name) => app.account(name).await?.id,
        None => own.clone()?,
    };
    let versus = match params.text("vs") {
        Some(name) => Some(app.account(name).await?.id),
        None => None,
    };
    let max = params.number("nb", 1..=100)?.unwrap_or(20);
    let before = params.number("before", 0..=u64::MAX)?.map_or(Duration::MAX, Duration::from_millis);
    let query = GameQuery { unlisted: own == Ok(user), before, versus, ..GameQuery::of(user) };
    let health = app.health().clone();
    let listed = app.read(move |db| {
        let (mut rows, mut next) = (Vec::new(), Some(query));
        while rows.len() < max
            && let Some(query) = next.take()
        {
            let (games, rest) = lists::page(db, &query, GAMES_PER_READ.min(max - rows.len()), &health)?;
            rows.extend(games.iter().filter_map(|game| Some(page::summary(game, game.side_of(user)?))));
            next = rest;
        }
        Ok(Json(json!({"games": rows, "more": next.is_some()})))
    });
    listed.await
}
