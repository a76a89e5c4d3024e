//! The stored record of a game.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::outcome::{LossCause, Refusal, RuleOutcome};
use crate::engine::Level;
use crate::rules::{Game, Position, Rules};
use crate::wire::{Clock, Color, GameId, Player, Room, Status, TimeControl};

/// A game as the bot last saw it. A game can resume without its record, which adds only the level, the seed and
/// what was agreed in chat.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Record {
    pub id: GameId,
    /// Milliseconds since 1970, by the server's clock.
    pub created_at: u64,
    /// The bot's side.
    pub color: Color,
    pub opponent: Player,
    pub rated: bool,
    /// `None` in correspondence and unlimited games.
    pub clock: Option<Clock>,
    pub days_per_turn: Option<u32>,
    /// The starting position, unless it is the usual one.
    pub fen: Option<String>,
    /// The rules under which the game began.
    pub rules: Rules,
    pub level: Level,
    pub seed: u64,
    pub plies: Vec<Ply>,
    /// The status according to the server. The game is unfinished until this [is over](Status::is_over).
    pub status: Status,
    /// The winner according to the server.
    pub winner: Option<Color>,
    /// The game's first result under Trap Chess rules. `None` if it became ordinary chess before it had one.
    pub trap_result: Option<Score>,
    pub notes: Notes,
}

impl Record {
    /// The bot's clock after its last move.
    pub(super) fn last_clock(&self) -> Option<Duration> {
        self.plies.iter().rev().find(|ply| ply.eval.is_some())?.clock()
    }

    /// The game's moves, up to the first that cannot be played. `None` if its starting position cannot be read.
    pub fn board(&self) -> Option<Game> {
        let start = match &self.fen {
            Some(fen) => Position::from_server_fen(fen, self.rules).ok()?.0,
            None => Position::start(self.rules),
        };
        Some(self.board_from(start))
    }

    pub(super) fn board_from(&self, start: Position) -> Game {
        let mut board = Game::new(start);
        for ply in &self.plies {
            if board.position().parse_uci(&ply.uci).and_then(|mv| board.push(mv)).is_err() {
                break;
            }
        }
        if let Some(plies) = self.notes.orthodox_from {
            board.turn_orthodox_at(plies);
        }
        board
    }

    pub fn time_control(&self) -> TimeControl {
        match (self.clock, self.days_per_turn) {
            (Some(clock), _) => TimeControl::Clock { limit: clock.initial, increment: clock.increment },
            (None, Some(days_per_turn)) => TimeControl::Correspondence { days_per_turn },
            (None, None) => TimeControl::Unlimited,
        }
    }

    /// The server's result for the bot, if the game was played to one.
    pub fn result(&self) -> Option<Score> {
        match (self.status, self.winner) {
            (Status::Created | Status::Started | Status::Aborted | Status::NoStart, _) => None,
            _ if self.is_abandoned() => None,
            (_, Some(winner)) if winner == self.color => Some(Score::Win),
            (_, Some(_)) => Some(Score::Loss),
            (Status::UnknownFinish, None) => None,
            (_, None) => Some(Score::Draw),
        }
    }

    /// Whether the bot resigned only to close a game that its opponent had left. That is nobody's win.
    pub fn is_abandoned(&self) -> bool {
        self.notes.left == Some(ResignReason::Idle) && self.status == Status::Resign
    }

    /// Whether the game is over and the bot could not learn the result.
    pub fn is_result_unknown(&self) -> bool {
        self.status == Status::UnknownFinish && self.winner.is_none()
    }

    /// Whether both sides play ordinary chess, by now or from the start.
    pub fn is_orthodox(&self) -> bool {
        self.notes.orthodox_from.is_some() || self.rules == Rules::Orthodox
    }

    pub fn fate(&self) -> RuleOutcome {
        let notes = &self.notes;
        match notes.refusal {
            _ if matches!(self.status, Status::Aborted | Status::NoStart) => RuleOutcome::Unplayed,
            Some(cause) if cause.is_deliberate() => RuleOutcome::Refused(cause),
            Some(cause) => RuleOutcome::Dropped(cause),
            None if self.is_orthodox() => RuleOutcome::Chess,
            // A game can end while a request is open.
            None if self.status.is_over()
                && notes.last_offence.as_ref().is_some_and(|last| !last.taken_back) =>
            {
                RuleOutcome::Dropped(Refusal::Ignored)
            }
            None if notes.offences > 0 => RuleOutcome::Corrected,
            None => RuleOutcome::Kept,
        }
    }

