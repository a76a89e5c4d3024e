//! A name that lasts: registering, signing in and out, passwords, and deleting one's account.

use axum::http::HeaderMap;
use axum::response::{AppendHeaders, IntoResponse, Response};
use rusqlite::Connection;
use secrecy::ExposeSecret;

use super::State;
use super::session::{count_newcomer, describe, require_page, show};
use crate::server::auth::{Caller, Guesser, Password, TokenHash, device_mark, new_token};
use crate::server::domain::{Account, Kind, Moment, Name, Refusal};
use crate::server::http::{BANNED, Cookie, Fields, Visitor, ok};
use crate::server::settings::Registration;
use crate::server::storage::accounts;
use crate::server::storage::tokens::{self, Bearer, Ticket};
use crate::server::wall_time;
use crate::translate::sentence;
use crate::wire::UserId;

const STALE_LINK: Refusal =
    Refusal::Denied("This link has been used, or has expired. Ask the site's operator for another");
const WRONG: Refusal = Refusal::Denied("The name or the password is wrong");

pub async fn register(
    app: State,
    visitor: Visitor,
    headers: HeaderMap,
    fields: Fields,
) -> Result<Response, Refusal> {
    require_page(&headers)?;
    let guest = match &visitor.caller {
        Ok(caller) if caller.account.kind == Kind::Guest => Some(caller.account.id),
        Ok(_) => return Err(Refusal::invalid("You have a name already. Sign out to register another")),
        Err(refusal) if *refusal == BANNED => return Err(BANNED),
        Err(_) => None,
    };
    let ticket = match (app.config().settings.registration, fields.text("ticket")) {
        (Registration::Open, _) => None,
        (Registration::Invite, Some(ticket)) => Some(TokenHash::of(ticket.trim())),
        (Registration::Invite, None) => {
            return Err(Refusal::Denied("Registering needs an invitation from the site's operator"));
        }
        (Registration::Closed, _) => return Err(Refusal::Denied("This site takes no new members")),
    };
    let name =
        Name::chosen(fields.required("name")?).map_err(|invalid| Refusal::invalid(sentence(invalid)))?;
    let password = Password::chosen(fields.required("password")?, name.as_str())?;
    // Once before the work of hashing, and once more when nothing can come between.
    let obstacle = move |db: &Connection, name: &Name, now: Moment| -> rusqlite::Result<Option<Refusal>> {
        if let Some(ticket) = ticket
            && tokens::ticket(db, ticket, now)? != Some(Ticket::Registration)
        {
            return Ok(Some(STALE_LINK));
        }
        if guest.map(|guest| accounts::password(db, guest)).transpose()?.flatten().is_some() {
            return Ok(Some(Refusal::invalid("You have a name already")));
        }
        Ok(accounts::find(db, name.as_str())?.map(|_| Refusal::invalid("That name is taken; choose another")))
    };
    let wanted = name.clone();
    app.read(move |db| obstacle(db, &wanted, wall_time())).await?.map_or(Ok(()), Err)?;
    // An invitation lets a whole club register from one room.
    if guest.is_none() && ticket.is_none() {
        count_newcomer(&app, &visitor)?;
    }
    let hash = app.hasher.hash(password).await?;
    let stored = hash.clone();
    let registered = app.write(move |db, now| {
        if let Some(refusal) = obstacle(db, &name, now)? {
            return Ok(Err(refusal));
        }
        let user = guest.map_or_else(|| accounts::add_guest(db, now).map(|guest| guest.id), Ok)?;
        ticket.map(|ticket| tokens::spend_ticket(db, ticket)).transpose()?;
        accounts::rename(db, user, &name)?;
        accounts::set_password(db, user, &stored).map(|()| Ok(user))
    });
    let user = registered.await??;
    if guest.is_none() {
        return sign_in(&app, user, &hash).await;
    }
    // A guest keeps their session, so that signing out leaves no second one in this browser.
    app.recheck(user).await?;
    let (account, device) =
        (app.account(user.as_str()).await?, app.cookies().set(Cookie::Device, &device_mark(&hash)));
    let visitor = Visitor { caller: visitor.caller.map(|caller| Caller { account, ..caller }), ..visitor };
    Ok((AppendHeaders([device]), show(app, visitor, headers).await?).into_response())
}

pub async fn login(
    app: State,
    visitor: Visitor,
    headers: HeaderMap,
    fields: Fields,
) -> Result<Response, Refusal> {
    require_page(&headers)?;
    let account = match app.account(fields.required("name")?).await {
        Err(Refusal::NoSuch(_)) => {
            return app.guesses.begin(Guesser::Stranger(visitor.address), None).and(Err(WRONG));
        }
        found => found?,
    };
    let hash = check_password(&app, &visitor, &headers, &account, fields.required("password")?).await?;
    if account.banned { Err(BANNED) } else { sign_in(&app, account.id, &hash).await }
}

/// Sets a password with the operator's link, and signs everybody else out of the account.
pub async fn reset(app: State, headers: HeaderMap, fields: Fields) -> Result<Response, Refusal> {
    require_page(&headers)?;
    let ticket = TokenHash::of(fields.required("ticket")?.trim());
    let Some(Ticket::Reset(user)) = app.read(move |db| tokens::ticket(db, ticket, wall_time())).await? else {
        return Err(STALE_LINK);
    };
    let account = app.account(user.as_str()).await?;
    if account.banned {
        return Err(BANNED);
    }
    replace_password(&app, user, Password::chosen(fields.required("password")?, &account.name)?, Some(ticket))
        .await
}

