//! Routes for members: registering, signing in and out, passwords, and deleting one's account.

use std::time::{Duration, Instant};

use axum::extract::State;
use axum::response::{AppendHeaders, IntoResponse, Response};
use rusqlite::Connection;
use secrecy::ExposeSecret;

use super::form::{AccountForm, WRONG_PASSWORD};
use super::session::{check_new_guest_rate, describe, show};
use crate::convert::sentence;
use crate::server::auth::{Caller, Password, TokenHash, new_token};
use crate::server::domain::{AccountKind, ApiError, Name, Timestamp};
use crate::server::http::{App, BANNED, Cookie, Visitor, ok};
use crate::server::settings::Registration;
use crate::server::storage::tokens::{self, TicketPurpose, TokenKind};
use crate::server::storage::{accounts, erasure, in_transaction};
use crate::server::wall_time;
use crate::wire::UserId;

const STALE_LINK: ApiError =
    ApiError::Denied("This link has been used, or has expired. Ask the site's operator for another");

/// How long the response to a deletion waits for the files to be purged. After that, the purge continues in
/// the background.
const PURGE_TIMEOUT: Duration = Duration::from_secs(5);
const PURGE_POLL: Duration = Duration::from_millis(100);

/// The evidence that allows a caller to set an account's password.
enum PasswordChangeProof {
    /// The ticket of the operator's reset link.
    Link(TokenHash),
    /// The stored hash that their old password matched.
    OldPassword(String),
}

/// Makes a member. With `check`, only answers whether this visitor could register with their ticket.
pub async fn register(form: AccountForm) -> Result<Response, ApiError> {
    let AccountForm { app, visitor, params, .. } = &form;
    let guest = match &visitor.caller {
        Ok(caller) if caller.account.kind == AccountKind::Guest => Some(caller.account.id),
        Ok(_) => return Err(ApiError::invalid("You have a name already. Sign out to register another")),
        Err(error) if *error == BANNED => return Err(BANNED),
        Err(_) => None,
    };
    let ticket = match (app.config().settings.registration, params.text("ticket")) {
        (Registration::Open, _) => None,
        (Registration::Invite, Some(ticket)) => Some(TokenHash::of(ticket.trim())),
        (Registration::Invite, None) => {
            return Err(ApiError::Denied("Registering needs an invitation from the site's operator"));
        }
        (Registration::Closed, _) => return Err(ApiError::Denied("This site takes no new members")),
    };
    if params.flag("check") {
        if let Some(ticket) = ticket
            && app.read(move |db| tokens::ticket(db, ticket, wall_time())).await?
                != Some(TicketPurpose::Registration)
        {
            return Err(STALE_LINK);
        }
        return Ok(ok().into_response());
    }
    let name =
        Name::chosen(params.required("name")?).map_err(|invalid| ApiError::invalid(sentence(invalid)))?;
    let password = Password::chosen(params.required("password")?, name.as_str())?;
    // Checked twice: before the slow password hash, and again inside the write transaction, where nothing can
    // race with it.
    let find_conflict =
        move |db: &Connection, name: &Name, now: Timestamp| -> rusqlite::Result<Option<ApiError>> {
            if let Some(ticket) = ticket
                && tokens::ticket(db, ticket, now)? != Some(TicketPurpose::Registration)
            {
                return Ok(Some(STALE_LINK));
            }
            let stored = guest.map(|guest| accounts::by_id(db, guest)).transpose()?.flatten();
            if stored.is_some_and(|account| account.kind != AccountKind::Guest) {
                return Ok(Some(ApiError::invalid("You have a name already")));
            }
            Ok(accounts::owner_of_name(db, name)?
                .map(|_| ApiError::invalid("That name is taken; choose another")))
        };
    let wanted = name.clone();
    if let Some(error) = app.read(move |db| find_conflict(db, &wanted, wall_time())).await? {
        return Err(error);
    }
    // Registering with an invitation skips the per-address limit, so that a whole club can register from one
    // room.
    if guest.is_none() && ticket.is_none() {
        check_new_guest_rate(app, visitor)?;
    }
    let hash = app.hasher.hash(password).await?;
    let stored = hash.clone();
    let registered = app.write(move |db, now| {
        if let Some(error) = find_conflict(db, &name, now)? {
            return Ok(Err(error));
        }
        let user = guest.map_or_else(|| accounts::add_guest(db, now).map(|guest| guest.id), Ok)?;
        if let Some(ticket) = ticket {
            tokens::spend_ticket(db, ticket)?;
        }
        accounts::rename(db, user, &name)?;
        accounts::set_password(db, user, &stored).map(|()| Ok(user))
    });
    let user = registered.await??;
    if guest.is_none() {
        return sign_in(&form, user, &hash).await;
    }
    // A guest keeps their existing session. A second session would stay valid after this browser signs out.
    app.refresh_account(user).await?;
    let (account, device) = (app.account(user.as_str()).await?, form.device_cookie(&hash));
    let AccountForm { app, visitor, headers, .. } = form;
    let visitor = Visitor { caller: visitor.caller.map(|caller| Caller { account, ..caller }), ..visitor };
    Ok((AppendHeaders([device]), show(State(app), visitor, headers).await?).into_response())
}