    /// The fault that cost the bot this game, if one did.
    pub fn fault(&self) -> Option<LossCause> {
        match (self.status, self.result()) {
            _ if self.notes.left == Some(ResignReason::MovesRefused) => Some(LossCause::MoveRefused),
            (Status::OutOfTime, Some(Score::Loss)) => Some(LossCause::Flag),
            (Status::Timeout, Some(Score::Loss)) => Some(LossCause::Absence),
            (Status::UnknownFinish, None) if !self.notes.result_withheld => Some(LossCause::Lost),
            _ => None,
        }
    }
}

/// One move of a game.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Ply {
    /// The move as the server spelt it, so castling may be in either form.
    pub uci: String,
    /// The mover's clock after the move, in milliseconds, if the bot saw it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub clock_ms: Option<u64>,
    /// The bot's evaluation, on its own moves only.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub eval: Option<Eval>,
}

impl Ply {
    pub fn clock(&self) -> Option<Duration> {
        self.clock_ms.map(Duration::from_millis)
    }
}

/// The engine's evaluation, from the bot's side.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Eval {
    Centipawns(i32),
    /// Moves until mate; negative when the bot is the one mated.
    Mate(i32),
}

/// A result, from the bot's side.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Score {
    Win,
    Draw,
    Loss,
}

impl Score {
    pub fn name(self) -> &'static str {
        match self {
            Self::Win => "win",
            Self::Draw => "draw",
            Self::Loss => "loss",
        }
    }
}

/// What was said and agreed in a game, which its moves do not show. Fields are only ever added, with
/// a default, so it can be stored as JSON.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Notes {
    /// The level was chosen by `adaptive`, not by the operator or the opponent.
    pub adaptive: bool,
    /// The lowest level that the bot had played at when the opponent changed the level in mid-game.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lowest_level: Option<u8>,
    /// How many plies had been played at the last such change.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub level_changed_at: Option<usize>,
    /// How many forbidden captures the opponent has made.
    pub offences: u32,
    pub last_offence: Option<Violation>,
    /// Takebacks granted out of the opponent's quota.
    pub takebacks: u32,
    /// Why the rule was dropped, if it was.
    pub refusal: Option<Refusal>,
    /// The number of plies after which the game became ordinary chess.
    pub orthodox_from: Option<usize>,
    /// The game is new, and the bot has yet to greet.
    pub owes_greeting: bool,
    /// How many of the bot's takeback requests have appeared on the stream.
    pub requests: u32,
    /// How many forbidden captures the opponent was warned of beforehand.
    pub warnings: u32,
    /// The opponent has been shown a capture that the rule allows.
    pub shown_capture: bool,
    /// The moves that `!hint`, or the built-in server's hint, has named.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub hints: Vec<Hint>,
    /// Why the bot resigned, if it was not because of the position.
    pub left: Option<ResignReason>,
    /// The server ended the game without saying how.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub result_withheld: bool,
    /// In a game without a running clock: when the bot last moved, in seconds since 1970.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub waiting_since: Option<u64>,
    /// Both rooms, in the order in which the bot learned of the lines.
    pub chat: Vec<Said>,
}

/// A move that was suggested to the opponent.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Hint {
    /// How many plies had been played.
    pub ply: usize,
    pub uci: String,
}

/// A chat line in a game's stored transcript.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Said {
    /// How many plies had been played.
    pub ply: usize,
    pub room: Room,
    pub by: String,
    /// The text as it was typed, so it is not safe to print unescaped.
    pub text: String,
}

/// The reasons for resigning that have nothing to do with the board.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ResignReason {
    /// The operator ended the game.
    Operator,
    /// The server refused every move that the bot tried.
    MovesRefused,
    /// The opponent had left a game without a clock.
    Idle,
    /// The server started the game without asking, and the bot would have declined it.
    Declined,
}

/// A forbidden capture by the opponent.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Violation {
    /// The length of the game with the capture as its last move.
    pub ply: usize,
    pub uci: String,
    /// The explanation of how the captured piece could have escaped.
    pub why: String,
    /// The explanation has been delivered in chat.
    pub explained: bool,
    /// The bot has asked for a takeback.
    pub asked: bool,
    /// The takeback request has appeared on the stream.
    pub shown: bool,
    /// The bot has withdrawn the request, so its absence does not mean that it was declined.
    pub withdrawn: bool,
    pub taken_back: bool,
}
