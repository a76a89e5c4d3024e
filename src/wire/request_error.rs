//! The ways in which a request or a stream can fail, classified by whether the request may have taken effect.

use std::time::Duration;

/// The bot waits at most this long, whatever `Retry-After` says.
const MAX_RETRY_AFTER: Duration = Duration::from_secs(3600);

/// Why a request or a stream failed. Every message is a single line, and never contains the token.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum RequestError {
    /// DNS, the connection or TLS failed, so the server has certainly not acted.
    #[error("cannot reach the server: {0}")]
    NotSent(String),
    /// A reset or a time-out: the server may or may not have acted.
    #[error("the connection failed: {0}")]
    Interrupted(String),
    /// The server answered with success, and with something that is not the API's JSON.
    #[error("the server's answer cannot be read ({0}); check that lichess.url names a Lichess-style server")]
    Malformed(String),
    /// The server answered with a status other than success.
    #[error("the server answered {status}: {message}")]
    Refused { status: u16, message: String, retry_after: Option<Duration> },
    /// The daily limit on games between bots has been reached, by our account if `ours`, else by the opponent's.
    /// Other requests are not affected.
    #[error(
        "{} has had today's games against bots, and may have another in {}",
        if *.ours { "the bot" } else { "the opponent" },
        humantime::format_duration(*.wait)
    )]
    BotCap { ours: bool, wait: Duration },
    /// The server allows one stream for a game, and has not noticed yet that the last one closed.
    #[error("the server still has an earlier stream of this game open")]
    StreamBusy,
}

impl RequestError {
    /// The HTTP status of a refusal.
    pub fn status(&self) -> Option<u16> {
        if let Self::Refused { status, .. } = self { Some(*status) } else { None }
    }

    /// Whether the server may have refused the token. Lichess answers 401 to a bad one, and pychess 403.
    pub fn is_unauthorized(&self) -> bool {
        matches!(self.status(), Some(401 | 403))
    }

    pub fn is_rate_limit(&self) -> bool {
        self.status() == Some(429)
    }

    /// Whether the server understood the request and will not do it, so that a repeat is useless.
    pub fn is_final(&self) -> bool {
        match self {
            Self::Refused { status: 401 | 408 | 429, .. } => false,
            Self::Refused { status: 400..500, .. } | Self::BotCap { .. } => true,
            _ => false,
        }
    }

    /// Whether the request may have taken effect despite the failure. A 5xx can come from a proxy that timed
    /// out.
    pub fn may_have_acted(&self) -> bool {
        matches!(self, Self::Interrupted(_) | Self::Malformed(_) | Self::Refused { status: 500.., .. })
    }

    /// The `Retry-After` that the server asked for, capped at an hour.
    pub fn retry_after(&self) -> Option<Duration> {
        let Self::Refused { retry_after, .. } = self else { return None };
        retry_after.map(|wait| wait.min(MAX_RETRY_AFTER))
    }
}
