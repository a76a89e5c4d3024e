//! The requests that the Lichess model takes, and its responses.

use std::time::Duration;

use crate::wire::{self, ChallengeList, Color, GameEvent, GameId, GameInfo, Room, TimeControl, UserId};

/// A request of the bot's account, other than for a stream.
#[derive(Clone, Debug)]
pub enum Call {
    Account,
    Preferences,
    Upgrade,
    /// Lists at most this many running games.
    ListGames(usize),
    ListChallenges,
    OnlineBots,
    Statuses(Vec<UserId>),
    Challenge(Invitation),
    Cancel(GameId),
    Accept(GameId),
    Decline(GameId),
    Chat(GameId, Room, String),
    ChatHistory(GameId),
    Play(GameId, Verb),
}

/// A challenge that the bot makes.
#[derive(Clone, Debug)]
pub struct Invitation {
    pub to: UserId,
    pub time_control: TimeControl,
    /// The bot's colour, or `None` for random.
    pub color: Option<Color>,
    pub rated: bool,
}

/// What either player can do in a game.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verb {
    Move { uci: String, offering_draw: bool },
    Draw(bool),
    Takeback(bool),
    Abort,
    Resign,
    ClaimVictory,
}

impl Verb {
    pub fn play(uci: impl Into<String>) -> Self {
        Self::Move { uci: uci.into(), offering_draw: false }
    }
}

#[derive(Clone, Debug)]
pub enum Answer {
    Ok,
    Account {
        is_bot: bool,
        bio: String,
    },
    /// The values are Lichess's numeric codes.
    Preferences {
        takeback: u8,
        challenge: u8,
    },
    Games(Vec<GameInfo>),
    Challenges(ChallengeList),
    Bots(Vec<wire::Player>),
    /// Each account that exists, and whether it is online.
    Statuses(Vec<(wire::Player, bool)>),
    Challenge(Box<wire::Challenge>),
    Chat(Vec<wire::PastChatLine>),
}

/// An HTTP error response.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Refused {
    pub status: u16,
    pub message: &'static str,
    /// How long the daily cap on games between bots still lasts, if that is the cause.
    pub capped_for: Option<Duration>,
}

impl Refused {
    pub const TOO_MANY: Self = Self::new(429, "Too many requests. Try again later.");
    pub const NOT_FOUND: Self = Self::new(404, "Not found");

    pub const fn new(status: u16, message: &'static str) -> Self {
        Self { status, message, capped_for: None }
    }
}

/// What the server sends on a stream.
#[derive(Clone, Debug)]
pub enum News {
    Account(wire::Event),
    Game(GameEvent),
    /// The server closes the stream.
    End,
}
