//! Accounts, tokens, who is online, and the event stream.

use axum::Json;
use axum::extract::Path;
use axum::response::Response;
use serde_json::{Map, Value, json};

use super::State;
use crate::server::account::{Account, Caller, TokenHash};
use crate::server::http::{Fields, ndjson, ok};
use crate::server::hub::{Feed, line};
use crate::server::play::Refusal;
use crate::wire::{Done, Playing, Preferences, Prefs, TokenInfo};

/// What every token may do.
const SCOPES: &str = "bot:play,board:play,challenge:read,challenge:write,preference:read";

/// The most names or tokens that are looked up for one request.
const MOST_LOOKUPS: usize = 100;

fn profile(account: &Account) -> Value {
    let mut profile = json!({"id": account.id, "username": &*account.name, "perfs": {}});
    if let Some(title) = account.title() {
        profile["title"] = title.into();
    }
    profile
}

fn list(text: &str) -> Result<Vec<String>, Refusal> {
    let items: Vec<String> =
        text.split(',').map(str::trim).filter(|item| !item.is_empty()).map(String::from).collect();
    if items.len() > MOST_LOOKUPS {
        return Err(Refusal::invalid(format!("At most {MOST_LOOKUPS} can be looked up at once")));
    }
    Ok(items)
}

pub async fn account(caller: Caller) -> Json<Value> {
    Json(profile(&caller.account))
}

pub async fn preferences(_: Caller) -> Json<Preferences> {
    Json(Preferences { prefs: Prefs { takeback: 3, challenge: None } })
}

pub async fn playing(app: State, caller: Caller, fields: Fields) -> Result<Json<Playing>, Refusal> {
    let most = fields.number("nb", 1..=usize::from(u16::MAX))?.unwrap_or(9).min(50);
    let mut now_playing = app.hub.ask(move |hub| Ok(hub.playing(caller.account.id))).await?;
    let nb_my_turn = now_playing.iter().filter(|game| game.is_my_turn).count();
    now_playing.truncate(most);
    Ok(Json(Playing { now_playing, nb_my_turn }))
}

pub async fn test_tokens(app: State, body: String) -> Result<Json<Map<String, Value>>, Refusal> {
    let (tokens, bot) = (list(&body)?, app.bot.clone());
    let tested = app.hub.ask(move |hub| {
        let test = |token: String| {
            let hash = TokenHash::of(&token);
            let holder = if hash == bot.token { Some(bot.account.clone()) } else { hub.holder(hash)? };
            let info = holder.map(|holder| TokenInfo {
                user_id: holder.id,
                scopes: SCOPES.to_owned(),
                expires: None,
            });
            Ok((token, json!(info)))
        };
        tokens.into_iter().map(test).collect()
    });
    tested.await.map(Json)
}

pub async fn upgrade(app: State, caller: Caller) -> Result<Json<Done>, Refusal> {
    app.hub.ask(move |hub| hub.make_bot(caller.account.id)).await.map(|()| ok())
}

pub async fn online_bots(app: State, fields: Fields) -> Result<Response, Refusal> {
    let most = fields.number("nb", 1..=512)?.unwrap_or(100);
    let bots = app.hub.ask(|hub| hub.online_bots()).await?;
    Ok(ndjson(Feed::finished(bots.iter().take(most).map(|bot| line(&profile(bot))).collect())))
}

pub async fn user(app: State, Path(name): Path<String>) -> Result<Json<Value>, Refusal> {
    app.hub.ask(move |hub| hub.account(&name)).await.map(|account| Json(profile(&account)))
}

pub async fn statuses(app: State, fields: Fields) -> Result<Json<Vec<Value>>, Refusal> {
    let names = list(fields.text("ids").unwrap_or_default())?;
    let statuses = app.hub.ask(move |hub| {
        let status = |account: Account| {
            let mut status = json!(account.player());
            status["online"] = hub.is_online(account.id).into();
            status["playing"] = (!hub.playing(account.id).is_empty()).into();
            status
        };
        Ok(names.iter().filter_map(|name| hub.account(name).ok()).map(status).collect())
    });
    statuses.await.map(Json)
}

pub async fn events(app: State, caller: Caller) -> Result<Response, Refusal> {
    app.hub.ask(move |hub| hub.events(&caller)).await.map(ndjson)
}
