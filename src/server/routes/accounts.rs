//! Routes for the caller's own account, token checks, who is online, and the event stream.

use axum::Json;
use axum::response::Response;
use serde_json::{Map, Value, json};

use super::{AppState, list};
use crate::server::auth::{Caller, TokenHash};
use crate::server::domain::{Account, AccountKind, ApiError};
use crate::server::http::{Params, ndjson, ok};
use crate::server::hub::Subscription;
use crate::server::storage::accounts;
use crate::server::view::account::{player, profile};
use crate::server::view::line;
use crate::wire::{Done, Playing, Preferences, Prefs, TokenInfo};

/// The OAuth scopes that are reported for every token.
const SCOPES: &str = "bot:play,board:play,challenge:read,challenge:write,preference:read";

/// The maximum number of names or tokens in one request.
const MAX_LOOKUPS: usize = 100;

pub async fn account(app: AppState, caller: Caller) -> Json<Value> {
    Json(profile(&caller.account, &app.site()))
}

pub async fn preferences(_: Caller) -> Json<Preferences> {
    Json(Preferences { prefs: Prefs { takeback: 3, challenge: None } })
}

pub async fn playing(app: AppState, caller: Caller, params: Params) -> Result<Json<Playing>, ApiError> {
    let max = params.number("nb", 1..=usize::from(u16::MAX))?.unwrap_or(9).min(50);
    let mut now_playing = app.hub.ask(move |hub| Ok(hub.snapshot().playing(caller.account.id))).await?;
    let nb_my_turn = now_playing.iter().filter(|game| game.is_my_turn).count();
    now_playing.truncate(max);
    Ok(Json(Playing { now_playing, nb_my_turn }))
}

pub async fn test_tokens(app: AppState, body: String) -> Result<Json<Map<String, Value>>, ApiError> {
    let mut tested = Map::new();
    for token in list(&body, MAX_LOOKUPS)? {
        let holder = app.holder(TokenHash::of(&token))?.filter(|holder| !holder.account.banned);
        let info =
            holder.map(|it| TokenInfo { user_id: it.account.id, scopes: SCOPES.to_owned(), expires: None });
        tested.insert(token, json!(info));
    }
    Ok(Json(tested))
}

pub async fn upgrade(app: AppState, caller: Caller) -> Result<Json<Done>, ApiError> {
    let user = caller.account.id;
    if !app.write(move |db, _| accounts::make_bot(db, user)).await? {
        return Err(ApiError::invalid(
            "Only an account from `trapchess token` that has not played can become a bot",
        ));
    }
    app.refresh_account(user).await.map(|()| ok())
}

pub async fn online_bots(app: AppState, params: Params) -> Result<Response, ApiError> {
    let max = params.number("nb", 1..=512)?.unwrap_or(100);
    let bots = app
        .hub
        .ask(|hub| Ok(hub.streams().online().filter(|it| it.kind == AccountKind::Bot).cloned().collect()));
    let mut bots: Vec<Account> = bots.await?;
    bots.sort_by_key(|bot| bot.id);
    Ok(ndjson(Subscription::finished(
        bots.iter().take(max).map(|bot| line(&profile(bot, &app.site()))).collect(),
    )))
}

pub async fn statuses(app: AppState, params: Params) -> Result<Json<Vec<Value>>, ApiError> {
    let names = list(params.text("ids").unwrap_or_default(), MAX_LOOKUPS)?;
    let known =
        app.read(move |db| Ok(names.iter().filter_map(|name| accounts::find(db, name).ok()?).collect()));
    let known: Vec<Account> = known.await?;
    let statuses = app.hub.ask(move |hub| {
        let status = |account: &Account| {
            let mut status = json!(player(account));
            status["online"] = hub.streams().is_online(account.id).into();
            status["playing"] = hub.snapshot().is_playing(account.id).into();
            status
        };
        Ok(known.iter().map(status).collect())
    });
    statuses.await.map(Json)
}

pub async fn events(app: AppState, caller: Caller) -> Result<Response, ApiError> {
    app.hub.ask(move |hub| hub.streams().events(&caller)).await.map(ndjson)
}
