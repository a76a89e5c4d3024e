//! Making and answering challenges and seeks.

use std::time::Duration;

use axum::Json;
use axum::extract::Path;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};

use super::{AppState, terms};
use crate::server::auth::Caller;
use crate::server::domain::{AccountKind, ApiError, BOT_NAME, ChallengeTarget};
use crate::server::http::{DiskWrite, Params, Visitor, ndjson, ok};
use crate::server::hub::{ChallengeRequest, Subscription};
use crate::server::view::line;
use crate::wire::{self, ChallengeList, DeclineReason, Done, GameId, TimeControl};

/// The bot's level for each of the eight levels of Lichess's AI.
const AI_LEVELS: [u8; 8] = [1, 4, 7, 9, 11, 14, 17, 20];

/// How long `/api/challenge/ai` waits for the bot to accept.
const AI_ACCEPT_TIMEOUT: Duration = Duration::from_secs(20);

fn challenge_request(
    app: &AppState,
    open_to: ChallengeTarget,
    params: &Params,
) -> Result<ChallengeRequest, ApiError> {
    Ok(ChallengeRequest {
        open_to,
        terms: terms::terms(params, app.config().rules)?,
        color_choice: terms::color_choice(params)?,
        rematch_of: params.text("rematchOf").map(super::game_id).transpose()?,
        held: params.flag("keepAliveStream"),
        owner_waits: params.flag("stay"),
    })
}

fn challenge_id(text: &str) -> Result<GameId, ApiError> {
    text.parse().map_err(|_| ApiError::NotFound("challenge"))
}

/// Creates a challenge if the caller's address is within its quotas. Also returns a stream if the request
/// keeps the challenge open.
async fn submit(
    app: &AppState,
    caller: Caller,
    visitor: &Visitor,
    challenge_request: ChallengeRequest,
) -> Result<(wire::Challenge, Option<Subscription>), ApiError> {
    let address = visitor.limited_address();
    app.quotas.check_disk(address)?;
    let made = app.hub.ask(move |hub| hub.challenge_from(address, &caller, challenge_request)).await?;
    app.quotas.charge_disk(address, DiskWrite::Game);
    Ok(made)
}

async fn propose(
    app: AppState,
    caller: Caller,
    visitor: Visitor,
    challenge_request: ChallengeRequest,
    params: &Params,
) -> Result<Response, ApiError> {
    let (challenge, subscription) = submit(&app, caller, &visitor, challenge_request).await?;
    let answer = terms::with_notes(challenge, params);
    let Some(mut subscription) = subscription else { return Ok(Json(answer).into_response()) };
    if let Some(first) = subscription.initial_lines.first_mut() {
        *first = line(&answer);
    }
    Ok(ndjson(subscription))
}

pub async fn create(
    app: AppState,
    caller: Caller,
    visitor: Visitor,
    Path(name): Path<String>,
    params: Params,
) -> Result<Response, ApiError> {
    let target = match app.account(&name).await {
        Err(ApiError::NotFound(_)) => return Err(ApiError::invalid("No such user; check the name")),
        Ok(target) if target.banned => return Err(ApiError::invalid(format!("{} is banned", target.name))),
        found => found?,
    };
    let challenge_request = challenge_request(&app, ChallengeTarget::Named(target), &params)?;
    propose(app, caller, visitor, challenge_request, &params).await
}

pub async fn open(
    app: AppState,
    caller: Caller,
    visitor: Visitor,
    params: Params,
) -> Result<Response, ApiError> {
    let challenge_request = challenge_request(&app, ChallengeTarget::Open, &params)?;
    propose(app, caller, visitor, challenge_request, &params).await
}

pub async fn seek(
    app: AppState,
    caller: Caller,
    visitor: Visitor,
    params: Params,
) -> Result<Response, ApiError> {
    if caller.account.kind == AccountKind::Bot {
        return Err(ApiError::invalid("Bots get their games by challenge"));
    }
    let challenge_request = challenge_request(&app, ChallengeTarget::Seek, &params)?;
    let held = !challenge_request.owner_waits
        && matches!(challenge_request.terms.time_control, TimeControl::Clock { .. });
    propose(app, caller, visitor, ChallengeRequest { held, ..challenge_request }, &params).await
}

/// Challenges the bot and waits for its answer, since callers expect a game at once.
pub async fn against_the_bot(
    app: AppState,
    caller: Caller,
    visitor: Visitor,
    params: Params,
) -> Result<Response, ApiError> {
    let mut challenge_request = ChallengeRequest {
        held: true,
        ..challenge_request(&app, ChallengeTarget::Named(app.bot.account.clone()), &params)?
    };
    let level = params.number("level", 1..=AI_LEVELS.len())?.map(|level| AI_LEVELS[level - 1]);
    challenge_request.terms.level = challenge_request.terms.level.or(level);

    let user = caller.account.id;
    let (challenge, subscription) = submit(&app, caller, &visitor, challenge_request).await?;
    visitor.permit.release();
    if let Some(mut subscription) = subscription {
        let _ = tokio::time::timeout(AI_ACCEPT_TIMEOUT, async {
            while subscription.updates.recv().await.is_some() {}
        })
        .await;
    }
    let game = app
        .hub
        .ask(move |hub| {
            Ok(hub.snapshot().playing(user).into_iter().find(|game| game.game_id == challenge.id))
        })
        .await?;
    let game = game.ok_or_else(|| ApiError::invalid(format!("{BOT_NAME} is away or has declined")))?;
    Ok((StatusCode::CREATED, Json(terms::with_notes(game, &params))).into_response())
}

pub async fn answer(
    app: AppState,
    caller: Caller,
    visitor: Visitor,
    Path((id, answer)): Path<(String, String)>,
    params: Params,
) -> Result<Json<Done>, ApiError> {
    let (id, user) = (challenge_id(&id)?, caller.account.id);
    let (address, starts_game) = (visitor.limited_address(), answer == "accept");
    if starts_game {
        app.quotas.check_disk(address)?;
    }
    let answered = app.hub.ask(move |hub| match answer.as_str() {
        "accept" => hub.accept_from(address, &caller, id, terms::color_choice(&params)?),
        "decline" => {
            hub.decline(user, id, DeclineReason::from_key(params.text("reason").unwrap_or_default()))
        }
        "cancel" => hub.cancel(user, id),
        _ => Err(ApiError::NotFound("command")),
    });
    answered.await?;
    if starts_game {
        app.quotas.charge_disk(address, DiskWrite::Game);
    }
    Ok(ok())
}

pub async fn list(app: AppState, caller: Caller) -> Result<Json<ChallengeList>, ApiError> {
    app.hub.ask(move |hub| Ok(Json(hub.snapshot().challenges_of(caller.account.id, false)))).await
}

pub async fn show(
    app: AppState,
    visitor: Visitor,
    Path(id): Path<String>,
) -> Result<Json<wire::Challenge>, ApiError> {
    let id = challenge_id(&id)?;
    app.hub.ask(move |hub| hub.snapshot().challenge(id, visitor.user())).await.map(Json)
}
