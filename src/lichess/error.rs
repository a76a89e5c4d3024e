//! Turns a transport error or an error response into a [`RequestError`], with the token redacted.

use std::time::Duration;

use reqwest::StatusCode;
use serde_json::Value;

use super::Token;
use crate::wire::{ErrorReply, RequestError};

/// The cap on a `Retry-After` or a rate limit's wait.
const MAX_WAIT: Duration = Duration::from_secs(24 * 60 * 60);

/// How Lichess names its limit on games between bots.
const BOT_CAP: &str = "bot.vsBot.day";

pub(super) fn html_page() -> RequestError {
    RequestError::Malformed("it is an HTML page".to_owned())
}

pub(super) fn from_transport(error: reqwest::Error, token: &Token) -> RequestError {
    let unsent = error.is_connect() || error.is_builder();
    let cause = token.redact(&root_cause(&error.without_url()));
    if unsent { RequestError::NotSent(cause) } else { RequestError::Interrupted(cause) }
}

pub(super) fn from_response(
    status: StatusCode,
    retry_after: Option<u64>,
    body: &[u8],
    token: &Token,
) -> RequestError {
    let reply = serde_json::from_slice::<ErrorReply>(body).ok();
    let limit = reply.as_ref().and_then(|reply| reply.ratelimit.clone());
    let message = match reply.map(|reply| reply.error) {
        Some(Value::String(text)) => text,
        Some(fields) => fields.to_string(),
        None if status.is_redirection() => "it redirects; set lichess.url to where it leads".to_owned(),
        None if body.trim_ascii().is_empty() || looks_like_html(body) => {
            status.canonical_reason().unwrap_or("no reason given").to_owned()
        }
        None => String::from_utf8_lossy(body).into_owned(),
    };
    let (status, message) = (status.as_u16(), token.redact(&message));
    let wait = |seconds| Duration::from_secs(seconds).min(MAX_WAIT);
    match limit {
        Some(limit) if limit.key == BOT_CAP => {
            RequestError::BotCap { ours: status == 429, wait: wait(limit.seconds) }
        }
        _ => {
            let retry_after = retry_after.or(limit.map(|limit| limit.seconds)).map(wait);
            RequestError::Refused { status, message, retry_after }
        }
    }
}

pub(super) fn looks_like_html(text: &[u8]) -> bool {
    text.trim_ascii_start().starts_with(b"<")
}

/// The two innermost causes of an error. The outer causes only name the layers that passed it on.
pub(super) fn root_cause(error: &(dyn std::error::Error + 'static)) -> String {
    let mut chain: Vec<String> =
        std::iter::successors(Some(error), |error| error.source()).map(ToString::to_string).collect();
    chain.dedup();
    chain[chain.len().saturating_sub(2)..].join(": ")
}