pub async fn login(form: AccountForm) -> Response {
    let signed_in = async {
        let account = match form.app.account(form.params.required("name")?).await {
            Err(ApiError::NotFound(_)) => {
                return form.app.login_throttle.begin(form.unknown_client(), None).and(Err(WRONG_PASSWORD));
            }
            found => found?,
        };
        let hash = form.check_password(account.id).await?;
        if account.banned {
            return Err(BANNED);
        }
        leave_guest(&form).await?;
        sign_in(&form, account.id, &hash).await
    };
    signed_in.await.unwrap_or_else(|error| (AppendHeaders(form.tries_cookie()), error).into_response())
}

/// Sets a password with the operator's reset link, and ends all of the account's other sessions. With
/// `check`, only answers whether the link is still valid.
pub async fn reset(form: AccountForm) -> Result<Response, ApiError> {
    let AccountForm { app, params, .. } = &form;
    let ticket = TokenHash::of(params.required("ticket")?.trim());
    let Some(TicketPurpose::Reset(user)) =
        app.read(move |db| tokens::ticket(db, ticket, wall_time())).await?
    else {
        return Err(STALE_LINK);
    };
    let account = app.account(user.as_str()).await?;
    if account.banned {
        return Err(BANNED);
    }
    if params.flag("check") {
        return Ok(ok().into_response());
    }
    let password = Password::chosen(params.required("password")?, &account.name)?;
    leave_guest(&form).await?;
    replace_password(&form, user, password, PasswordChangeProof::Link(ticket)).await
}

pub async fn change_password(
    Caller { account, .. }: Caller,
    form: AccountForm,
) -> Result<Response, ApiError> {
    let password = Password::chosen(form.params.required("newPassword")?, &account.name)?;
    let checked = form.check_password(account.id).await?;
    replace_password(&form, account.id, password, PasswordChangeProof::OldPassword(checked)).await
}

/// Ends this browser's session, or with `everywhere` all of the account's sessions. API tokens stay valid.
pub async fn logout(
    caller: Caller,
    AccountForm { app, params, .. }: AccountForm,
) -> Result<Response, ApiError> {
    let (user, everywhere) = (caller.account.id, params.flag("everywhere"));
    let ended = app.write(move |db, _| match everywhere {
        true => tokens::revoke_all(db, user, TokenKind::Browser),
        false => tokens::end_session(db, caller.token),
    });
    ended.await?;
    app.refresh_account(user).await?;
    Ok(signed_out(&app))
}

