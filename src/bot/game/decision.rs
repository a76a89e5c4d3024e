//! What a part may decide. This is all that a part can do to anything but its own state.

use std::time::Duration;

use crate::bot::{
    Disclosure, GameCommand, Hint, Metric, Ply, Purpose, Refusal, ResignReason, Score, Violation,
};
use crate::engine::{Budget, Level};
use crate::rules::{Game, Move};
use crate::wire::Room;

#[derive(Clone, Debug)]
pub enum Decision {
    /// Only in answer to a call that the conductor makes while the lane is free.
    Send(GameCommand),
    Say(Line),
    Note(Note),
    /// Gives up the rule in this game.
    Refuse(Refusal),
    /// Resigns for a reason that is not on the board.
    Leave(ResignReason),
    /// Tells a server that keeps the rule something that it cannot see.
    Disclose(Disclosure),
    /// Plays a move of ours again, at once, after a takeback has removed it.
    Replay(Ply),
    Search(Box<Search>),
    Stop(Job),
    Measure(Metric),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Line {
    pub room: Room,
    pub text: String,
    pub topic: Topic,
}

/// What a line is about, which decides how urgent it is and when it has gone stale.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Topic {
    /// The game as a whole. It stays true.
    Game,
    /// The trap rule. It is dropped if that is given up.
    Rule,
    /// The position. It is dropped once the opponent has acted.
    Position,
    /// The position, in answer to a command. After any move it is dropped, and the command is answered anew.
    Answer,
    /// The capture that is being refereed. It goes first, and is dropped if the capture stands.
    Violation,
    /// A request of the bot's. It goes first, and is dropped once that has been answered or withdrawn.
    Request,
}

impl Topic {
    pub fn is_the_referees(self) -> bool {
        matches!(self, Self::Violation | Self::Request)
    }

    pub fn say(self, room: Room, text: impl Into<String>) -> Decision {
        Decision::Say(Line { room, text: text.into(), topic: self })
    }

    /// A line for the opponent.
    pub fn tell(self, text: impl Into<String>) -> Decision {
        self.say(Room::Player, text)
    }
}

/// A line for the opponent that stays true.
pub fn tell(text: impl Into<String>) -> Decision {
    Topic::Game.tell(text)
}

/// A change to the game's record, or to what is remembered of the opponent.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Note {
    Violation(Violation),
    /// The steps of the last offence: see [`Violation`].
    Explained,
    Asked,
    Shown,
    Withdrawn,
    TakenBack,
    /// A takeback out of the opponent's quota.
    Takeback,
    Refusal(Refusal),
    /// The game is ordinary chess after this many plies.
    Orthodox(usize),
    /// The opponent chose a level.
    Level(Level),
    /// The result as Trap Chess, unless there has been one.
    TrapResult(Score),
    Left(ResignReason),
    /// The server ended the game without saying how.
    ResultWithheld,
    /// The opponent's turn began at this time since 1970.
    WaitingSince(Duration),
    Greeted,
    /// With `false`, that line of the coach's never went out after all.
    Warned(bool),
    ShownCapture(bool),
    Hinted(Hint),
    /// The opponent turned the warnings on or off.
    Coach(bool),
    /// The game is a new one, not one resumed.
    Started,
    KnowsRule,
    /// The opponent has shown that an earlier refusal no longer holds.
    WantsRule,
    /// The error of one move of the opponent's.
    Judged(u16),
    /// A result that counts toward the opponent's next level.
    Played(Score),
}

impl From<Note> for Decision {
    fn from(note: Note) -> Self {
        Self::Note(note)
    }
}

/// A game has at most one search of each kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Job {
    Move,
    Ponder,
    Hint,
    SkillEstimate,
}

#[derive(Clone, Debug)]
pub struct Search {
    pub board: Game,
    pub level: Level,
    pub budget: Budget,
    pub purpose: Purpose,
    /// The moves to choose from, or none for all.
    pub among: Vec<Move>,
    pub nodes: Option<u64>,
}

impl Search {
    pub fn new(board: Game, level: Level, budget: Budget, purpose: Purpose) -> Self {
        Self { board, level, budget, purpose, among: Vec::new(), nodes: None }
    }
}

impl From<Search> for Decision {
    fn from(search: Search) -> Self {
        Self::Search(Box::new(search))
    }
}
