//! A position's moves, stored as bitboards of destination squares.

use arrayvec::ArrayVec;

use super::{BitBoard, Move, Piece, Rank, Square};

/// The moves of one piece, or of all the pawns that step the same way.
#[derive(Debug, Clone, Copy)]
pub(crate) struct MoveGroup {
    pub piece: Piece,
    pub to: BitBoard,
    /// A move's origin is `(destination & follow) + base`. This works without a branch for one piece (`follow`
    /// is 0) and for a set of pawns (`follow` is 63).
    follow: u8,
    base: u8,
    promotes: bool,
}

impl MoveGroup {
    #[inline(always)]
    pub(super) fn of_one(piece: Piece, from: Square, to: BitBoard) -> Self {
        let promotes =
            piece == Piece::Pawn && !to.is_disjoint(Rank::First.bitboard() | Rank::Eighth.bitboard());
        Self { piece, to, follow: 0, base: from as u8, promotes }
    }

    /// A group of pawn moves that each add `step` to the square index. None may be a promotion.
    #[inline(always)]
    pub(super) fn of_pawns(step: i8, to: BitBoard) -> Self {
        Self { piece: Piece::Pawn, to, follow: 63, base: -step as u8, promotes: false }
    }

    /// The origin square of this group's move to `to`.
    #[inline(always)]
    pub fn origin(&self, to: Square) -> Square {
        Square::index(usize::from((to as u8 & self.follow).wrapping_add(self.base) & 63))
    }

    /// Calls `visit` with each move that ends on one of `targets`.
    #[inline(always)]
    pub fn each(&self, targets: BitBoard, mut visit: impl FnMut(Move)) {
        for to in self.to & targets {
            for &promotion in self.promotions() {
                visit(Move { from: self.origin(to), to, promotion });
            }
        }
    }

    #[inline(always)]
    fn promotions(&self) -> &'static [Option<Piece>] {
        const ALL: [Option<Piece>; 4] =
            [Some(Piece::Queen), Some(Piece::Knight), Some(Piece::Rook), Some(Piece::Bishop)];
        if self.promotes { &ALL } else { &[None] }
    }
}

/// The legal moves of a position.
#[derive(Debug, Clone, Default)]
pub struct MoveSet {
    // The capacity is four groups of pawn moves, sixteen single pieces, and two en passant captures.
    pub(super) groups: ArrayVec<MoveGroup, 22>,
}

impl MoveSet {
    /// The number of moves, each promotion counted.
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.groups.iter().map(|group| group.to.len() as usize * group.promotions().len()).sum()
    }

    /// Whether there is no legal move.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.groups.iter().all(|group| group.to.is_empty())
    }

    /// Whether `mv` is one of the moves.
    pub fn contains(&self, mv: Move) -> bool {
        self.iter().any(|legal| legal == mv)
    }

    /// The moves, in a fixed order.
    pub fn iter(&self) -> impl Iterator<Item = Move> + '_ {
        self.groups.iter().flat_map(|group| {
            group.to.into_iter().flat_map(move |to| {
                group.promotions().iter().map(move |&promotion| Move {
                    from: group.origin(to),
                    to,
                    promotion,
                })
            })
        })
    }

    /// The moves grouped by piece. Some groups may be empty.
    #[inline]
    pub(crate) fn groups(&self) -> &[MoveGroup] {
        &self.groups
    }
}
