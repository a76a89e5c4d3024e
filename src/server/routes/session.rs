//! Routes for the current session and the site's settings, for creating a guest, and for the health check.

use std::time::Duration;

use axum::Json;
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use secrecy::ExposeSecret;
use serde_json::{Value, json};

use super::AppState;
use crate::server::auth::{TokenHash, new_token};
use crate::server::domain::{
    ABSENCE_GRACE, Account, AccountKind, ApiError, MOVE_WITHIN, Rating, absence_limit, first_move_within,
};
use crate::server::http::{App, BANNED, Cookie, Visitor, is_from_page};
use crate::server::rate::Rate;
use crate::server::storage::accounts;
use crate::server::storage::tokens::{self, TokenKind};
use crate::server::view::account;

const HOUR: Duration = Duration::from_secs(3600);

pub(super) async fn describe(app: &App, user: Option<&Account>) -> Result<Json<Value>, ApiError> {
    let (config, id) = (app.config(), app.bot.account.id);
    let (settings, limits) = (&config.settings, &config.settings.limits);
    let mut bot = json!(config.levels);
    bot["name"] = json!(&*app.bot.account.name);
    bot["online"] = app.hub.ask(move |hub| Ok(hub.streams().is_online(id))).await?.into();
    bot["ratings"] = (1..).map_while(Rating::fixed_rating).map(|rating| rating.points()).collect();
    bot["limits"] = json!(limits.bot_limits.map(|bot| json!({
        "takebacks": bot.takebacks,
        "firstMove": bot.abort_if_present.then_some(bot.abort_after.as_secs()),
        "firstMoveAway": (ABSENCE_GRACE + bot.abort_after).as_secs(),
        "move": bot.max_idle.as_secs(),
    })));

    let by_clock = |limit: &dyn Fn(bool) -> Option<Duration>| {
        let [clock, no_clock] = [true, false].map(|real_time| limit(real_time).map(|limit| limit.as_secs()));
        json!({"clock": clock, "noClock": no_clock})
    };
    let kind = user.map_or(AccountKind::Guest, |user| user.kind);
    let guest_absence = limits.guest_absence.filter(|_| kind == AccountKind::Guest);
    Ok(Json(json!({
        "user": user.map(account::own),
        "rules": config.rules.to_string(),
        "bot": bot,
        "registration": settings.registration,
        "membersOnly": settings.members_only,
        "limits": {
            "absence": by_clock(&|real_time| absence_limit(real_time, guest_absence).filter(|_| !kind.is_trusted())),
            "firstMove": by_clock(&|real_time| Some(first_move_within(real_time))),
            "move": MOVE_WITHIN.as_secs(),
            "games": limits.games_for(kind),
        },
    })))
}

/// Describes the session. Also sets the session cookie again, which renews its expiry and copies a legacy
/// cookie to the current name.
pub async fn show(app: AppState, visitor: Visitor, headers: HeaderMap) -> Result<Response, ApiError> {
    let caller = visitor.caller.as_ref().ok();
    let held = [Cookie::Session, Cookie::Legacy].into_iter().filter_map(|it| app.cookies().get(it, &headers));
    let mut held = held.filter(|token| caller.is_some_and(|caller| caller.token == TokenHash::of(token)));
    let cookie = held.next().map(|token| [app.cookies().set(Cookie::Session, token)]);
    let mut session = describe(&app, caller.map(|caller| &caller.account)).await?;
    session["banned"] = (visitor.caller.as_ref().err() == Some(&BANNED)).into();
    Ok((cookie, session).into_response())
}

pub async fn guest(app: AppState, visitor: Visitor, headers: HeaderMap) -> Result<Response, ApiError> {
    require_page(&headers)?;
    match visitor.caller {
        Ok(_) => return show(app, visitor, headers).await,
        Err(error) if error == BANNED => return Err(error),
        Err(_) => check_new_guest_rate(&app, &visitor)?,
    }
    let (token, hash) = new_token().map_err(|_| ApiError::Internal)?;
    let guest = app.write(move |db, now| {
        let guest = accounts::add_guest(db, now)?;
        tokens::add(db, guest.id, hash, TokenKind::Browser, now).map(|()| guest)
    });
    let session = describe(&app, Some(&guest.await?)).await?;
    Ok(([app.cookies().set(Cookie::Session, token.expose_secret())], session).into_response())
}

/// Requires the page's own header, so that another site cannot sign a browser in or out.
pub(super) fn require_page(headers: &HeaderMap) -> Result<(), ApiError> {
    is_from_page(headers)
        .then_some(())
        .ok_or(ApiError::Denied("Signing in or out needs the header X-Trapchess: 1"))
}

pub(super) fn check_new_guest_rate(app: &App, visitor: &Visitor) -> Result<(), ApiError> {
    let max = app.config().settings.limits.guests_per_address.get();
    let too_many =
        format!("Too many new guests from your address: the limit is {max} an hour. Try again later");
    app.guest_limiter
        .take(visitor.address, Rate { interval: HOUR / max, burst: max })
        .map_err(ApiError::rate_limited(too_many))
}

/// The health check. It is public, so the cause of a failure appears only in the log.
pub async fn health(app: AppState) -> Result<(StatusCode, &'static str), ApiError> {
    Ok(match app.hub.ask(|hub| Ok(hub.snapshot().render_context().paused)).await? {
        true => {
            (StatusCode::SERVICE_UNAVAILABLE, "the server cannot store games, so their clocks are paused\n")
        }
        false => (StatusCode::OK, "ok\n"),
    })
}
