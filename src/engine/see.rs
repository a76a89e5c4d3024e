//! Static exchange evaluation (SEE): the material that a move wins or loses immediately.
//!
//! In ordinary chess a piece on an attacked square is usually lost. In Trap Chess it is usually safe, so the
//! classical SEE is used for orthodox games only.

use crate::rules::{BitBoard, Move, Piece, Position, Rules, attacks};

/// The approximate value of each piece type in centipawns, for move ordering and pruning.
#[derive(Debug, Clone, Copy)]
pub(super) struct PieceValues(pub [i32; 6]);

/// A piece's value in ordinary chess, in centipawns.
#[inline]
pub(super) const fn piece_value(piece: Piece) -> i32 {
    PieceValues::CHESS.of(piece)
}

/// The material lead of the side to move, in centipawns.
pub(super) fn material_lead(position: &Position) -> i32 {
    let us = position.side_to_move();
    let count = |color, piece| (position.side(color) & position.pieces(piece)).len() as i32;
    Piece::ALL.into_iter().map(|piece| piece_value(piece) * (count(us, piece) - count(!us, piece))).sum()
}

/// The material that a move gains by capturing or promoting, with the piece values of ordinary chess.
#[inline]
pub(super) fn gain(position: &Position, mv: Move) -> i32 {
    PieceValues::CHESS.gain(position, mv)
}

impl PieceValues {
    pub const CHESS: Self = Self([100, 320, 330, 500, 900, 20_000]);

    #[inline]
    pub const fn of(&self, piece: Piece) -> i32 {
        self.0[piece as usize]
    }

    /// The material that a move gains by capturing or promoting.
    #[inline]
    pub fn gain(&self, position: &Position, mv: Move) -> i32 {
        let taken = position
            .victim(mv)
            .and_then(|square| position.piece_on(square))
            .map_or(0, |piece| self.of(piece));
        taken + mv.promotion.map_or(0, |piece| self.of(piece) - self.of(Piece::Pawn))
    }

    /// The SEE of a move: its material gain minus the likely immediate loss. `guarded` holds the squares that
    /// the opponent attacks.
    #[inline]
    pub fn see(&self, position: &Position, mv: Move, piece: Piece, guarded: BitBoard) -> i32 {
        let gain = self.gain(position, mv);
        if piece == Piece::King || !guarded.has(mv.to) {
            return gain;
        }
        let lands_as = mv.promotion.unwrap_or(piece);
        match position.rules() {
            Rules::Orthodox => orthodox_see(position, mv),
            Rules::Final if falls_to_royal_exception(position, mv, lands_as) => gain - self.of(lands_as),
            Rules::Final | Rules::Original => gain,
        }
    }
}

/// Whether the moved piece can be captured even though it is not trapped: it is a queen on an attacked square,
/// or it stands undefended next to the enemy king.
fn falls_to_royal_exception(position: &Position, mv: Move, lands_as: Piece) -> bool {
    let them = !position.side_to_move();
    let beside_king = attacks::king(position.king(them)).has(mv.to);
    if !beside_king {
        return lands_as == Piece::Queen;
    }
    let attackers = position.attackers(mv.to, position.occupied() ^ mv.from.bitboard()) & !mv.from.bitboard();
    attackers.is_disjoint(position.side(!them))
        || (lands_as == Piece::Queen && (attackers & position.side(them)).len() > 1)
}

/// The classical SEE: the material result if both sides capture on the target square, least valuable piece
/// first, for as long as that pays.
pub(super) fn orthodox_see(position: &Position, mv: Move) -> i32 {
    let mut gains = arrayvec::ArrayVec::<i32, 33>::new();
    gains.push(gain(position, mv));
    let mut occupied = position.occupied() & !mv.from.bitboard() & !mv.to.bitboard();
    let mut value_on_square = mv.promotion.or(position.piece_on(mv.from)).map_or(0, piece_value);
    let mut side = !position.side_to_move();
    loop {
        let attackers = position.attackers(mv.to, occupied) & occupied & position.side(side);
        let cheapest = |piece: Piece| Some((piece, (attackers & position.pieces(piece)).next_square()?));
        let Some((piece, from)) = Piece::ALL.into_iter().find_map(cheapest) else { break };
        gains.push(value_on_square);
        value_on_square = piece_value(piece);
        side = !side;
        occupied ^= from.bitboard();
    }
    gains[0] - gains[1..].iter().rev().fold(0, |reply, taken| (taken - reply).max(0))
}

/// The most that the side to move could win by one exchange if the game were ordinary chess.
pub(super) fn orthodox_threat(position: &Position) -> i32 {
    let ordinary = position.with_rules(Rules::Orthodox);
    let moves = ordinary.move_set();
    let captures = moves.iter().filter(|&mv| ordinary.victim(mv).is_some());
    captures.map(|mv| orthodox_see(&ordinary, mv)).fold(0, i32::max)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn balance_of(fen: &str, rules: Rules, text: &str) -> i32 {
        let position = Position::from_fen(fen, rules).unwrap();
        let mv = position.parse_move(text).unwrap();
        PieceValues::CHESS.see(&position, mv, position.piece_on(mv.from).unwrap(), BitBoard::FULL)
    }

    #[test]
    fn a_knight_on_an_attacked_square_is_lost_only_in_ordinary_chess() {
        let fen = "4k3/8/2p5/8/8/2N5/8/4K3 w";
        assert_eq!(balance_of(fen, Rules::Orthodox, "Nd5"), -320);
        assert_eq!(balance_of(fen, Rules::Final, "Nd5"), 0);
    }

    #[test]
    fn the_royal_exception_costs_a_queen_or_an_undefended_piece() {
        assert_eq!(balance_of("4k3/8/2p5/8/8/8/8/3QK3 w", Rules::Final, "Qd5"), -900);
        assert_eq!(balance_of("4k3/8/8/8/8/8/8/3RK3 w", Rules::Final, "Rd7"), -500);
        assert_eq!(balance_of("4k3/8/8/8/8/8/3R4/3RK3 w", Rules::Final, "Rd7"), 0);
    }

    #[test]
    fn an_orthodox_exchange_counts_the_pieces_behind() {
        assert_eq!(balance_of("3rk3/8/8/3p4/8/8/3R4/3RK3 w", Rules::Orthodox, "Rxd5"), 100);
        assert_eq!(balance_of("3rk3/8/8/3p4/8/8/3R4/4K3 w", Rules::Orthodox, "Rxd5"), -400);
    }
}
