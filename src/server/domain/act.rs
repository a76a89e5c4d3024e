//! What a player can ask for in a game, and what comes of it.

use std::time::Duration;

use super::refusal::Refusal;

pub(super) const NOT_YOUR_TURN: &str = "Not your turn, or game already over";

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Act {
    Move {
        uci: String,
        offering_draw: bool,
        /// How many plies the sender has seen, which makes it safe to send the move again.
        ply: Option<usize>,
    },
    Abort,
    Resign,
    Draw(bool),
    Takeback(bool),
    /// Ends a game that the opponent has left, as a win or else as a draw.
    Claim {
        victory: bool,
    },
    GiveTime(Duration),
    /// A bot says at which level it plays.
    SetLevel {
        level: u8,
        adaptive: bool,
    },
    /// A player takes a hint, or a bot says that it has given one.
    TakeHint,
}

/// What became of an act that was not refused.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    Changed,
    /// It was granted, and changes nothing.
    Granted,
    /// Lichess answers 200 to these too, and clients expect it.
    Ignored(&'static str),
    /// The game's time had run out, so it has ended instead.
    Overtaken,
}

impl Act {
    /// The answer once the time for this act has passed.
    pub(super) fn too_late(&self) -> Result<Effect, Refusal> {
        match self {
            Self::Move { .. } => Err(Refusal::invalid(NOT_YOUR_TURN)),
            Self::Abort => Err(Refusal::invalid("This game can no longer be aborted")),
            Self::Resign => Err(Refusal::invalid("This game cannot be resigned")),
            _ => Ok(Effect::Ignored("The game is over")),
        }
    }
}
