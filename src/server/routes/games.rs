//! Playing a game. The Bot and Board APIs share these routes, and differ only in who may use them.

use std::time::Duration;

use axum::extract::{FromRequestParts, Path};
use axum::http::request::Parts;
use axum::http::{HeaderMap, header};
use axum::response::{IntoResponse, Response};
use axum::{Extension, Json};
use serde_json::json;

use super::{State, game_id};
use crate::server::auth::Caller;
use crate::server::domain::{Act, Effect, Kind, MOST_PLIES, Match, Refusal};
use crate::server::http::{Fields, Stored, Uncounted, Visitor, is_yes, ndjson, ok};
use crate::server::hub::{self, Feed};
use crate::server::rate::Rate;
use crate::server::storage::chat;
use crate::server::view::{self, line};
use crate::wire::{Color, Done, GameEvent, PastChatLine, Room};

/// The rate limit on chat. Bots are exempt, as on Lichess.
const CHAT_RATE: Rate = Rate { interval: Duration::from_secs(2), burst: 10 };

/// An extractor for a caller who is using the right API: `/api/bot` for a bot, and `/api/board` for anybody
/// else.
pub struct Player(Caller);

impl<S: Sync> FromRequestParts<S> for Player {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, Refusal> {
        let caller = Caller::from_request_parts(parts, state).await?;
        match (parts.uri.path().starts_with("/api/bot/"), caller.account.kind == Kind::Bot) {
            (true, false) => Err(Refusal::invalid(
                "This account is not a bot. Use /api/board, or `trapchess token NAME --bot`",
            )),
            (false, true) => Err(Refusal::invalid("This account is a bot. Use /api/bot")),
            _ => Ok(Self(caller)),
        }
    }
}

/// Returns the game with the caller's colour. Only a game's players may use its stream, actions and chat.
fn seated(game: Match, caller: &Caller) -> Result<(Match, Color), Refusal> {
    let side = game.side_of(caller.account.id).ok_or(Refusal::NotYourGame)?;
    Ok((game, side))
}

pub async fn stream(
    app: State,
    Player(caller): Player,
    visitor: Visitor,
    Path(id): Path<String>,
    headers: HeaderMap,
) -> Result<Response, Refusal> {
    let (id, follower) = (game_id(&id)?, caller.clone());
    let client =
        headers.get(header::USER_AGENT).and_then(|agent| agent.to_str().ok()).unwrap_or_default().to_owned();
    let address = visitor.limited_address();
    let followed = app.hub.ask(move |hub| {
        hub.note_address(follower.account.id, address);
        hub.follow(&follower, id, &client)
    });
    match followed.await {
        Err(Refusal::NoSuch(_)) => {
            let (game, _) = seated(app.finished_game(id).await?, &caller)?;
            let full = GameEvent::GameFull(Box::new(view::game::full(&game, game.clocks.turn_began)));
            Ok(ndjson(Feed::finished(vec![line(&full)])))
        }
        feed => feed.map(ndjson),
    }
}

pub async fn command(
    app: State,
    Player(caller): Player,
    visitor: Visitor,
    Path((id, words)): Path<(String, String)>,
    fields: Fields,
) -> Result<Response, Refusal> {
    let words: Vec<&str> = words.trim_end_matches('/').split('/').collect();
    let act = match words[..] {
        ["move", uci] => Act::Move {
            uci: uci.to_owned(),
            offering_draw: fields.flag("offeringDraw"),
            ply: fields.number("ply", 0..=MOST_PLIES)?,
        },
        ["abort"] => Act::Abort,
        ["resign"] => Act::Resign,
        ["draw", answer] => Act::Draw(is_yes(answer)),
        ["takeback", answer] => Act::Takeback(is_yes(answer)),
        ["claim-victory"] => Act::Claim { victory: true },
        ["claim-draw"] => Act::Claim { victory: false },
        ["level", level] => {
            let level = level.parse().ok().filter(|level| (1..=20).contains(level));
            let level = level.ok_or_else(|| Refusal::invalid("A level is a number from 1 to 20"))?;
            Act::SetLevel { level, adaptive: fields.flag("adaptive") }
        }
        ["hinted"] if caller.account.kind == Kind::Bot => Act::TakeHint,
        ["berserk"] => return Err(Refusal::invalid("Berserk is for tournaments, and this server has none")),
        _ => return Err(Refusal::NoSuch("command")),
    };
    // A trusted account's moves are not rate-limited, since each move has to wait for the opponent's reply
    // anyway.
    let is_move = matches!(act, Act::Move { .. });
    let uncounted = is_move && caller.account.kind.is_trusted();
    let answer = obey(&app, caller, &id, act).await?;
    if is_move {
        app.quotas.charge_disk(visitor.limited_address(), Stored::Move);
    }
    Ok((uncounted.then_some(Extension(Uncounted)), answer).into_response())
}

pub async fn add_time(
    app: State,
    caller: Caller,
    Path((id, seconds)): Path<(String, String)>,
) -> Result<Response, Refusal> {
    let seconds = seconds.parse().ok().filter(|seconds| (5..=60).contains(seconds));
    let gift = seconds.map(Duration::from_secs).ok_or_else(|| Refusal::invalid("Give 5 to 60 seconds"))?;
    obey(&app, caller, &id, Act::GiveTime(gift)).await
}

async fn obey(app: &State, caller: Caller, id: &str, act: Act) -> Result<Response, Refusal> {
    let (id, user) = (game_id(id)?, caller.account.id);
    let effect = match app.hub.ask(move |hub| Ok((hub.act(user, id, &act), act))).await? {
        (Err(Refusal::NoSuch("game")), act) => {
            let (mut game, side) = seated(app.finished_game(id).await?, &caller)?;
            game.obey(side, &act, None, game.clocks.turn_began)?
        }
        (effect, _) => effect?,
    };
    let ignored = |reason| Json(json!({"ok": true, "ignored": reason})).into_response();
    Ok(match effect {
        Effect::Changed | Effect::Granted => ok().into_response(),
        Effect::Ignored(reason) => ignored(reason),
        Effect::Overtaken => ignored("Time had run out"),
    })
}

pub async fn say(
    app: State,
    Player(caller): Player,
    visitor: Visitor,
    Path(id): Path<String>,
    fields: Fields,
) -> Result<Json<Done>, Refusal> {
    let rooms = [("player", Room::Player), ("spectator", Room::Spectator)];
    let room = fields.choice("room", &rooms)?.unwrap_or(Room::Player);
    let (game, side) = seated(app.game(game_id(&id)?).await?, &caller)?;
    app.quotas.check_disk(visitor.limited_address())?;
    if caller.account.kind != Kind::Bot {
        let too_fast = Refusal::too_often("You are chatting too fast; wait a moment");
        app.chatter.take(caller.account.id, CHAT_RATE).map_err(too_fast)?;
    }
    let said = app.hub.ask(move |hub| {
        hub::say(hub, &caller, game.id, &game.players[!side], room, fields.text("text").unwrap_or_default())
    });
    said.await?;
    app.quotas.charge_disk(visitor.limited_address(), Stored::ChatLine);
    Ok(ok())
}

pub async fn chat(
    app: State,
    Player(caller): Player,
    Path(id): Path<String>,
) -> Result<Json<Vec<PastChatLine>>, Refusal> {
    let (game, _) = seated(app.game(game_id(&id)?).await?, &caller)?;
    app.read(move |db| chat::history(db, game.id, caller.account.id)).await.map(Json)
}
