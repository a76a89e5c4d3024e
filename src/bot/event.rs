//! The bot's input: events from the daemon.

use std::fmt;
use std::time::Duration;

use super::{Control, LobbyState, OpponentProfile, RequestId, Settings};
use crate::engine::Report;
use crate::wire;

/// Something that happened. An event whose request id is no longer in use is ignored, so the caller need not
/// worry about races with [`Close`](super::Action::Close) or [`Cancel`](super::Action::Cancel).
#[derive(Clone, Debug)]
#[expect(
    clippy::large_enum_variant,
    reason = "most events are lines of a stream, so a box would save nothing"
)]
pub enum Event {
    /// The next deadline has come. A spare tick does no harm.
    Tick,
    /// Something happened on a stream that the bot opened.
    Stream(RequestId, StreamEvent),
    /// The outcome of a request.
    Answered(RequestId, Result<Reply, Failure>),
    /// The result of a search.
    Searched(RequestId, Box<Report>),
    /// A search panicked or overran.
    SearchFailed(RequestId),
    /// An opponent's stored profile, or the default profile for a new opponent. If the database cannot be read,
    /// send no event: the bot then does not overwrite that opponent's profile.
    OpponentLoaded(RequestId, OpponentProfile),
    /// The [saved](super::Action::SaveLobby) lobby state, arriving late because it could not be read at startup.
    Recovered(Box<LobbyState>),
    /// Settings for challenges and games from now on. Running games keep theirs.
    Reload(Box<Settings>),
    /// A command from the operator, with a number that comes back in its [answer](super::Action::Answer).
    Control(u64, Control),
    /// The first `Shutdown` stops new games and lets running ones finish. A second one exits at once.
    Shutdown,
}

/// What happens to a stream.
#[derive(Clone, Debug)]
pub enum StreamEvent {
    /// The server answered 200.
    Opened,
    /// A blank line.
    KeepAlive,
    /// A line of the event stream.
    Account(wire::Event),
    /// A line of a game's stream.
    Game(wire::GameEvent),
    /// A line that could not be parsed.
    Unreadable,
    /// The server closed the stream cleanly.
    Ended,
    /// The stream could not be opened, or it broke.
    Failed(Failure),
}

/// The answer to a request that succeeded.
#[derive(Clone, Debug)]
pub enum Reply {
    /// A plain 200, which proves nothing: only a stream shows what a request did.
    Ok,
    /// The answer to [`Request::ListGames`](super::Request::ListGames).
    Games(Vec<wire::GameInfo>),
    Preferences(wire::Preferences),
    /// The challenge that was created.
    Challenge(Box<wire::Challenge>),
    /// The bots that are online.
    Bots(Vec<wire::UserId>),
    Chat(Vec<wire::PastChatLine>),
}

/// Why a request or a stream failed. The texts are for the log and must be safe to print.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Failure {
    /// No connection was made, so the server has certainly not acted.
    NotSent(String),
    /// A reset or a time-out: the server may or may not have acted.
    Unknown(String),
    /// The server answered with a status other than success.
    Refused { status: u16, retry_after: Option<Duration>, message: String },
    /// The daily limit on games between bots has been reached, by our account if `ours`, else by the opponent's.
    /// Other requests are not affected.
    BotCap { ours: bool, wait: Duration },
    /// The server has not noticed yet that the game's last stream closed, and refuses another until it has.
    StreamBusy,
}

impl Failure {
    pub(super) fn status(&self) -> Option<u16> {
        match self {
            Self::Refused { status, .. } => Some(*status),
            Self::BotCap { .. } | Self::NotSent(_) | Self::Unknown(_) | Self::StreamBusy => None,
        }
    }

    pub(super) fn is_rate_limit(&self) -> bool {
        self.status() == Some(429)
    }

    /// Whether the server understood the request and will not do it, so that a repeat is useless.
    pub(super) fn is_final(&self) -> bool {
        matches!(self, Self::BotCap { .. })
            || self
                .status()
                .is_some_and(|status| (400..500).contains(&status) && !matches!(status, 401 | 408 | 429))
    }

    /// Whether the request may have taken effect despite the failure. A 5xx can come from a proxy that timed
    /// out.
    pub(super) fn may_have_acted(&self) -> bool {
        matches!(self, Self::Unknown(_) | Self::Refused { status: 500.., .. })
    }

    /// The `Retry-After` that the server asked for, capped at an hour.
    pub(super) fn retry_after(&self) -> Option<Duration> {
        const LONGEST: Duration = Duration::from_secs(3600);
        match self {
            Self::Refused { retry_after, .. } => retry_after.map(|wait| wait.min(LONGEST)),
            Self::BotCap { .. } | Self::NotSent(_) | Self::Unknown(_) | Self::StreamBusy => None,
        }
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotSent(cause) | Self::Unknown(cause) => formatter.write_str(cause),
            Self::Refused { status, message, .. } => write!(formatter, "HTTP {status}: {message}"),
            Self::StreamBusy => {
                formatter.write_str("the server still has an earlier stream of this game open")
            }
            Self::BotCap { ours, wait } => {
                let (who, wait) =
                    (if *ours { "the bot" } else { "the opponent" }, humantime::format_duration(*wait));
                write!(formatter, "{who} has had today's games against bots, and may have another in {wait}")
            }
        }
    }
}
