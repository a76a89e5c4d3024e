//! Who is making a request: their address, and their account if they are signed in.

use std::net::IpAddr;

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use axum::http::{HeaderMap, header};

use super::address::{Peer, network, origin};
use super::app::App;
use super::cookies::Cookie;
use super::desk::Asker;
use super::turns::Turn;
use crate::server::auth::{Caller, TokenHash};
use crate::server::domain::Refusal;
use crate::server::hub::Viewer;
use crate::wire::UserId;

pub const BANNED: Refusal = Refusal::Denied("This account is banned");

#[derive(Debug, Clone)]
pub struct Visitor {
    /// The client's address, reduced by [`network`] to the key for per-address limits.
    pub address: IpAddr,
    /// The signed-in account, or the error that explains why there is none.
    pub caller: Result<Caller, Refusal>,
    /// This request's permit from its address's queue.
    pub turn: Turn,
}

impl Visitor {
    pub fn identify(app: &App, Peer(peer): Peer, headers: &HeaderMap) -> Result<Self, Refusal> {
        let address = network(origin(&app.config().settings, peer, headers));
        let cookie = |cookie| app.cookies().get(cookie, headers);
        let token = bearer(headers).or_else(|| cookie(Cookie::Session)).or_else(|| cookie(Cookie::Unmarked));
        let caller = match token {
            None => Err(Refusal::SignedOut("Missing authorization header")),
            Some(token) => match app.holder(TokenHash::of(token))? {
                Some(caller) if caller.account.banned => Err(BANNED),
                caller => caller.ok_or(Refusal::SignedOut("No such token")),
            },
        };
        Ok(Self { address, caller, turn: Turn::default() })
    }

    pub fn user(&self) -> Option<UserId> {
        self.caller.as_ref().ok().map(|caller| caller.account.id)
    }

    /// The address that this request's quotas are charged to. `None` for an account that the operator
    /// created, which is exempt.
    pub fn limited_address(&self) -> Option<IpAddr> {
        let has_token = self.caller.as_ref().is_ok_and(|caller| caller.account.kind.is_trusted());
        (!has_token).then_some(self.address)
    }

    pub fn asker(&self) -> Asker {
        (self.clone().viewer().party(), self.address)
    }

    pub fn viewer(self) -> Viewer {
        self.caller.map_or(Viewer::Unknown(self.address), Viewer::Known)
    }
}

impl<S: Sync> FromRequestParts<S> for Visitor {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Refusal> {
        parts.extensions.get().cloned().ok_or(Refusal::Failed)
    }
}

impl<S: Sync> FromRequestParts<S> for Caller {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, Refusal> {
        Visitor::from_request_parts(parts, state).await?.caller
    }
}

fn bearer(headers: &HeaderMap) -> Option<&str> {
    let (scheme, token) = headers.get(header::AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| token.trim())
}
