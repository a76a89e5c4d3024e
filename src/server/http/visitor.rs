//! Who is making a request: their address, and their account if they are signed in.

use std::net::{IpAddr, Ipv6Addr, SocketAddr};
use std::sync::Once;

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use axum::http::{HeaderMap, header};
use tracing::warn;

use super::analysis_quota::Requester;
use super::app::App;
use super::cookies::Cookie;
use super::queues::RequestPermit;
use crate::server::Settings;
use crate::server::auth::{Caller, TokenHash};
use crate::server::domain::ApiError;
use crate::server::hub::Viewer;
use crate::wire::UserId;

pub const BANNED: ApiError = ApiError::Denied("This account is banned");

#[derive(Debug, Clone)]
pub struct Visitor {
    /// The client's address, reduced by [`network`] to the key for per-address limits.
    pub address: IpAddr,
    /// The signed-in account, or the error that explains why there is none.
    pub caller: Result<Caller, ApiError>,
    /// This request's permit from its address's queue.
    pub permit: RequestPermit,
}

impl Visitor {
    pub fn identify(
        app: &App,
        PeerAddress(peer): PeerAddress,
        headers: &HeaderMap,
    ) -> Result<Self, ApiError> {
        let address = network(origin(&app.config().settings, peer, headers));
        let cookie = |cookie| app.cookies().get(cookie, headers);
        let token = bearer(headers).or_else(|| cookie(Cookie::Session)).or_else(|| cookie(Cookie::Legacy));
        let caller = match token {
            None => Err(ApiError::Unauthorized("Missing authorization header")),
            Some(token) => match app.holder(TokenHash::of(token))? {
                Some(caller) if caller.account.banned => Err(BANNED),
                caller => caller.ok_or(ApiError::Unauthorized("No such token")),
            },
        };
        Ok(Self { address, caller, permit: RequestPermit::default() })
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

    pub fn requester(&self) -> Requester {
        (self.clone().viewer().client_key(), self.address)
    }

    pub fn viewer(self) -> Viewer {
        self.caller.map_or(Viewer::Anonymous(self.address), Viewer::SignedIn)
    }
}

impl<S: Sync> FromRequestParts<S> for Visitor {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, ApiError> {
        parts.extensions.get().cloned().ok_or(ApiError::Internal)
    }
}

impl<S: Sync> FromRequestParts<S> for Caller {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, ApiError> {
        Visitor::from_request_parts(parts, state).await?.caller
    }
}

fn bearer(headers: &HeaderMap) -> Option<&str> {
    let (scheme, token) = headers.get(header::AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| token.trim())
}

/// The IP address at the other end of the TCP connection, which may be a proxy.
#[derive(Debug, Clone, Copy)]
pub struct PeerAddress(pub IpAddr);

pub fn is_trusted(settings: &Settings, address: IpAddr) -> bool {
    settings.trusted_proxies.iter().any(|proxy| proxy.to_canonical() == address)
}

/// The client's address. Reads `X-Forwarded-For` from the right for as long as the entries were written by
/// trusted proxies. Entries further left could be forged by the client.
pub fn origin(settings: &Settings, peer: IpAddr, headers: &HeaderMap) -> IpAddr {
    let hops = headers
        .get_all("x-forwarded-for")
        .iter()
        .flat_map(|value| value.as_bytes().split(|&byte| byte == b','));
    let mut address = peer;
    for hop in hops.rev() {
        if !is_trusted(settings, address) {
            if address == peer && peer.is_loopback() {
                static HINT: Once = Once::new();
                HINT.call_once(|| {
                    warn!(
                        "all visitors behind the proxy count as one address, and share its limits; add \
                         {peer} to serve.trusted_proxies"
                    )
                });
            }
            break;
        }
        let hop = str::from_utf8(hop).unwrap_or_default().trim();
        let Ok(hop) = hop.parse().or_else(|_| hop.parse().map(|with_port: SocketAddr| with_port.ip())) else {
            break;
        };
        address = IpAddr::to_canonical(&hop);
    }
    address
}

/// The key for per-address limits: an IPv4 address, or the /64 of an IPv6 address, since one subscriber has a
/// whole /64.
pub fn network(address: IpAddr) -> IpAddr {
    match address {
        IpAddr::V4(_) => address,
        IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
    }
}
