//! The ways in which a request can fail, classified by whether the request may have taken effect.

use std::time::Duration;

use reqwest::StatusCode;
use serde_json::Value;

use super::Token;
use crate::wire::ErrorReply;

/// The cap on a `Retry-After` or a rate limit's wait.
const MAX_WAIT: Duration = Duration::from_secs(24 * 60 * 60);

/// How Lichess names its limit on games between bots.
const BOT_CAP: &str = "bot.vsBot.day";

/// A failed request. Every message is a single line, and never contains the token.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// The request never left: DNS, the connection or TLS failed.
    #[error("cannot reach the server: {0}")]
    Unreachable(String),
    /// The request may or may not have taken effect.
    #[error("the connection failed: {0}")]
    Interrupted(String),
    /// The server answered with a status other than success.
    #[error("the server answered {status}: {message}")]
    Refused { status: u16, message: String, retry_after: Option<Duration> },
    /// The daily limit on games between bots is reached: our limit if the status is 429, and otherwise the
    /// opponent's.
    #[error("the server answered {status}: {message}")]
    BotCap { status: u16, message: String, wait: Duration },
    /// The server answered with success, and with something that is not the API's JSON.
    #[error("the server's answer cannot be read ({0}); check that lichess.url names a Lichess-style server")]
    Malformed(String),
    /// The server allows one stream for a game, and has not noticed yet that the last one closed.
    #[error("the server still has an earlier stream of this game open")]
    StreamBusy,
}

impl Error {
    /// The HTTP status of a refusal.
    pub fn status(&self) -> Option<u16> {
        match self {
            Self::Refused { status, .. } | Self::BotCap { status, .. } => Some(*status),
            _ => None,
        }
    }

    /// Whether the server may have refused the token. Lichess answers 401 to a bad one, and pychess 403.
    pub fn is_unauthorized(&self) -> bool {
        matches!(self.status(), Some(401 | 403))
    }

    pub(super) fn html_page() -> Self {
        Self::Malformed("it is an HTML page".to_owned())
    }

    pub(super) fn transport(error: reqwest::Error, token: &Token) -> Self {
        let unsent = error.is_connect() || error.is_builder();
        let cause = token.redact(&root_cause(&error.without_url()));
        if unsent { Self::Unreachable(cause) } else { Self::Interrupted(cause) }
    }

    pub(super) fn refusal(status: StatusCode, retry_after: Option<u64>, body: &[u8], token: &Token) -> Self {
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
                Self::BotCap { status, message, wait: wait(limit.seconds) }
            }
            _ => {
                let retry_after = retry_after.or(limit.map(|limit| limit.seconds)).map(wait);
                Self::Refused { status, message, retry_after }
            }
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
