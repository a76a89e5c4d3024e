//! Playing a game. The Bot and Board APIs share these routes, and differ only in who may use them.

use std::time::Duration;

use axum::extract::{FromRequestParts, Path};
use axum::http::request::Parts;
use axum::http::{HeaderMap, header};
use axum::response::{IntoResponse, Response};
use axum::{Extension, Json};
use serde_json::json;

use super::{AppState, game_id};
use crate::server::auth::Caller;
use crate::server::domain::{AccountKind, Action, ActionResult, ApiError, HostedGame, MAX_PLIES};
use crate::server::http::{DiskWrite, Params, RateLimitExempt, Visitor, is_yes, ndjson, ok};
use crate::server::hub::{self, Subscription};
use crate::server::rate::Rate;
use crate::server::storage::chat;
use crate::server::view::{self, line};
use crate::wire::{Color, Done, GameEvent, PastChatLine, Room};

/// The rate limit on chat. Bots are exempt, as on Lichess.
const CHAT_RATE: Rate = Rate { interval: Duration::from_secs(2), burst: 10 };

/// An extractor for a caller who is using the right API: `/api/bot` for a bot, and `/api/board` for anybody
/// else.
pub struct PlayerCaller(Caller);

impl<S: Sync> FromRequestParts<S> for PlayerCaller {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, ApiError> {
        let caller = Caller::from_request_parts(parts, state).await?;
        match (parts.uri.path().starts_with("/api/bot/"), caller.account.kind == AccountKind::Bot) {
            (true, false) => Err(ApiError::invalid(
                "This account is not a bot. Use /api/board, or `trapchess token NAME --bot`",
            )),
            (false, true) => Err(ApiError::invalid("This account is a bot. Use /api/bot")),
            _ => Ok(Self(caller)),
        }
    }
}

/// Returns the game with the caller's colour. Only a game's players may use its stream, actions and chat.
fn require_player(game: HostedGame, caller: &Caller) -> Result<(HostedGame, Color), ApiError> {
    let side = game.side_of(caller.account.id).ok_or(ApiError::NotYourGame)?;
    Ok((game, side))
}

pub async fn stream(
    app: AppState,
    PlayerCaller(caller): PlayerCaller,
    visitor: Visitor,
    Path(id): Path<String>,
    headers: HeaderMap,
) -> Result<Response, ApiError> {
    let (id, follower) = (game_id(&id)?, caller.clone());
    let client =
        headers.get(header::USER_AGENT).and_then(|agent| agent.to_str().ok()).unwrap_or_default().to_owned();
    let address = visitor.limited_address();
    let followed = app.hub.ask(move |hub| {
        hub.note_address(follower.account.id, address);
        hub.open_game_stream(&follower, id, &client)
    });
    match followed.await {
        Err(ApiError::NotFound(_)) => {
            let (game, _) = require_player(app.finished_game(id).await?, &caller)?;
            let full = GameEvent::GameFull(Box::new(view::game::full(&game, game.clocks.turn_began)));
            Ok(ndjson(Subscription::finished(vec![line(&full)])))
        }
        subscription => subscription.map(ndjson),
    }
}

