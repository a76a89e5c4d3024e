//! The events that the hub's parts report, for the broadcaster to send to the streams.

use crate::server::domain::{Challenge, HostedGame};
use crate::wire::{ChatLine, Color, DeclineReason, GameId, OpponentGone, UserId};

#[derive(Debug)]
pub enum HubEvent {
    Started(GameId),
    /// A running game has changed. Its first `known` positions are unchanged, so clients need only the rest.
    Changed {
        id: GameId,
        known: usize,
        /// Whether a move was played or taken back.
        moved: bool,
    },
    Ended {
        game: Box<HostedGame>,
        known: usize,
    },
    /// An unfinished game has been taken out of play after a panic.
    Suspended(GameId),
    /// A player has disconnected from the game, or come back.
    Presence(GameId, Color, OpponentGone),
    Chat {
        id: GameId,
        line: ChatLine,
        recipients: Vec<UserId>,
    },
    /// A chat command in a finished game. The bot no longer has that game's stream open, so the command goes
    /// to its event stream.
    LateCommand {
        id: GameId,
        line: ChatLine,
        bot: UserId,
    },
    /// A player has been shown the best move after `ply` plies.
    Hinted {
        id: GameId,
        ply: usize,
        uci: String,
    },
    /// A challenge has been created, or the players in an open challenge have changed.
    ChallengePosted(Box<Challenge>),
    ChallengeEnded(Box<Challenge>, ChallengeOutcome),
    /// An account has changed, for example its name or kind.
    AccountChanged(UserId),
    /// The clocks have been paused, or have resumed after a pause.
    PauseChanged,
}

/// How a challenge ends.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ChallengeOutcome {
    Accepted,
    Declined(DeclineReason),
    Canceled,
}