pub async fn change_password(
    app: State,
    visitor: Visitor,
    caller: Caller,
    headers: HeaderMap,
    fields: Fields,
) -> Result<Response, Refusal> {
    require_page(&headers)?;
    let password = Password::chosen(fields.required("newPassword")?, &caller.account.name)?;
    check_password(&app, &visitor, &headers, &caller.account, fields.required("password")?).await?;
    replace_password(&app, caller.account.id, password, None).await
}

/// Ends this browser's session, or with `everywhere` all of the account's. Programs' tokens stay.
pub async fn logout(
    app: State,
    caller: Caller,
    headers: HeaderMap,
    fields: Fields,
) -> Result<Response, Refusal> {
    require_page(&headers)?;
    let (user, everywhere) = (caller.account.id, fields.flag("everywhere"));
    let ended = app.write(move |db, _| match everywhere {
        true => tokens::revoke_all(db, user, Bearer::Browser),
        false => tokens::end_session(db, caller.token),
    });
    ended.await?;
    app.recheck(user).await?;
    Ok(signed_out(&app))
}

pub async fn delete(
    app: State,
    visitor: Visitor,
    caller: Caller,
    headers: HeaderMap,
    fields: Fields,
) -> Result<Response, Refusal> {
    require_page(&headers)?;
    match caller.account.kind {
        Kind::Guest => {}
        Kind::Member => drop(
            check_password(&app, &visitor, &headers, &caller.account, fields.required("password")?).await?,
        ),
        Kind::Person | Kind::Bot => {
            return Err(Refusal::Denied("The site's operator made this account, and can remove it"));
        }
    }
    // A task of its own, which a closed tab does not leave half done.
    let (shared, user) = (app.0.clone(), caller.account.id);
    let erased = tokio::spawn(async move {
        shared.write(move |db, _| accounts::set_banned(db, user, true)).await?;
        shared.recheck(user).await?;
        while !shared.write(move |db, _| accounts::erase_some(db, user)).await? {}
        Ok::<_, Refusal>(())
    });
    erased.await.map_err(|_panic| Refusal::Failed)??;
    Ok(signed_out(&app))
}

/// Returns the stored hash if the guess is right.
async fn check_password(
    app: &State,
    visitor: &Visitor,
    headers: &HeaderMap,
    account: &Account,
    guess: &str,
) -> Result<String, Refusal> {
    let user = account.id;
    let hash = app.read(move |db| accounts::password(db, user)).await?;
    let mark = app.cookies().get(Cookie::Device, headers).map(TokenHash::of);
    let known = hash.as_ref().is_some_and(|hash| mark == Some(TokenHash::of(&device_mark(hash))));
    let guesser = if known { Guesser::Device } else { Guesser::Stranger(visitor.address) };
    let attempt = app.guesses.begin(guesser, Some(user))?;
    let hash = hash.ok_or(WRONG)?;
    let verdict = app.hasher.matches(Password::guessed(guess), hash.clone()).await;
    match verdict {
        Ok(true) => app.guesses.pass(attempt, user),
        Ok(false) => {}
        Err(_) => app.guesses.forgive(attempt),
    }
    verdict?.then_some(hash).ok_or(WRONG)
}

async fn replace_password(
    app: &State,
    user: UserId,
    password: Password,
    ticket: Option<TokenHash>,
) -> Result<Response, Refusal> {
    let hash = app.hasher.hash(password).await?;
    let stored = hash.clone();
    let replaced = app.write(move |db, now| {
        if let Some(ticket) = ticket {
            if tokens::ticket(db, ticket, now)?.is_none() {
                return Ok(Err(STALE_LINK));
            }
            tokens::spend_ticket(db, ticket)?;
        }
        tokens::revoke_all(db, user, Bearer::Browser)?;
        accounts::set_password(db, user, &stored).map(Ok)
    });
    replaced.await??;
    sign_in(app, user, &hash).await
}

/// Starts a session, unless the password has changed since `hash` was checked.
async fn sign_in(app: &State, user: UserId, hash: &str) -> Result<Response, Refusal> {
    let ((token, token_hash), checked) = (new_token().map_err(|_| Refusal::Failed)?, hash.to_owned());
    let account = app.write(move |db, now| {
        if accounts::password(db, user)? != Some(checked) {
            return Ok(None);
        }
        tokens::add(db, user, token_hash, Bearer::Browser, now)?;
        accounts::by_id(db, user)
    });
    let account = account.await?.ok_or(WRONG)?;
    app.recheck(user).await?;
    let cookies = [(Cookie::Session, token.expose_secret()), (Cookie::Device, &device_mark(hash))]
        .map(|(cookie, value)| app.cookies().set(cookie, value));
    Ok((AppendHeaders(cookies), describe(app, Some(&account)).await?).into_response())
}

fn signed_out(app: &State) -> Response {
    ([app.cookies().set(Cookie::Session, "")], ok()).into_response()
}