/// Deletes the caller's account. Once the deletion has begun, the hub finishes it, even after a closed tab, a
/// full disk or a crash.
pub async fn delete(Caller { account, .. }: Caller, form: AccountForm) -> Result<Response, ApiError> {
    let (app, user) = (&form.app, account.id);
    match account.kind {
        AccountKind::Guest => {}
        AccountKind::Member => drop(form.check_password(user).await?),
        AccountKind::Person | AccountKind::Bot => {
            return Err(ApiError::Denied("The site's operator made this account, and can remove it"));
        }
    }
    let begun = app.hub.ask(move |hub| {
        hub.write(|db| in_transaction(db, |db| accounts::begin_removal(db, user)))
            .map(|()| hub.refresh_account(user).ok())
    });
    begun.await?;
    let delayed = |_| {
        ApiError::invalid(
            "The account is closed, and will be deleted as soon as the server can write to its database",
        )
    };
    while !app.hub.ask(move |hub| hub.erase(user)).await.map_err(delayed)? {}
    // Waiting is no work, so the next request from this address may start.
    form.visitor.permit.release();
    // The account is already deleted, so an error while waiting does not matter.
    let _ = wait_for_purge(app).await;
    Ok(signed_out(app))
}

async fn wait_for_purge(app: &App) -> Result<(), ApiError> {
    let deleted = app.read(erasure::progress).await?.deleted;
    let began = Instant::now();
    while app.read(erasure::progress).await?.purged < deleted && began.elapsed() < PURGE_TIMEOUT {
        tokio::time::sleep(PURGE_POLL).await;
    }
    Ok(())
}

/// Prepares a guest for signing in to another account. That replaces the guest's cookie, which is their only
/// access to their games. So their challenges are withdrawn, and with `unlessPlaying` a guest who has a
/// running game is refused. Both happen in one job on the hub, so that no challenge can become a game in
/// between.
async fn leave_guest(AccountForm { app, visitor, params, .. }: &AccountForm) -> Result<(), ApiError> {
    let guest = match &visitor.caller {
        Ok(Caller { account, .. }) if account.kind == AccountKind::Guest => account.id,
        _ => return Ok(()),
    };
    // On a members-only site a guest can neither finish nor resign a game, so refusing would lock them out.
    let protects_games = params.flag("unlessPlaying") && !app.config().settings.members_only;
    let left = app.hub.ask(move |hub| {
        if protects_games && hub.snapshot().is_playing(guest) {
            return Err(ApiError::invalid(
                "Finish or resign the games that you are playing as a guest first",
            ));
        }
        hub.withdraw_from_lobby(guest)
    });
    left.await
}

async fn replace_password(
    form: &AccountForm,
    user: UserId,
    password: Password,
    proof: PasswordChangeProof,
) -> Result<Response, ApiError> {
    let hash = form.app.hasher.hash(password).await?;
    let stored = hash.clone();
    let replaced = form.app.write(move |db, now| {
        // Check again, since a reset or another change may have happened while the new password was being
        // hashed.
        match proof {
            PasswordChangeProof::Link(ticket) if tokens::ticket(db, ticket, now)?.is_none() => {
                return Ok(Err(STALE_LINK));
            }
            PasswordChangeProof::OldPassword(checked)
                if accounts::password(db, user)?.as_ref() != Some(&checked) =>
            {
                return Ok(Err(WRONG_PASSWORD));
            }
            PasswordChangeProof::Link(_) | PasswordChangeProof::OldPassword(_) => {}
        }
        tokens::revoke_all(db, user, TokenKind::Browser)?;
        accounts::set_password(db, user, &stored).map(Ok)
    });
    replaced.await??;
    sign_in(form, user, &hash).await
}

/// Starts a session, unless the password has changed since `hash` was checked.
async fn sign_in(form: &AccountForm, user: UserId, hash: &str) -> Result<Response, ApiError> {
    let app = &form.app;
    let ((token, token_hash), checked) = (new_token().map_err(|_| ApiError::Internal)?, hash.to_owned());
    let account = app.write(move |db, now| {
        if accounts::password(db, user)? != Some(checked) {
            return Ok(None);
        }
        tokens::add(db, user, token_hash, TokenKind::Browser, now)?;
        accounts::by_id(db, user)
    });
    let account = account.await?.ok_or(WRONG_PASSWORD)?;
    app.refresh_account(user).await?;
    let cookies = [app.cookies().set(Cookie::Session, token.expose_secret()), form.device_cookie(hash)];
    Ok((AppendHeaders(cookies), describe(app, Some(&account)).await?).into_response())
}

fn signed_out(app: &App) -> Response {
    ([app.cookies().set(Cookie::Session, "")], ok()).into_response()
}
