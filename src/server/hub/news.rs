//! The events that the hub's parts report, for the broadcaster to send to the streams.

use crate::server::domain::{Challenge, Match};
use crate::wire::{ChatLine, Color, DeclineReason, GameId, OpponentGone, UserId};

#[derive(Debug)]
pub enum News {
    Started(GameId),
    /// A running game has changed. Its first `known` positions are unchanged, so clients need only the rest.
    Changed {
        id: GameId,
        known: usize,
        /// Whether a move was played or taken back.
        moved: bool,
    },
    Ended {
        game: Box<Match>,
        known: usize,
    },
    /// An unfinished game has been taken out of play after a panic.
    SetAside(GameId),
    /// A player has disconnected from the game, or come back.
    Presence(GameId, Color, OpponentGone),
    Chat {
        id: GameId,
        line: ChatLine,
        hearers: Vec<UserId>,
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
    Proposed(Box<Challenge>),
    Settled(Box<Challenge>, Fate),
    /// An account has changed, for example its name or kind.
    Renamed(UserId),
    /// The clocks have been paused, or have resumed after a pause.
    Paused,
}

/// How a challenge ends.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Fate {
    Accepted,
    Declined(DeclineReason),
    Canceled,
}
