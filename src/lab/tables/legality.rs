//! Legality tests for the tablebase generator that hold under every rule set: whether a piece list is a legal
//! position, and where a piece may move without exposing its king. Whether it may capture there is left to
//! `rules`.

use crate::engine::tablebase::PieceList;
use crate::rules::{BitBoard, Piece, PlacedPiece, Rank, attacks};

#[inline]
pub fn occupied(setup: &PieceList) -> BitBoard {
    setup.pieces.iter().fold(BitBoard::EMPTY, |all, placed| all | placed.square.bitboard())
}

#[inline]
pub fn reach(placed: &PlacedPiece, occupied: BitBoard) -> BitBoard {
    attacks::of(placed.piece, placed.color, placed.square, occupied)
}

/// Whether the pieces form a legal position: no shared squares, no pawn on a back rank, and the side not to
/// move is not in check.
#[inline]
pub fn is_position(setup: &PieceList) -> bool {
    let (occupied, king) = (occupied(setup), setup.pieces[!setup.mover as usize].square);
    let is_wrong = |placed: &PlacedPiece| {
        (placed.piece == Piece::Pawn && matches!(placed.square.rank(), Rank::First | Rank::Eighth))
            || (placed.color == setup.mover && reach(placed, occupied).has(king))
    };
    occupied.len() as usize == setup.pieces.len() && !setup.pieces.iter().any(is_wrong)
}

/// The squares to which a piece of the side to move can go without leaving its king in check.
#[inline]
pub fn safe_squares(setup: &PieceList, placed: &PlacedPiece, occupied: BitBoard) -> BitBoard {
    let (king, occupied) = (setup.pieces[setup.mover as usize].square, occupied ^ placed.square.bitboard());
    let mut safe = BitBoard::FULL;
    for enemy in setup.pieces.iter().filter(|enemy| enemy.color != placed.color) {
        let attacked = reach(enemy, occupied);
        if placed.piece == Piece::King {
            safe &= !attacked;
        } else if attacked.has(king) {
            safe &= attacks::between(enemy.square, king) | enemy.square.bitboard();
        }
    }
    safe
}
