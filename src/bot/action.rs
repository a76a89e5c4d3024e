//! The bot's output: actions for the daemon to carry out.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use super::{Answer, LobbyState, OpponentProfile, Record, Score, Time};
use crate::engine;
use crate::wire::{ColorChoice, DeclineReason, GameId, Room, TimeControl, UserId};

/// The unique id of a stream, request, search or database look-up. Every event about it carries the same id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RequestId {
    /// The game that is waiting for the answer, or `None` for the account as a whole.
    pub game: Option<GameId>,
    pub(super) serial: u64,
}

/// Something for the daemon to do at once, in the order given. The bot does all queueing, waiting and retrying.
#[derive(Clone, Debug)]
pub enum Action {
    /// Opens the stream of the id's game, or the account's event stream if the id has no game.
    Open(RequestId),
    /// Drops a stream.
    Close(RequestId),
    /// Sends a request once, gives up on it after `timeout`, and answers with the outcome.
    Send { request_id: RequestId, request: Request, timeout: Duration },
    /// Starts a search. A move is needed by `due`; other kinds of search ignore it.
    Think { request_id: RequestId, request: Box<engine::Request>, kind: SearchKind, due: Time },
    /// Reviews a finished game for the bot's opponent, at the lowest priority.
    Review { request_id: RequestId, record: Arc<Record> },
    /// Stops a search or a review whose result is no longer wanted.
    Cancel(RequestId),
    /// Reads an opponent's profile from the database, and their history too if they are a person.
    LoadOpponent { request_id: RequestId, opponent: UserId, is_person: bool },
    /// Replaces what is stored about an opponent.
    SaveOpponent { opponent: UserId, profile: OpponentProfile },
    /// Stores a game, replacing any earlier record of it.
    Save(Box<Record>),
    /// Replaces the stored lobby state, which the next run will [restore](super::Bot::restore).
    SaveLobby(Box<LobbyState>),
    /// Adds a declined challenge to the stored counts. `cause` names the setting or state, and never a player.
    CountDecline { reason: DeclineReason, cause: String },
    /// The reply to the [operator's command](super::Event::Control) with this number. Each gets exactly one.
    Answer(u64, Answer),
    /// Something to count or measure.
    Measure(Metric),
    /// Shutdown is complete. No action follows.
    Exit,
}

/// What a search is for, which decides its priority in the thread pool. A game runs at most one of each kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SearchKind {
    /// For the bot's move. The search with the earliest deadline runs first.
    Move,
    /// For `!hint` or `!eval`. Yields to any move that is due soon, and may go unanswered.
    Hint,
    /// Rates one of the opponent's moves for the adaptive difficulty. Yields to every search that a player waits
    /// for.
    SkillEstimate,
    /// Fills the transposition table on the opponent's time. Takes only an idle worker, and needs no answer.
    Ponder,
}

/// A call to the API.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Request {
    Accept(GameId),
    Decline(GameId, DeclineReason),
    /// `GET /api/account/playing?nb=50`.
    ListGames,
    Preferences,
    /// A casual challenge, in which the bot has `color`.
    Challenge {
        opponent: UserId,
        time_control: TimeControl,
        color: ColorChoice,
    },
    /// Withdraws a challenge of ours, or aborts its game if that has just begun.
    Cancel(GameId),
    /// Which of these accounts are bots and online.
    OnlineBots(Vec<UserId>),
    /// Fetches the chat history of the players' room.
    ChatHistory(GameId),
    Chat {
        game: GameId,
        room: Room,
        text: String,
    },
    Play(GameId, GameCommand),
    /// Only for a server that enforces the trap rule itself.
    Disclose(GameId, Disclosure),
}

/// A fact that the bot reports to the built-in server, which needs it to display or rate the game.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Disclosure {
    /// The level in force, and whether `adaptive` chose it.
    Level { level: engine::Level, adaptive: bool },
    /// The opponent has had the engine's help.
    Help,
}

/// A request that changes a game.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum GameCommand {
    Move {
        uci: String,
        offering_draw: bool,
    },
    /// Offers or accepts a draw, or declines one.
    Draw(bool),
    /// Proposes or accepts a takeback, or declines or withdraws one.
    Takeback(bool),
    Abort,
    Resign,
    ClaimVictory,
}

impl fmt::Display for GameCommand {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Move { uci, .. } => return write!(formatter, "move {uci}"),
            Self::Draw(true) => "draw/yes",
            Self::Draw(false) => "draw/no",
            Self::Takeback(true) => "takeback/yes",
            Self::Takeback(false) => "takeback/no",
            Self::Abort => "abort",
            Self::Resign => "resign",
            Self::ClaimVictory => "claim-victory",
        })
    }
}

/// A fact for the metrics.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Metric {
    ChallengeAccepted,
    ChallengeDeclined(DeclineReason),
    GameStarted,
    /// With the server's result for the bot; an aborted game has none.
    GameFinished(Option<Score>),
    /// The stream showed a move of ours, `reply` after the turn began and `lag` after it was sent.
    MovePlayed {
        reply: Duration,
        lag: Duration,
    },
    /// A search was not answered in time, or not with a legal move.
    FallbackMove,
    ForbiddenCapture,
    /// The rule was given up, whether or not the opponent chose that.
    Refusal,
    /// A stream was lost and will be opened again.
    Reconnect,
    RateLimited,
}
