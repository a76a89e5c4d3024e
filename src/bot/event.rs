//! The bot's input: events from the daemon.

use super::{BotCommand, LobbyState, OpponentProfile, RequestId, Settings};
use crate::analysis::Lessons;
use crate::engine::Report;
use crate::wire::{self, RequestError};

/// Something that happened. An event whose request id is no longer in use is ignored, so the caller need not
/// worry about races with [`Close`](super::Action::Close) or [`Cancel`](super::Action::Cancel).
#[derive(Clone, Debug)]
pub enum Event {
    /// The next deadline has come. A spare tick does no harm.
    Tick,
    /// Something happened on a stream that the bot opened.
    Stream(RequestId, StreamEvent),
    /// The outcome of a request.
    Answered(RequestId, Result<Reply, RequestError>),
    /// The result of a search.
    Searched(RequestId, Box<Report>),
    /// A search panicked or overran.
    SearchFailed(RequestId),
    /// The result of a review, or `None` if it failed or took too long.
    Reviewed(RequestId, Option<Box<Lessons>>),
    /// An opponent's stored profile, or the default profile for a new opponent. If the database cannot be read,
    /// send no event: the bot then does not overwrite that opponent's profile.
    OpponentLoaded(RequestId, OpponentProfile),
    /// The [saved](super::Action::SaveLobby) lobby state, arriving late because it could not be read at startup.
    Recovered(Box<LobbyState>),
    /// Settings for challenges and games from now on. Running games keep theirs.
    Reload(Box<Settings>),
    /// A command from the operator, with a number that comes back in its [answer](super::Action::Answer).
    Control(u64, BotCommand),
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
    Failed(RequestError),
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
