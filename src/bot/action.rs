//! What the bot asks to have done.

use std::fmt;
use std::time::Duration;

use super::{Answer, LobbyState, OpponentProfile, Record, Score, Time};
use crate::engine;
use crate::wire::{ColorChoice, DeclineReason, GameId, Room, TimeControl, UserId};

/// Names a stream, request, search or look-up, and comes back with each event about it. No two are alike.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RequestId {
    /// The game that is waiting for the answer, or `None` for the account as a whole.
    pub game: Option<GameId>,
    pub(super) serial: u64,
}

/// Something to do at once, in the order given. The bot does all queueing, waiting and retrying.
#[derive(Clone, Debug)]
pub enum Action {
    /// Opens the stream of the ticket's game, or the event stream if it has none.
    Open(RequestId),
    /// Drops a stream.
    Close(RequestId),
    /// Sends a request once, gives up on it after `timeout`, and answers with the outcome.
    Send { request_id: RequestId, request: Request, timeout: Duration },
    /// Starts a search.
    Think { request_id: RequestId, request: Box<engine::Request>, purpose: Purpose },
    /// Stops a search whose result is no longer wanted.
    Cancel(RequestId),
    /// Looks up an opponent.
    LoadOpponent { request_id: RequestId, opponent: UserId },
    /// Replaces what is stored about an opponent.
    SaveOpponent { opponent: UserId, memory: OpponentProfile },
    /// Stores a game, replacing any earlier record of it.
    Save(Box<Record>),
    /// Replaces what is stored of the lobby, for the next run to [restore](super::Bot::restore).
    SaveLobby(Box<LobbyState>),
    /// The one answer to an [order](super::Event::Control).
    Answer(u64, Answer),
    /// Something to count or measure.
    Measure(Metric),
    /// Draining is over. Nothing follows.
    Exit,
}

/// Why a search is wanted, which decides its claim on the workers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// For a move, to be answered by `due`. The nearest goes first.
    Move { due: Time },
    /// For `!hint` or `!eval`. Yields to any move that is due soon, and may go unanswered.
    Hint,
    /// Judges a move of the opponent's for `adaptive`. Yields to all that anybody waits for.
    SkillEstimate,
    /// Fills the table on the opponent's time. Takes only an idle worker, and needs no answer.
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
    /// What has been said in the players' room.
    ChatHistory(GameId),
    Chat {
        game: GameId,
        room: Room,
        text: String,
    },
    Play(GameId, GameCommand),
    /// Only for a server that keeps the trap rule itself.
    Disclose(GameId, Disclosure),
}

/// What the built-in server shows or rates a game by, and cannot see for itself.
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
