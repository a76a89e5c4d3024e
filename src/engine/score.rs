//! Scores: the public [`Score`], and the integer values that the search uses.

use std::fmt;

/// The deepest ply that the search reaches.
pub(super) const MAX_PLY: usize = 128;
/// The value of mate at the root. A mate `n` plies from the root has the value `MATE - n`.
pub(super) const MATE: i32 = 32_000;
pub(super) const INFINITE: i32 = MATE + 1;
/// Values of this size or more are mates.
pub(super) const MATE_BOUND: i32 = MATE - 2 * MAX_PLY as i32;
/// The value of a tablebase win whose length is unknown: above any evaluation, and below any mate.
pub(super) const WON: i32 = 25_000;
/// Values of this size or more are proven wins, not estimates. The web page uses the same number.
const WON_BOUND: u32 = 20_000;

pub(super) const fn is_mate(value: i32) -> bool {
    value.abs() >= MATE_BOUND
}

/// How good a position is for the side to move. Displays as `+0.35`, `#3` or `#-2`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Score {
    /// An estimate, in hundredths of a pawn.
    Centipawns(i32),
    /// Mate in this many moves; negative if the side to move is the one mated.
    Mate(i32),
}

impl Score {
    /// The PGN comments for a tablebase win by White and by Black. `[%eval]` cannot express a win of unknown
    /// length.
    pub(crate) const FORCED_WINS: [&str; 2] = ["White has a forced win.", "Black has a forced win."];

    pub(super) const fn from_value(value: i32) -> Self {
        if is_mate(value) {
            Self::Mate(value.signum() * ((MATE - value.abs() + 1) / 2))
        } else {
            Self::Centipawns(value)
        }
    }

    /// Whether this is a tablebase win or loss of unknown length, which should not be shown as a number of
    /// pawns.
    pub(crate) const fn is_decided(self) -> bool {
        matches!(self, Self::Centipawns(value) if value.unsigned_abs() >= WON_BOUND)
    }

    /// This score, which must be from White's side, as a PGN comment.
    pub(crate) fn pgn_comment(self) -> String {
        match self {
            Self::Centipawns(value) if self.is_decided() => {
                Self::FORCED_WINS[usize::from(value < 0)].to_owned()
            }
            Self::Centipawns(value) => format!("[%eval {:.2}]", f64::from(value) / 100.0),
            Self::Mate(moves) => format!("[%eval #{moves}]"),
        }
    }

    /// The score as one number for comparing. A mate counts as nearly 32,000, and more if nearer.
    pub const fn centipawns(self) -> i32 {
        match self {
            Self::Centipawns(value) => value,
            Self::Mate(moves) if moves > 0 => MATE - moves,
            Self::Mate(moves) => -MATE - moves,
        }
    }
}

impl std::ops::Neg for Score {
    type Output = Self;

    /// The same score from the other side's view.
    fn neg(self) -> Self {
        match self {
            Self::Centipawns(value) => Self::Centipawns(-value),
            Self::Mate(moves) => Self::Mate(-moves),
        }
    }
}

impl fmt::Display for Score {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Centipawns(value) => write!(f, "{:+.2}", f64::from(value) / 100.0),
            Self::Mate(moves) => write!(f, "#{moves}"),
        }
    }
}