pub async fn command(
    app: AppState,
    PlayerCaller(caller): PlayerCaller,
    visitor: Visitor,
    Path((id, words)): Path<(String, String)>,
    params: Params,
) -> Result<Response, ApiError> {
    let words: Vec<&str> = words.trim_end_matches('/').split('/').collect();
    let action = match words[..] {
        ["move", uci] => Action::Move {
            uci: uci.to_owned(),
            offering_draw: params.flag("offeringDraw"),
            ply: params.number("ply", 0..=MAX_PLIES)?,
        },
        ["abort"] => Action::Abort,
        ["resign"] => Action::Resign,
        ["draw", answer] => Action::Draw(is_yes(answer)),
        ["takeback", answer] => Action::Takeback(is_yes(answer)),
        ["claim-victory"] => Action::Claim { victory: true },
        ["claim-draw"] => Action::Claim { victory: false },
        ["level", level] => {
            let level = level.parse().ok().filter(|level| (1..=20).contains(level));
            let level = level.ok_or_else(|| ApiError::invalid("A level is a number from 1 to 20"))?;
            Action::SetLevel { level, adaptive: params.flag("adaptive") }
        }
        ["hinted"] if caller.account.kind == AccountKind::Bot => Action::TakeHint,
        ["berserk"] => return Err(ApiError::invalid("Berserk is for tournaments, and this server has none")),
        _ => return Err(ApiError::NotFound("command")),
    };
    // A trusted account's moves are not rate-limited, since each move has to wait for the opponent's reply
    // anyway.
    let is_move = matches!(action, Action::Move { .. });
    let is_exempt = is_move && caller.account.kind.is_trusted();
    let answer = apply(&app, caller, &id, action).await?;
    if is_move {
        app.quotas.charge_disk(visitor.limited_address(), DiskWrite::Move);
    }
    Ok((is_exempt.then_some(Extension(RateLimitExempt)), answer).into_response())
}

pub async fn add_time(
    app: AppState,
    caller: Caller,
    Path((id, seconds)): Path<(String, String)>,
) -> Result<Response, ApiError> {
    let seconds = seconds.parse().ok().filter(|seconds| (5..=60).contains(seconds));
    let gift = seconds.map(Duration::from_secs).ok_or_else(|| ApiError::invalid("Give 5 to 60 seconds"))?;
    apply(&app, caller, &id, Action::GiveTime(gift)).await
}

async fn apply(app: &AppState, caller: Caller, id: &str, action: Action) -> Result<Response, ApiError> {
    let (id, user) = (game_id(id)?, caller.account.id);
    let result = match app.hub.ask(move |hub| Ok((hub.apply_action(user, id, &action), action))).await? {
        (Err(ApiError::NotFound("game")), action) => {
            let (mut game, side) = require_player(app.finished_game(id).await?, &caller)?;
            game.apply(side, &action, None, game.clocks.turn_began)?
        }
        (result, _) => result?,
    };
    let ignored = |reason| Json(json!({"ok": true, "ignored": reason})).into_response();
    Ok(match result {
        ActionResult::Changed | ActionResult::Unchanged => ok().into_response(),
        ActionResult::Ignored(reason) => ignored(reason),
        ActionResult::TimeExpired => ignored("Time had run out"),
    })
}

pub async fn say(
    app: AppState,
    PlayerCaller(caller): PlayerCaller,
    visitor: Visitor,
    Path(id): Path<String>,
    params: Params,
) -> Result<Json<Done>, ApiError> {
    let rooms = [("player", Room::Player), ("spectator", Room::Spectator)];
    let room = params.choice("room", &rooms)?.unwrap_or(Room::Player);
    let (game, side) = require_player(app.game(game_id(&id)?).await?, &caller)?;
    app.quotas.check_disk(visitor.limited_address())?;
    if caller.account.kind != AccountKind::Bot {
        let too_fast = ApiError::rate_limited("You are chatting too fast; wait a moment");
        app.chat_limiter.take(caller.account.id, CHAT_RATE).map_err(too_fast)?;
    }
    let said = app.hub.ask(move |hub| {
        hub::say(hub, &caller, game.id, &game.players[!side], room, params.text("text").unwrap_or_default())
    });
    said.await?;
    app.quotas.charge_disk(visitor.limited_address(), DiskWrite::ChatLine);
    Ok(ok())
}

pub async fn chat(
    app: AppState,
    PlayerCaller(caller): PlayerCaller,
    Path(id): Path<String>,
) -> Result<Json<Vec<PastChatLine>>, ApiError> {
    let (game, _) = require_player(app.game(game_id(&id)?).await?, &caller)?;
    app.read(move |db| chat::history(db, game.id, caller.account.id)).await.map(Json)
}
