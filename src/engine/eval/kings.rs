//! Input features for piece positions relative to the kings. With these, what the network learns about an
//! attack on a king on one square carries over to every other square.

use super::Bitboards;
use crate::rules::{BitBoard, Color, File, Piece, Square};

/// The distance between two squares in files and in ranks.
#[inline(always)]
fn apart(a: Square, b: Square) -> (u32, u32) {
    let (a, b) = (a as u32, b as u32);
    ((a % 8).abs_diff(b % 8), (a / 8).abs_diff(b / 8))
}

/// Encodes each knight's offset from the enemy king and, at half the resolution, from its own king. The two
/// offsets use disjoint bits of the plane.
#[inline(always)]
pub fn knights(bitboards: &Bitboards, color: Color) -> u64 {
    let mut plane = 0;
    for square in bitboards.colored_pieces(color, Piece::Knight) {
        let (files, ranks) = apart(square, bitboards.king(!color));
        plane |= 1 << (8 * files.max(ranks) + files.min(ranks));
        let (files, ranks) = apart(square, bitboards.king(color));
        plane |= 1 << (8 * (files.max(ranks) / 2) + files.min(ranks) / 2 + 4);
    }
    plane
}

/// Encodes the approximate offsets of bishops, rooks and queens from the enemy king, in 20 bits for each piece
/// type.
#[inline(always)]
pub fn line_pieces(bitboards: &Bitboards, color: Color) -> u64 {
    const BANDS: [u32; 8] = [0, 1, 2, 3, 3, 4, 4, 4];
    let mut plane = 0;
    for (first, piece) in [(0, Piece::Bishop), (20, Piece::Rook), (40, Piece::Queen)] {
        for square in bitboards.colored_pieces(color, piece) {
            let (files, ranks) = apart(square, bitboards.king(!color));
            plane |= 1 << (first + 4 * BANDS[ranks as usize % 8] + files.min(3));
        }
    }
    plane
}

/// Encodes the pawn shelter of a side's own king in files a to d of the plane, and its pawn storm against the
/// enemy king in files e to h.
#[inline(always)]
pub fn pawns(bitboards: &Bitboards, color: Color) -> u64 {
    let pawns = bitboards.colored_pieces(color, Piece::Pawn);
    around(pawns, bitboards.king(color), color) | around(pawns, bitboards.king(!color), !color) << 4
}

/// The `pieces` near the king of `color`, as a 3 by 6 bitmap: zero, one or two files from the king, and from
/// one rank behind it to four ranks ahead.
#[inline(always)]
fn around(pieces: BitBoard, king: Square, color: Color) -> u64 {
    const SIX_RANKS: u64 = (1 << 48) - 1;
    let pieces = if color == Color::White { pieces } else { pieces.flip_ranks() };
    let (file, rank) = (king.file() as u32, king.rank().relative_to(color) as u32);
    let column = |file: u32| if file < 8 { pieces.0 >> file & File::A.bitboard().0 } else { 0 };
    let pair = |files: u32| (column(file + files) | column(file.wrapping_sub(files))) << files;
    let folded = pair(0) | pair(1) | pair(2);
    (u128::from(folded) << 8 >> (8 * rank)) as u64 & SIX_RANKS
}
