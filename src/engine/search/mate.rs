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

impl Search<'_> {
    /// Whether the side to move can mate with a direct check that captures nothing. The attack maps rule out
    /// nearly all checks, and only the rest are played.
    #[inline]
    pub(super) fn has_quiet_mate(&self, position: &Position, threats: &Threats) -> bool {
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
