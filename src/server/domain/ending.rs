//! How a game ended: the status in Lichess's API, and a more precise cause that the API cannot express.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::rules::Outcome;
use crate::wire::{Color, Status};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Ending {
    pub status: Status,
    pub winner: Option<Color>,
    pub cause: EndCause,
}

impl Ending {
    /// Database format 1 did not store the cause. This infers it from the status and the final position where
    /// they make it certain.
    pub fn inferred(status: Status, winner: Option<Color>, outcome: Option<Outcome>) -> Self {
        let cause = match (status, winner, outcome) {
            (Status::Mate | Status::Stalemate | Status::Draw, _, Some(outcome)) => {
                EndReason::from(outcome).alone()
            }
            (Status::Resign, Some(winner), _) => EndReason::Resign.by(!winner),
            (Status::OutOfTime, Some(winner), _) => EndReason::Flag.by(!winner),
            _ => EndReason::Unknown.alone(),
        };
        Self { status, winner, cause }
    }
}

/// Why a game ended. Stored as JSON with the game, so the names of the fields and reasons must not change.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct EndCause {
    pub reason: EndReason,
    /// The side that resigned, aborted, ran out of time, left or was removed.
    pub by: Option<Color>,
    /// The length of the time limit that expired, if one did.
    pub seconds: Option<u64>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum EndReason {
    Mate,
    Stalemate,
    Repetition,
    FiftyMoves,
    DeadMaterial,
    TooLong,
    Agreement,
    Resign,
    Abort,
    /// A side did not make its first move.
    NoStart,
    Flag,
    /// A side ran out of time, but the other side could never mate.
    FlagNoMate,
    /// A side ran out of time while the other side was offering a draw.
    FlagDrawOffered,
    Absence,
    /// A side took too long to move in a game without a clock.
    Idle,
    /// A side left, and the other side claimed a draw instead of the win.
    ClaimedDraw,
    /// An account was banned or deleted.
    Removed,
    /// The game is from database format 1, which stored only a status, and this status has several possible
    /// reasons.
    #[default]
    #[serde(other)]
    Unknown,
}

impl From<Outcome> for EndReason {
    fn from(outcome: Outcome) -> Self {
        match outcome {
            Outcome::Checkmate { .. } => Self::Mate,
            Outcome::Stalemate => Self::Stalemate,
            Outcome::Repetition => Self::Repetition,
            Outcome::FiftyMoves => Self::FiftyMoves,
            Outcome::DeadMaterial => Self::DeadMaterial,
        }
    }
}

impl EndReason {
    pub fn alone(self) -> EndCause {
        EndCause { reason: self, by: None, seconds: None }
    }

    pub fn by(self, side: Color) -> EndCause {
        EndCause { by: Some(side), ..self.alone() }
    }

    pub fn after(self, side: Color, limit: Duration) -> EndCause {
        EndCause { seconds: Some(limit.as_secs()), ..self.by(side) }
    }
}
