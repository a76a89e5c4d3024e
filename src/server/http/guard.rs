//! Middleware that runs before any route: host and origin checks, authentication and rate limits.

use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use axum::Extension;
use axum::extract::{Request, State};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderName, HeaderValue, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};

use super::app::App;
use super::meter::ReachedRoute;
use super::visitor::{PeerAddress, Visitor, network, origin};
use crate::server::auth::Caller;
use crate::server::domain::{AccountKind, ApiError};
use crate::server::hub::ClientKey;
use crate::server::rate::Rate;

/// Static files and early rejections are cheap, but a flood of them would still occupy the threads that
/// handle moves. When one address exceeds this rate, each such response is delayed by [`FLOOD_DELAY`].
const CHEAP_RESPONSE_RATE: Rate = Rate { interval: Duration::from_millis(1), burst: 5000 };
const FLOOD_DELAY: Duration = Duration::from_millis(250);

/// How many seconds' worth of requests may come at once.
const BURST_SECONDS: u32 = 5;

/// A bot's request limit is this many times a person's, since a bot plays many games at once.
const BOT_RATE_FACTOR: u32 = 10;

/// Added to every response that does not set the header itself, as the page's static files do.
const SECURITY_HEADERS: [(HeaderName, &str); 6] = [
    (header::CONTENT_SECURITY_POLICY, "default-src 'none'; frame-ancestors 'none'"),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    (header::REFERRER_POLICY, "same-origin"),
    (header::CACHE_CONTROL, "no-store"),
    (HeaderName::from_static("cross-origin-resource-policy"), "same-origin"),
    (HeaderName::from_static("cross-origin-opener-policy"), "same-origin"),
];

/// A response extension: the request is refunded to the caller's rate limit.
#[derive(Debug, Clone, Copy)]
pub struct RateLimitExempt;

/// Middleware for every route: rejects unknown host names, slows down floods, and adds the security headers.
pub async fn secure(
    State(app): State<Arc<App>>,
    Extension(PeerAddress(peer)): Extension<PeerAddress>,
    request: Request,
    next: Next,
) -> Response {
    let address = network(origin(&app.config().settings, peer, request.headers()));
    let mut response = if is_our_host(&app, request.headers()) {
        next.run(request).await
    } else {
        ApiError::Denied(
            "This server is not configured for that host name. Its operator can set serve.public_url",
        )
        .into_response()
    };
    let is_cheap = response.extensions().get::<ReachedRoute>().is_none();
    if is_cheap && app.cheap_response_limiter.take(address, CHEAP_RESPONSE_RATE).is_err() {
        tokio::time::sleep(FLOOD_DELAY).await;
    }
    for (name, value) in SECURITY_HEADERS {
        response.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
    }
    response
}

/// Middleware for the API: identifies the caller, and rejects cross-origin requests and requests over the
/// rate limit. On a members-only site, guests and anonymous visitors may use only the `public` routes.
pub async fn admit(
    State((app, public)): State<(Arc<App>, bool)>,
    Extension(peer): Extension<PeerAddress>,
    request: Request,
    next: Next,
) -> Result<Response, ApiError> {
    let (mut head, body) = request.into_parts();
    if !is_our_origin(&app, &head.headers) {
        return Err(ApiError::Denied("Requests from another site's pages are refused"));
    }
    let visitor = Visitor::identify(&app, peer, &head.headers)?;
    let rate_limit = rate_limit(&app, &visitor);
    if let Some((client_key, rate)) = rate_limit {
        let too_fast = ApiError::rate_limited("Too many requests. Try again later.");
        app.request_limiter.take(client_key, rate).map_err(too_fast)?;
    }
    let is_named = visitor.caller.as_ref().is_ok_and(|caller| caller.account.kind != AccountKind::Guest);
    if !public && !is_named && app.config().settings.members_only {
        return Err(ApiError::Unauthorized("This site is for its members; sign in first"));
    }

    head.extensions.insert(visitor);
    let response = next.run(Request::from_parts(head, body)).await;
    if let Some((client_key, rate)) =
        rate_limit.filter(|_| response.extensions().get::<RateLimitExempt>().is_some())
    {
        app.request_limiter.give_back(&client_key, rate);
    }
    Ok(response)
}

fn rate_limit(app: &App, visitor: &Visitor) -> Option<(ClientKey, Rate)> {
    let (client_key, factor) = match &visitor.caller {
        Ok(Caller { exempt: true, .. }) => return None,
        Ok(Caller { account, .. }) => (
            ClientKey::Account(account.id),
            if account.kind == AccountKind::Bot { BOT_RATE_FACTOR } else { 1 },
        ),
        Err(_) => (ClientKey::Address(visitor.address), 1),
    };
    let per_second = app.config().settings.limits.requests_per_second.get().saturating_mul(factor);
    Some((
        client_key,
        Rate {
            interval: Duration::from_secs(1) / per_second,
            burst: per_second.saturating_mul(BURST_SECONDS),
        },
    ))
}

/// Checks the `Host` header to prevent DNS rebinding, where another site points its own name at 127.0.0.1.
/// Any name is accepted only if the server listens beyond loopback and has no `public_url`.
fn is_our_host(app: &App, headers: &HeaderMap) -> bool {
    let Some(host) = headers.get(header::HOST) else { return true };
    let Ok(authority) = Authority::try_from(host.as_bytes()) else { return false };
    let host = authority.host().to_ascii_lowercase();
    let local = host.trim_matches(['[', ']']).parse::<IpAddr>().is_ok()
        || host.rsplit('.').next() == Some("localhost");
    match &app.config().settings.public_url {
        Some(public) => local || host == public.host,
        None => local || !app.address.ip().is_loopback(),
    }
}

fn is_our_origin(app: &App, headers: &HeaderMap) -> bool {
    let text = |name| headers.get(name).map(|value| value.to_str().unwrap_or_default());
    let Some(origin) = text(header::ORIGIN) else { return true };
    let same_host = origin.split_once("://").is_some_and(|(_, host)| Some(host) == text(header::HOST));
    same_host || app.config().settings.public_url.as_ref().is_some_and(|public| public.origin == origin)
}
