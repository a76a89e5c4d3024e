//! The result of a tablebase probe: an entry combined with the position's fifty-move counter.

use super::entry::{FIFTY_MOVES, TablebaseEntry};
use crate::engine::score::{MATE, WON};

/// The result with best play. Distances are in plies, and a distance to mate is odd if the side to move wins.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ProbeResult {
    Draw,
    /// Mate comes before the fifty-move rule could matter.
    Mate(u8),
    /// A win that needs a capture or pawn move in time to reset the fifty-move counter, so `mate` is only a
    /// lower bound.
    Slow {
        mate: u8,
        zeroing: u8,
    },
    /// A draw by the fifty-move rule. Without the rule it would be mate in this many plies.
    Spoiled(u8),
}

impl ProbeResult {
    pub(super) fn new(entry: TablebaseEntry, clock: u8) -> Self {
        let left = FIFTY_MOVES.saturating_sub(clock);
        match entry.mate() {
            None => Self::Draw,
            Some(mate) if mate <= left => Self::Mate(mate),
            Some(mate) if entry.zeroing() <= left => Self::Slow { mate, zeroing: entry.zeroing() },
            Some(mate) => Self::Spoiled(mate),
        }
    }

    /// This result one ply earlier, as seen by the side that moves into the position.
    pub(super) fn before(self, is_zeroing: bool) -> Self {
        match self {
            Self::Draw => Self::Draw,
            Self::Mate(mate) => Self::Mate(mate + 1),
            Self::Slow { mate, zeroing } => {
                Self::Slow { mate: mate + 1, zeroing: if is_zeroing { 1 } else { zeroing + 1 } }
            }
            Self::Spoiled(mate) => Self::Spoiled(mate + 1),
        }
    }

    /// 1 if the side to move wins, -1 if it loses, and 0 for a draw.
    pub fn sign(self) -> i32 {
        match self {
            Self::Mate(mate) | Self::Slow { mate, .. } => sign(mate),
            Self::Draw | Self::Spoiled(_) => 0,
        }
    }

    /// The result as a search value, for a node `ply` plies from the root.
    pub(super) fn value(self, ply: usize) -> i32 {
        let size = if let Self::Mate(mate) = self { MATE - i32::from(mate) } else { WON };
        self.sign() * (size - ply as i32)
    }

    /// A sort key, higher if better for the side to move: first the kind of result, then its speed. A winner
    /// who always picks the highest makes progress, and stays within the fifty-move rule.
    pub(super) fn rank(self) -> (i32, i32) {
        match self {
            Self::Draw => (0, 0),
            Self::Mate(mate) => (2 * sign(mate), -sign(mate) * i32::from(mate)),
            Self::Slow { mate, zeroing } => {
                (sign(mate), -sign(mate) * (256 * i32::from(zeroing) + i32::from(mate)))
            }
            Self::Spoiled(mate) => (0, sign(mate) * (256 - i32::from(mate))),
        }
    }
}

fn sign(mate: u8) -> i32 {
    if mate % 2 == 1 { 1 } else { -1 }
}
