//! The decisions that a part of a game can return. They are its only way to affect anything but its own state.

use std::sync::Arc;
use std::time::Duration;

use crate::bot::{
    Disclosure, GameCommand, Hint, Language, Metric, Ply, Record, Refusal, ResignReason, Score, SearchKind,
    Time, Violation,
};
use crate::engine::{Budget, Level};
use crate::rules::{Game, Move};
use crate::wire::Room;

/// Something that a part asks the controller to do.
#[derive(Clone, Debug)]
pub enum Decision {
    Say(OutgoingLine),
    Record(RecordChange),
    /// Drops the trap rule in this game.
    Refuse(Refusal),
    /// Resigns for a reason other than the position.
    Leave(ResignReason),
    /// Reports a fact to a server that enforces the rule. Ignored on other servers.
    Disclose(Disclosure),
    /// Plays a move of ours again, at once, after a takeback has removed it.
    Replay(Ply),
    Search(Box<SearchSpec>),
    Stop(SearchKind),
    /// Reviews an earlier game of the opponent's.
    Review(Arc<Record>),
    Measure(Metric),
}

/// A part's decisions, with the command that it wants sent after them, if any.
///
/// A command is not a [`Decision`], because a game can send one only while no other is in flight. The controller
/// accepts this type only in the calls that it makes at such a time, so a command cannot be lost.
#[derive(Debug, Default)]
#[must_use]
pub struct DecisionsAndCommand {
    pub decisions: Vec<Decision>,
    pub command: Option<GameCommand>,
}

impl DecisionsAndCommand {
    pub fn send(command: GameCommand) -> Self {
        Self::send_after(Vec::new(), command)
    }

    pub fn send_after(decisions: Vec<Decision>, command: GameCommand) -> Self {
        Self { decisions, command: Some(command) }
    }
}

impl From<Vec<Decision>> for DecisionsAndCommand {
    fn from(decisions: Vec<Decision>) -> Self {
        Self { decisions, command: None }
    }
}

/// A chat line that the bot wants to send.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OutgoingLine {
    pub room: Room,
    pub text: String,
    pub topic: ChatTopic,
}

/// What a chat line is about, which decides its priority and when it is dropped unsent as stale.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ChatTopic {
    /// The game as a whole. Never stale.
    Game,
    /// A line that explains the trap rule. It is not sent once the game has become ordinary chess.
    Rule,
    /// The position. Stale once the opponent has moved or taken a move back.
    Position,
    /// The answer to a command about the position. Stale after any move; the command is then answered again.
    Answer,
    /// The explanation of a forbidden capture. Sent first, and stale if the capture is allowed to stand.
    Violation,
    /// The bot's request for a takeback or a draw. Sent first, and stale once the request is answered or
    /// withdrawn.
    Request,
}

impl ChatTopic {
    pub fn is_from_referee(self) -> bool {
        matches!(self, Self::Violation | Self::Request)
    }

    pub fn say(self, room: Room, text: impl Into<String>) -> Decision {
        Decision::Say(OutgoingLine { room, text: text.into(), topic: self })
    }

    /// A line for the opponent.
    pub fn tell(self, text: impl Into<String>) -> Decision {
        self.say(Room::Player, text)
    }
}

/// A line for the opponent that never goes stale.
pub fn tell(text: impl Into<String>) -> Decision {
    ChatTopic::Game.tell(text)
}

/// A change to the game's record or to the opponent's profile.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum RecordChange {
    Violation(Violation),
    /// This variant and the next four set the flag of the same name on the last [`Violation`].
    Explained,
    Asked,
    Shown,
    Withdrawn,
    TakenBack,
    /// Counts a takeback against the opponent's quota.
    Takeback,
    Refusal(Refusal),
    /// The game is ordinary chess after this many plies.
    Orthodox(usize),
    /// The level changes in this game.
    Level {
        level: Level,
        adaptive: bool,
    },
    /// The level for the opponent's next games. `None` leaves it to the adaptive difficulty.
    ChosenLevel(Option<Level>),
    Language(Language),
    /// Adds the finished game to the opponent's history.
    Finished,
    /// The result under Trap Chess rules. Ignored if the game already has one.
    TrapResult(Score),
    Left(ResignReason),
    /// The server ended the game without saying how.
    ResultWithheld,
    /// The opponent's turn began at this Unix time.
    WaitingSince(Duration),
    Greeted,
    /// Counts a warning from the coach. `false` uncounts one that was never sent.
    Warned(bool),
    ShownCapture(bool),
    Hinted(Hint),
    /// The opponent turned the warnings on or off.
    Coach(bool),
    /// Counts a new game, not a resumed one, in the opponent's profile.
    Started,
    KnowsRule,
    /// The opponent has shown that an earlier refusal no longer holds.
    WantsRule,
    /// The error of one of the opponent's moves, for the adaptive difficulty.
    Judged(u16),
    /// A result that counts toward the opponent's next level.
    Played(Score),
}

impl From<RecordChange> for Decision {
    fn from(note: RecordChange) -> Self {
        Self::Record(note)
    }
}

/// A search that a part wants started.
#[derive(Clone, Debug)]
pub struct SearchSpec {
    pub board: Game,
    pub level: Level,
    pub budget: Budget,
    pub kind: SearchKind,
    /// When a move is needed. Other kinds of search ignore it.
    pub due: Time,
    /// The moves to choose from. If empty, all legal moves are searched.
    pub among: Vec<Move>,
    pub nodes: Option<u64>,
}

impl SearchSpec {
    pub fn new(board: Game, level: Level, budget: Budget, kind: SearchKind) -> Self {
        Self { board, level, budget, kind, due: Time::default(), among: Vec::new(), nodes: None }
    }
}

impl From<SearchSpec> for Decision {
    fn from(search: SearchSpec) -> Self {
        Self::Search(Box::new(search))
    }
}
