//! What a table says of one position, and how that follows from the positions after it.

use crate::rules::Position;

/// The fifty-move rule, in plies.
pub const FIFTY_MOVES: u8 = 100;

/// A position's result with best play, whatever its clock.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Entry {
    /// 0 for a draw, and otherwise one more than the plies to mate.
    pub(super) code: u8,
    pub(super) zeroing: u8,
}

impl Entry {
    pub const DRAW: Self = Self { code: 0, zeroing: 0 };
    /// The side to move is mated. Any move is better than this.
    pub const MATED: Self = Self { code: 1, zeroing: 0 };
    /// The zeroing distance of a win that the fifty-move rule spoils even from a clock of 0.
    pub const SPOILED: u8 = FIFTY_MOVES + 1;

    #[inline]
    pub fn decided(mate: u8, zeroing: u8) -> Self {
        Self { code: mate + 1, zeroing: zeroing.min(Self::SPOILED) }
    }

    /// The plies to mate if there were no fifty-move rule: odd if the side to move gives it.
    #[inline]
    pub fn mate(self) -> Option<u8> {
        self.code.checked_sub(1)
    }

    /// The plies in which the winner can force mate, or a capture or pawn move after which it still wins
    /// under the fifty-move rule.
    #[inline]
    pub fn zeroing(self) -> u8 {
        self.zeroing
    }

    /// Whether the side to move would win if there were no fifty-move rule.
    #[inline]
    pub fn is_win(self) -> bool {
        self.mate().is_some_and(|plies| plies % 2 == 1)
    }

    /// What a move to this position is worth to the side that makes it.
    #[inline]
    pub fn before(self, is_zeroing: bool) -> Self {
        let zeroing = if is_zeroing && self.zeroing < Self::SPOILED { 1 } else { self.zeroing + 1 };
        self.mate().map_or(Self::DRAW, |mate| Self::decided(mate + 1, zeroing))
    }

    /// What a choice between two moves is worth. The two distances may come by different moves.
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

    /// A position's entry from those after each of its legal moves, if `look_up` has them all.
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
