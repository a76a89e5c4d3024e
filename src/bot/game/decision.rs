//! What a part may decide. This is all that a part can do to anything but its own state.

use crate::bot::{Command, Observation, Offence, Ply, Purpose, Refusal, Score};
use crate::engine::{Budget, Level};
use crate::rules::Game;
use crate::wire::Room;

#[derive(Clone, Debug)]
pub enum Decision {
    /// Only in answer to a call that the conductor makes while the lane is free.
    Send(Command),
    Say(Room, String),
    Note(Note),
    /// Gives up the rule in this game.
    Refuse(Refusal),
    /// Plays a move of ours again, at once, after a takeback has removed it.
    Replay(Ply),
    Search(Box<Search>),
    Stop(Job),
    Observe(Observation),
}

/// A line for the opponent.
pub fn tell(line: impl Into<String>) -> Decision {
    Decision::Say(Room::Player, line.into())
}

/// A change to the game's record, or to what is remembered of the opponent.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Note {
    Offence(Offence),
    /// The bot has asked for the last offence to be taken back.
    Asked,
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
    KnowsRule,
    /// The opponent has shown that an earlier refusal no longer holds.
    WantsRule,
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
}

#[derive(Clone, Debug)]
pub struct Search {
    pub board: Game,
    pub level: Level,
    pub budget: Budget,
    pub purpose: Purpose,
}

impl From<Search> for Decision {
    fn from(search: Search) -> Self {
        Self::Search(Box::new(search))
    }
}
