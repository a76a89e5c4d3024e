//! Finding mates that the search would miss: a quick test for a mate in one at the leaves, and an exhaustive
//! search for a short mate at the root.
//!
//! When one side is far ahead nearly every move wins, and pruning can hide the quiet move that would end the
//! game at once.

use super::Search;
use crate::engine::eval::Threats;
use crate::rules::{BitBoard, Move, Piece, Position, attacks};

/// The longest mate looked for, in moves.
pub(super) const SHORT_MATE: i32 = 3;

/// Whether the side to move can mate with a direct check that captures nothing. The attack maps rule out
/// nearly all checks, and only the rest are played.
#[inline]
pub(super) fn has_quiet_mate(position: &Position, threats: &Threats) -> bool {
    let (us, occupied) = (position.side_to_move(), position.occupied());
    let (king, flights) = (position.king(!us), threats.flights(!us));
    let [by_pawns, by_knights, by_bishops, by_rooks, by_queens, _] = threats.piece_attacks[!us as usize];
    let by_pieces = by_knights | by_bishops | by_rooks | by_queens;
    let pawn_steps = |color| attacks::ahead(position.side(color) & position.pieces(Piece::Pawn), color);
    let blockable = by_pieces | pawn_steps(!us);
    Piece::ALL[..5].iter().any(|&piece| {
        let reach = match piece {
            Piece::Pawn => pawn_steps(us),
            Piece::Queen => threats.piece_attacks[us as usize][piece as usize] & !(by_pawns | by_pieces),
            _ => threats.piece_attacks[us as usize][piece as usize],
        };
        (reach & threats.checking_squares(piece) & !occupied).into_iter().any(|to| {
            let covered = attacks::of(piece, us, to, occupied ^ king.bitboard());
            if !flights.is_subset(covered) || !attacks::between(to, king).is_disjoint(blockable) {
                return false;
            }
            let origins: BitBoard =
                if piece == Piece::Pawn { attacks::ahead(to.bitboard(), !us) } else { covered };
            (origins & position.side(us) & position.pieces(piece)).into_iter().any(|from| {
                let mv = Move { from, to, promotion: None };
                position.is_orthodox(mv) && position.after(mv).is_checkmate()
            })
        })
    })
}

impl Search<'_> {
    /// Whether `mv` mates within `moves` moves, itself included, against every defence.
    pub(super) fn forces_mate(&mut self, position: &Position, mv: Move, moves: i32, ply: usize) -> bool {
        let child = position.after(mv);
        if moves == 1 && !child.is_check() {
            return false;
        }
        let key = self.key(&child);
        if self.visit(ply + 1) || self.is_draw(&child, key, ply + 1) {
            return false;
        }
        let defences = child.move_set();
        if defences.is_empty() || moves == 1 {
            return defences.is_empty() && child.is_check();
        }
        self.keys.push(key);
        let is_forced =
            defences.iter().all(|defence| self.has_mate(&child.after(defence), moves - 1, ply + 2));
        self.keys.pop();
        is_forced
    }

    fn has_mate(&mut self, position: &Position, moves: i32, ply: usize) -> bool {
        let key = self.key(position);
        if self.visit(ply) || self.is_draw(position, key, ply) {
            return false;
        }
        self.keys.push(key);
        let found = position.move_set().iter().any(|mv| self.forces_mate(position, mv, moves, ply));
        self.keys.pop();
        found
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::eval::Bitboards;
    use crate::rules::Rules;

    fn sees_mate(position: &Position) -> bool {
        has_quiet_mate(position, &Threats::new(Bitboards::of(position), true))
    }

    #[test]
    fn a_check_that_covers_the_last_flight_square_is_a_mate_unless_it_can_be_blocked() {
        let sees = |fen| sees_mate(&Position::from_fen(fen, Rules::Final).unwrap());
        assert!(sees("6k1/5ppp/8/8/8/8/8/R3K3 w"));
        assert!(!sees("6k1/5ppp/3b4/8/8/8/8/R3K3 w"));
        assert!(!sees("6k1/5pp1/7p/8/8/8/8/R3K3 w"));
    }

    #[test]
    fn the_quick_test_finds_most_quiet_mates_of_random_games_and_invents_none() {
        let (mut random, mut mates, mut seen) = (fastrand::Rng::with_seed(1), 0, 0);
        for _ in 0..60 {
            let mut position = Position::start(Rules::Final);
            for _ in 0..80 {
                let moves = position.legal_moves();
                let is_quiet_mate =
                    |&mv: &Move| position.victim(mv).is_none() && position.after(mv).is_checkmate();
                let (has_mate, is_seen) = (moves.iter().any(is_quiet_mate), sees_mate(&position));
                assert!(has_mate || !is_seen, "{position:?}");
                (mates, seen) = (mates + i32::from(has_mate), seen + i32::from(is_seen));
                let Some(mv) = random.choice(moves) else { break };
                position = position.after(mv);
            }
        }
        assert!(mates > 50 && seen * 10 > mates * 8, "{seen} of {mates}");
    }
}
