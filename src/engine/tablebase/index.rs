//! Maps a position to its index in a tablebase, and back.
//!
//! The board is mirrored until one piece, the anchor, is in a canonical region: a pawn on files a to d, or
//! without pawns White's king in the triangle a1-d1-d4. From its highest bits down, an index then holds the
//! anchor, any other pawn, the side to move, and the other pieces, with six bits for a square. So positions
//! with the same pawns have adjacent indices. Some indices stand for no legal position.

use arrayvec::ArrayVec;

use super::ending::{Ending, MAX_PIECES};
use crate::rules::{Color, Piece, PlacedPiece, Position, Square};

const TRIANGLE: [usize; 10] = [0, 1, 2, 3, 9, 10, 11, 18, 19, 27];
const PAWN_ANCHORS: usize = 24;

/// Up to four pieces and the side to move, which need not form a legal position.
#[derive(Debug, Clone)]
pub struct PieceList {
    /// White's king, Black's king, and then the other pieces.
    pub pieces: ArrayVec<PlacedPiece, { MAX_PIECES as usize }>,
    pub mover: Color,
}

impl PieceList {
    /// `None` if the position has too many pieces. The fifty-move counter and the castling and en passant
    /// rights are dropped.
    pub fn of(position: &Position) -> Option<Self> {
        let others = position.occupied() ^ position.pieces(Piece::King);
        let mut pieces = ArrayVec::new();
        for square in Color::ALL.map(|color| position.king(color)).into_iter().chain(others) {
            pieces.try_push(position.placed(square)?).ok()?;
        }
        Some(Self { pieces, mover: position.side_to_move() })
    }

    /// The position's ending and its index in that ending's table. `None` for bare kings.
    #[inline]
    pub fn locate(mut self) -> Option<(Ending, usize)> {
        if self.pieces.get(3).is_some_and(|second| second.piece > self.pieces[2].piece) {
            self.pieces.swap(2, 3);
        }
        if self.pieces.get(2)?.color == Color::Black {
            self.pieces.swap(0, 1);
            self.mover = !self.mover;
            for placed in &mut self.pieces {
                placed.color = !placed.color;
                placed.square = placed.square.flip_rank();
            }
        }
        let second = self.pieces.get(3).map(|placed| (placed.piece, placed.color));
        let ending = Ending { first: self.pieces[2].piece, second };
        Some((ending, IndexLayout::of(ending).index(&self)))
    }
}

/// One of the eight ways to mirror the board.
#[derive(Debug, Clone, Copy)]
pub struct Symmetry {
    /// XOR this with a square's index to mirror files, ranks or both.
    flip: usize,
    /// Whether files and ranks are swapped after the flip.
    transposes: bool,
}

impl Symmetry {
    /// The symmetry that brings a king on `square` into the triangle a1-d1-d4.
    #[inline]
    pub fn of_king(square: Square) -> Self {
        let square = square as usize;
        let flip = (square >> 2 & 1) * 7 + (square >> 5) * 56;
        Self { flip, transposes: (square ^ flip) >> 3 > (square ^ flip) & 7 }
    }

    #[inline]
    fn of_pawn(square: Square) -> Self {
        Self { flip: (square as usize >> 2 & 1) * 7, transposes: false }
    }

    #[inline]
    pub fn apply(self, square: Square) -> Square {
        Square::index(self.turn(square as usize ^ self.flip))
    }

    #[inline]
    pub fn undo(self, square: Square) -> Square {
        Square::index(self.turn(square as usize) ^ self.flip)
    }

    #[inline]
    fn turn(self, square: usize) -> usize {
        if self.transposes { square >> 3 | (square & 7) << 3 } else { square }
    }
}

/// The bit layout of the indices of one ending's table.
#[derive(Debug, Clone, Copy)]
pub struct IndexLayout {
    ending: Ending,
    /// The index, in the piece list, of the anchor: the piece that decides how the board is mirrored.
    pub anchor: usize,
    /// For each piece, the lowest bit of its square within an index.
    pub shifts: [u32; MAX_PIECES as usize],
    /// The bit that is set when Black is to move.
    pub mover_shift: u32,
}

impl IndexLayout {
    #[inline]
    pub fn of(ending: Ending) -> Self {
        let (anchor, shifts, mover_shift) = match (ending.first, ending.second) {
            (Piece::Pawn, None) => (2, [6, 0, 13, 0], 12),
            (Piece::Pawn, Some(_)) => (2, [6, 0, 19, 13], 12),
            (_, Some((Piece::Pawn, _))) => (3, [12, 6, 0, 19], 18),
            (_, Some(_)) => (0, [19, 12, 6, 0], 18),
            (_, None) => (0, [13, 6, 0, 0], 12),
        };
        Self { ending, anchor, shifts, mover_shift }
    }

    #[inline]
    pub fn has_pawns(&self) -> bool {
        self.anchor != 0
    }

    /// The number of indices.
    pub fn size(&self) -> usize {
        (if self.has_pawns() { PAWN_ANCHORS } else { TRIANGLE.len() }) << self.shifts[self.anchor]
    }

    /// The index of a position. Its pieces must be those of this ending, in the same order.
    #[inline]
    pub fn index(&self, setup: &PieceList) -> usize {
        let anchor = setup.pieces[self.anchor].square;
        let symmetry = if self.has_pawns() { Symmetry::of_pawn(anchor) } else { Symmetry::of_king(anchor) };
        let mut index = (setup.mover as usize) << self.mover_shift;
        for (slot, placed) in setup.pieces.iter().enumerate() {
            let square = symmetry.apply(placed.square);
            let (file, rank) = (square.file() as usize, square.rank() as usize);
            let field = match slot == self.anchor {
                false => square as usize,
                true if self.has_pawns() => 4 * (rank - 1) + file,
                true => [0, 3, 5, 6][rank] + file,
            };
            index |= field << self.shifts[slot];
        }
        index
    }

    #[inline]
    pub fn setup(&self, index: usize) -> PieceList {
        let mut pieces = ArrayVec::new();
        let mut place = |slot: usize, piece, color| {
            let field = index >> self.shifts[slot] & 63;
            let square = match slot == self.anchor {
                false => field,
                true if self.has_pawns() => 8 * (field / 4 + 1) + field % 4,
                true => TRIANGLE[field],
            };
            pieces.push(PlacedPiece { piece, color, square: Square::index(square) });
        };
        place(0, Piece::King, Color::White);
        place(1, Piece::King, Color::Black);
        place(2, self.ending.first, Color::White);
        if let Some((piece, color)) = self.ending.second {
            place(3, piece, color);
        }
        PieceList { pieces, mover: Color::index(index >> self.mover_shift & 1) }
    }
}
