//! The actions that a player can request in a game, and their results.

use std::time::Duration;

use super::error::ApiError;

pub(super) const NOT_YOUR_TURN: &str = "Not your turn, or game already over";

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Action {
    Move {
        uci: String,
        offering_draw: bool,
        /// The number of plies that the sender has seen. With it, sending the move twice is safe.
        ply: Option<usize>,
    },
    Abort,
    Resign,
    Draw(bool),
    Takeback(bool),
    /// Ends a game that the opponent has left: as a win if `victory`, and otherwise as a draw.
    Claim {
        victory: bool,
    },
    GiveTime(Duration),
    /// A bot reports the level at which it is playing.
    SetLevel {
        level: u8,
        adaptive: bool,
    },
    /// A player takes a hint, or a bot reports that it has given a hint.
    TakeHint,
}

/// The result of an action that was not refused.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ActionResult {
    Changed,
    /// The action succeeded, but there was nothing to change.
    Unchanged,
    /// The action was ignored for this reason. The response is still 200, as Lichess's clients expect.
    Ignored(&'static str),
    /// The game's deadline had already passed, so the game ended instead of the action being applied.
    TimeExpired,
}

impl Action {
    /// The response to this action when it comes too late, as when the game is over.
    pub(super) fn too_late(&self) -> Result<ActionResult, ApiError> {
        match self {
            Self::Move { .. } => Err(ApiError::invalid(NOT_YOUR_TURN)),
            Self::Abort => Err(ApiError::invalid("This game can no longer be aborted")),
            Self::Resign => Err(ApiError::invalid("This game cannot be resigned")),
            _ => Ok(ActionResult::Ignored("The game is over")),
        }
    }
}
