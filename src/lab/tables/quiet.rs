//! Legality tests for the tablebase generator that hold under every rule set: whether a piece list is a legal
//! position, and where a piece may move without exposing its king. Whether it may capture there is left to
//! `rules`.

use crate::engine::tablebase::Setup;
use crate::rules::{BitBoard, Piece, PlacedPiece, Rank, attacks};

#[inline]
pub fn occupied(setup: &Setup) -> BitBoard {
    setup.men.iter().fold(BitBoard::EMPTY, |all, man| all | man.square.bitboard())
}

#[inline]
pub fn reach(man: &PlacedPiece, occupied: BitBoard) -> BitBoard {
    attacks::of(man.piece, man.color, man.square, occupied)
}

/// Whether the pieces form a legal position: no shared squares, no pawn on a back rank, and the side not to
/// move is not in check.
#[inline]
pub fn is_position(setup: &Setup) -> bool {
    let (occupied, king) = (occupied(setup), setup.men[!setup.mover as usize].square);
    let is_wrong = |man: &PlacedPiece| {
        (man.piece == Piece::Pawn && matches!(man.square.rank(), Rank::First | Rank::Eighth))
            || (man.color == setup.mover && reach(man, occupied).has(king))
    };
    occupied.len() as usize == setup.men.len() && !setup.men.iter().any(is_wrong)
}

/// The squares to which a piece of the side to move can go without leaving its king in check.
#[inline]
pub fn safe_squares(setup: &Setup, man: &PlacedPiece, occupied: BitBoard) -> BitBoard {
    let (king, occupied) = (setup.men[setup.mover as usize].square, occupied ^ man.square.bitboard());
    let mut safe = BitBoard::FULL;
    for enemy in setup.men.iter().filter(|enemy| enemy.color != man.color) {
        let attacked = reach(enemy, occupied);
        if man.piece == Piece::King {
            safe &= !attacked;
        } else if attacked.has(king) {
            safe &= attacks::between(enemy.square, king) | enemy.square.bitboard();
        }
    }
    safe
}
