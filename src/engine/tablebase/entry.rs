//! A position's tablebase entry, and how it is derived from the entries after each move.

use crate::rules::Position;

/// The fifty-move rule, in plies.
pub const FIFTY_MOVES: u8 = 100;

/// A position's distance to mate (DTM) and distance to zeroing (DTZ) with best play, ignoring its fifty-move
/// counter.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct TablebaseEntry {
    /// 0 for a draw, and otherwise 1 + the plies to mate.
    pub(super) code: u8,
    pub(super) zeroing: u8,
}

impl TablebaseEntry {
    pub const DRAW: Self = Self { code: 0, zeroing: 0 };
    /// The side to move is checkmated. Any move is better than this, so it is the starting value of a maximum.
    pub const MATED: Self = Self { code: 1, zeroing: 0 };
    /// The DTZ that marks a cursed win: one that the fifty-move rule draws even when the counter starts at 0.
    pub const CURSED: u8 = FIFTY_MOVES + 1;

    #[inline]
    pub fn decided(mate: u8, zeroing: u8) -> Self {
        Self { code: mate + 1, zeroing: zeroing.min(Self::CURSED) }
    }

    /// The DTM: plies to mate if there were no fifty-move rule. It is odd if the side to move wins.
    #[inline]
    pub fn mate(self) -> Option<u8> {
        self.code.checked_sub(1)
    }

    /// The DTZ: the plies in which the winner can force mate, or force a capture or pawn move after which it
    /// still wins under the fifty-move rule.
    #[inline]
    pub fn zeroing(self) -> u8 {
        self.zeroing
    }

    /// Whether the side to move would win if there were no fifty-move rule.
    #[inline]
    pub fn is_win(self) -> bool {
        self.mate().is_some_and(|plies| plies % 2 == 1)
    }

    /// This entry one ply earlier, as seen by the side that moves into the position.
    #[inline]
    pub fn before(self, is_zeroing: bool) -> Self {
        let zeroing = if is_zeroing && self.zeroing < Self::CURSED { 1 } else { self.zeroing + 1 };
        self.mate().map_or(Self::DRAW, |mate| Self::decided(mate + 1, zeroing))
    }

    /// The better of the entries of two moves. The best DTM and the best DTZ may come from different moves.
    #[inline]
    pub fn or(self, other: Self) -> Self {
        let each = |pick: fn(u8, u8) -> u8| Self {
            code: pick(self.code, other.code),
            zeroing: pick(self.zeroing, other.zeroing),
        };
        match (self.is_win(), other.is_win()) {
            (true, true) => each(u8::min),
            (true, false) => self,
            (false, true) => other,
            _ if self == Self::DRAW || other == Self::DRAW => Self::DRAW,
            _ => each(u8::max),
        }
    }

    /// Computes a position's entry from the entries after each legal move. `None` if `look_up` lacks one of
    /// them.
    pub fn by_moves(position: &Position, mut look_up: impl FnMut(&Position) -> Option<Self>) -> Option<Self> {
        let moves = position.move_set();
        if moves.is_empty() && !position.is_check() {
            return Some(Self::DRAW);
        }
        moves.iter().try_fold(Self::MATED, |best, mv| {
            let next = position.after(mv);
            Some(best.or(look_up(&next)?.before(next.halfmove_clock() == 0)))
        })
    }
}
