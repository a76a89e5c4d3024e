//! What is the same under every rule set: which setups are positions, and where a man may go without
//! leaving its king attacked. Whether it may capture there is for the rules to say.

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

/// Whether each man has a square that it may stand on, and the waiting king is not attacked.
#[inline]
pub fn is_position(setup: &Setup) -> bool {
    let (occupied, king) = (occupied(setup), setup.men[!setup.mover as usize].square);
    let is_wrong = |man: &PlacedPiece| {
        (man.piece == Piece::Pawn && matches!(man.square.rank(), Rank::First | Rank::Eighth))
            || (man.color == setup.mover && reach(man, occupied).has(king))
    };
    occupied.len() as usize == setup.men.len() && !setup.men.iter().any(is_wrong)
}

/// The squares on which a man of the side to move would leave its king safe.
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
