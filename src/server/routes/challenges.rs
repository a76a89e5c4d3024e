//! Making and answering challenges and seeks.

use std::time::Duration;

use axum::Json;
use axum::extract::Path;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};

use super::{State, terms};
use crate::server::auth::Caller;
use crate::server::domain::{BOT_NAME, Kind, Reach, Refusal};
use crate::server::http::{Fields, Stored, Visitor, ndjson, ok};
use crate::server::hub::{Feed, Proposal};
use crate::server::view::line;
use crate::wire::{self, ChallengeList, DeclineReason, Done, GameId, TimeControl};

/// The bot's level for each of the eight levels of Lichess's AI.
const AI_LEVELS: [u8; 8] = [1, 4, 7, 9, 11, 14, 17, 20];

/// How long `/api/challenge/ai` waits for the bot to accept.
const AI_PATIENCE: Duration = Duration::from_secs(20);

fn proposal(app: &State, reach: Reach, fields: &Fields) -> Result<Proposal, Refusal> {
    Ok(Proposal {
        reach,
        terms: terms::terms(fields, app.config().rules)?,
        wish: terms::wish(fields)?,
        rematch_of: fields.text("rematchOf").map(super::game_id).transpose()?,
        held: fields.flag("keepAliveStream"),
        stay: fields.flag("stay"),
    })
}

fn challenge_id(text: &str) -> Result<GameId, Refusal> {
    text.parse().map_err(|_| Refusal::NoSuch("challenge"))
}

/// Creates a challenge if the caller's address is within its quotas. Also returns a stream if the request
/// keeps the challenge open.
async fn submit(
    app: &State,
    caller: Caller,
    visitor: &Visitor,
    proposal: Proposal,
) -> Result<(wire::Challenge, Option<Feed>), Refusal> {
    let address = visitor.limited_address();
    app.quotas.check_disk(address)?;
    let made = app.hub.ask(move |hub| hub.challenge_from(address, &caller, proposal)).await?;
    app.quotas.charge_disk(address, Stored::Game);
    Ok(made)
}

async fn propose(
    app: State,
    caller: Caller,
    visitor: Visitor,
    proposal: Proposal,
    fields: &Fields,
) -> Result<Response, Refusal> {
    let (challenge, feed) = submit(&app, caller, &visitor, proposal).await?;
    let answer = terms::with_notes(challenge, fields);
    let Some(mut feed) = feed else { return Ok(Json(answer).into_response()) };
    if let Some(first) = feed.opening.first_mut() {
        *first = line(&answer);
    }
    Ok(ndjson(feed))
}

pub async fn create(
    app: State,
    caller: Caller,
    visitor: Visitor,
    Path(name): Path<String>,
    fields: Fields,
) -> Result<Response, Refusal> {
    let target = match app.account(&name).await {
        Err(Refusal::NoSuch(_)) => return Err(Refusal::invalid("No such user; check the name")),
        Ok(target) if target.banned => return Err(Refusal::invalid(format!("{} is banned", target.name))),
        found => found?,
    };
    let proposal = proposal(&app, Reach::Named(target), &fields)?;
    propose(app, caller, visitor, proposal, &fields).await
}

pub async fn open(app: State, caller: Caller, visitor: Visitor, fields: Fields) -> Result<Response, Refusal> {
    let proposal = proposal(&app, Reach::Open, &fields)?;
    propose(app, caller, visitor, proposal, &fields).await
}

pub async fn seek(app: State, caller: Caller, visitor: Visitor, fields: Fields) -> Result<Response, Refusal> {
    if caller.account.kind == Kind::Bot {
        return Err(Refusal::invalid("Bots get their games by challenge"));
    }
    let proposal = proposal(&app, Reach::Seek, &fields)?;
    let held = !proposal.stay && matches!(proposal.terms.time_control, TimeControl::Clock { .. });
    propose(app, caller, visitor, Proposal { held, ..proposal }, &fields).await
}

/// Challenges the bot and waits for its answer, since callers expect a game at once.
pub async fn against_the_bot(
    app: State,
    caller: Caller,
    visitor: Visitor,
    fields: Fields,
) -> Result<Response, Refusal> {
    let mut proposal =
        Proposal { held: true, ..proposal(&app, Reach::Named(app.bot.account.clone()), &fields)? };
    let level = fields.number("level", 1..=AI_LEVELS.len())?.map(|level| AI_LEVELS[level - 1]);
    proposal.terms.level = proposal.terms.level.or(level);

    let user = caller.account.id;
    let (challenge, feed) = submit(&app, caller, &visitor, proposal).await?;
    visitor.turn.end();
    if let Some(mut feed) = feed {
        let _ = tokio::time::timeout(AI_PATIENCE, async { while feed.news.recv().await.is_some() {} }).await;
    }
    let game = app
        .hub
        .ask(move |hub| Ok(hub.scene().playing(user).into_iter().find(|game| game.game_id == challenge.id)))
        .await?;
    let game = game.ok_or_else(|| Refusal::invalid(format!("{BOT_NAME} is away or has declined")))?;
    Ok((StatusCode::CREATED, Json(terms::with_notes(game, &fields))).into_response())
}

pub async fn answer(
    app: State,
    caller: Caller,
    visitor: Visitor,
    Path((id, answer)): Path<(String, String)>,
    fields: Fields,
) -> Result<Json<Done>, Refusal> {
    let (id, user) = (challenge_id(&id)?, caller.account.id);
    let (address, starts_game) = (visitor.limited_address(), answer == "accept");
    if starts_game {
        app.quotas.check_disk(address)?;
    }
    let answered = app.hub.ask(move |hub| match answer.as_str() {
        "accept" => hub.accept_from(address, &caller, id, terms::wish(&fields)?),
        "decline" => {
            hub.decline(user, id, DeclineReason::from_key(fields.text("reason").unwrap_or_default()))
        }
        "cancel" => hub.cancel(user, id),
        _ => Err(Refusal::NoSuch("command")),
    });
    answered.await?;
    if starts_game {
        app.quotas.charge_disk(address, Stored::Game);
    }
    Ok(ok())
}

pub async fn list(app: State, caller: Caller) -> Result<Json<ChallengeList>, Refusal> {
    app.hub.ask(move |hub| Ok(Json(hub.scene().challenges_of(caller.account.id, false)))).await
}

pub async fn show(
    app: State,
    visitor: Visitor,
    Path(id): Path<String>,
) -> Result<Json<wire::Challenge>, Refusal> {
    let id = challenge_id(&id)?;
    app.hub.ask(move |hub| hub.scene().challenge(id, visitor.user())).await.map(Json)
}
