//! Caution: the material that a move would risk if the opponent ignored the trap rule and played ordinary
//! chess.

use super::see::{gain, material_lead, orthodox_threat};
use crate::rules::{Move, Piece, Position, Rules};

/// The highest risk that a move can have, in centipawns. It stands for hanging a piece.
pub(super) const MAX_RISK: i32 = 300;
/// A loss of this many centipawns, such as a piece for a pawn, counts as losing a piece.
const NEARLY_A_PIECE: i32 = 200;
/// With more queens than this on the board, looking for forks is too slow.
const MAX_QUEENS: u32 = 4;

/// A move's risk in ordinary chess, from 0 to `MAX_RISK`: the material that it hangs, or `MAX_RISK / 2` if it
/// allows a fork or a similar tactic.
pub(super) fn orthodox_risk(position: &Position, mv: Move) -> i32 {
    match hanging_material(position, mv) {
        loss if loss >= piece_loss_threshold(position) => MAX_RISK,
        _ if position.pieces(Piece::Queen).len() <= MAX_QUEENS && allows_a_fork(position, mv) => MAX_RISK / 2,
        loss => loss.max(0),
    }
}

/// The loss in centipawns that counts as losing a piece. For a side that is already a pawn down, a second pawn
/// is enough.
fn piece_loss_threshold(position: &Position) -> i32 {
    if material_lead(position) / 100 == -1 { NEARLY_A_PIECE / 2 } else { NEARLY_A_PIECE }
}

/// The material that the opponent can win by one exchange after a move, minus what the move captured.
fn hanging_material(position: &Position, mv: Move) -> i32 {
    orthodox_threat(&position.after(mv)) - gain(position, mv)
}

/// Whether the opponent has a reply after which each of our moves loses a piece. Our moves must still obey the
/// trap rule, unless that reply broke it.
fn allows_a_fork(position: &Position, mv: Move) -> bool {
    let (next, piece_loss_threshold) = (position.after(mv), piece_loss_threshold(position));
    next.with_rules(Rules::Orthodox).move_set().iter().any(|reply| {
        let (forked, lost) = (next.after_any(reply), gain(&next, reply) - gain(position, mv));
        let answers = forked.move_set();
        !answers.is_empty()
            && answers.iter().all(|answer| lost + hanging_material(&forked, answer) >= piece_loss_threshold)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fork_counts_although_chess_could_take_the_piece_that_makes_it() {
        // The bishop guards c2, but a knight there would have escapes and so could not be captured.
        let exposed = |rules| {
            let position = Position::from_fen("4k3/8/8/8/3n4/7P/8/RB2K3 w", rules).unwrap();
            orthodox_risk(&position, position.parse_move("h4").unwrap())
        };
        assert_eq!([exposed(Rules::Final), exposed(Rules::Orthodox)], [MAX_RISK / 2, 0]);
    }

    #[test]
    fn a_hanging_piece_is_worse_than_a_fork_and_that_than_a_pawn() {
        let position = Position::from_fen("4k3/8/8/8/3n4/7P/8/R3K3 w", Rules::Final).unwrap();
        let of = |text| orthodox_risk(&position, position.parse_move(text).unwrap());
        assert_eq!([of("h4"), of("Rd1")], [MAX_RISK / 2, 0]);
        let position = Position::from_fen("4k3/8/8/8/3n4/8/1P6/2R3K1 w", Rules::Final).unwrap();
        let of = |text| orthodox_risk(&position, position.parse_move(text).unwrap());
        assert_eq!(of("Rc2"), MAX_RISK);
        let position = Position::from_fen("4k3/8/8/8/3n4/8/1P6/6K1 w", Rules::Final).unwrap();
        assert_eq!(orthodox_risk(&position, position.parse_move("b3").unwrap()), 100);
    }
}
