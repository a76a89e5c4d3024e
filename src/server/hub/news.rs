//! What has happened, as the hub's parts report it.

use crate::server::domain::{Challenge, Match};
use crate::wire::{ChatLine, Color, DeclineReason, GameId, OpponentGone, UserId};

#[derive(Debug)]
pub enum News {
    Started(GameId),
    /// A running game has changed. Its first `known` positions are as they were.
    Changed {
        id: GameId,
        known: usize,
        /// Whether its moves have.
        moved: bool,
    },
    Ended {
        game: Box<Match>,
        known: usize,
    },
    /// A game has been taken out of play, unfinished.
    SetAside(GameId),
    /// A side has left the board, or come back.
    Presence(GameId, Color, OpponentGone),
    Chat {
        id: GameId,
        line: ChatLine,
        hearers: Vec<UserId>,
    },
    /// A command in the chat of a finished game, whose bot has no stream of it any more.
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
    /// A challenge has been made, or the first seat of an open one taken.
    Proposed(Box<Challenge>),
    Settled(Box<Challenge>, Fate),
    /// An account's name or kind has changed.
    Renamed(UserId),
    /// The clocks have begun to stand, or have stood and go on.
    Paused,
}

/// How a challenge ends.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Fate {
    Accepted,
    Declined(DeclineReason),
    Canceled,
}
