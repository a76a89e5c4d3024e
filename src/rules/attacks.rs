//! Attack tables. Attacks ignore pins and the trap rule.

pub use cozy_chess::{
    get_between_rays as between, get_bishop_moves as bishop, get_bishop_rays as diagonals,
    get_king_moves as king, get_knight_moves as knight, get_line_rays as line, get_pawn_attacks as pawn,
    get_rook_moves as rook, get_rook_rays as straights,
};

use super::{BitBoard, Color, File, Piece, Square};

/// The squares that a piece attacks from `square`.
#[inline(always)]
pub fn of(piece: Piece, color: Color, square: Square, occupied: BitBoard) -> BitBoard {
    match piece {
        Piece::Pawn => pawn(square, color),
        Piece::Knight => knight(square),
        Piece::Bishop => bishop(square, occupied),
        Piece::Rook => rook(square, occupied),
        Piece::Queen => bishop(square, occupied) | rook(square, occupied),
        Piece::King => king(square),
    }
}

/// The squares one step ahead of `squares`, as `color` sees the board.
#[inline(always)]
pub fn ahead(squares: BitBoard, color: Color) -> BitBoard {
    match color {
        Color::White => BitBoard(squares.0 << 8),
        Color::Black => BitBoard(squares.0 >> 8),
    }
}

/// The squares that any of `pawns` attacks.
#[inline(always)]
pub fn of_pawns(pawns: BitBoard, color: Color) -> BitBoard {
    sideways(ahead(pawns, color))
}

/// `squares` moved one file to either side.
#[inline(always)]
pub fn sideways(squares: BitBoard) -> BitBoard {
    BitBoard((squares & !File::A.bitboard()).0 >> 1 | (squares & !File::H.bitboard()).0 << 1)
}
