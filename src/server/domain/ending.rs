//! How a game ended: the status that Lichess's API knows, and the cause that it has no word for.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::rules::Outcome;
use crate::wire::{Color, Status};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Ending {
    pub status: Status,
    pub winner: Option<Color>,
    pub cause: Cause,
}

impl Ending {
    /// For a game of format 1, which kept no cause: as much of it as the status and the board make certain.
    pub fn inferred(status: Status, winner: Option<Color>, outcome: Option<Outcome>) -> Self {
        let cause = match (status, winner, outcome) {
            (Status::Mate | Status::Stalemate | Status::Draw, _, Some(outcome)) => {
                Reason::from(outcome).alone()
            }
            (Status::Resign, Some(winner), _) => Reason::Resign.by(!winner),
            (Status::OutOfTime, Some(winner), _) => Reason::Flag.by(!winner),
            _ => Reason::Unknown.alone(),
        };
        Self { status, winner, cause }
    }
}

/// This is stored as JSON with its game, so the names of fields and reasons are part of the format.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Cause {
    pub reason: Reason,
    /// Who resigned, aborted, ran out of time, left or was removed.
    pub by: Option<Color>,
    /// The limit that ran out.
    pub seconds: Option<u64>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Reason {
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
    /// A flag fell, but the other side could never mate.
    FlagNoMate,
    /// A flag fell while the other side was offering a draw.
    FlagDrawOffered,
    Absence,
    /// A side did not move in a game without a clock.
    Idle,
    /// A side left, and the other chose a draw.
    ClaimedDraw,
    /// An account was banned or deleted.
    Removed,
    /// Format 1 kept only the status, which here may stand for several reasons.
    #[default]
    #[serde(other)]
    Unknown,
}

impl From<Outcome> for Reason {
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

impl Reason {
    pub fn alone(self) -> Cause {
        Cause { reason: self, by: None, seconds: None }
    }

    pub fn by(self, side: Color) -> Cause {
        Cause { by: Some(side), ..self.alone() }
    }

    pub fn after(self, side: Color, limit: Duration) -> Cause {
        Cause { seconds: Some(limit.as_secs()), ..self.by(side) }
    }
}
