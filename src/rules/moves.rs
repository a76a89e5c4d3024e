//! Legal move generation: the moves of ordinary chess, without the captures of pieces that are not trapped.

use super::move_set::{MoveGroup, MoveSet};
use super::{BitBoard, Color, File, Move, Piece, Position, Rank, Rules, attacks};

impl Position {
    /// The moves allowed under the position's rules.
    pub fn legal_moves(&self) -> Vec<Move> {
        self.move_set().iter().collect()
    }

    /// The same moves as [`Position::legal_moves`], without allocating.
    #[inline(always)]
    pub fn move_set(&self) -> MoveSet {
        let mut set = MoveSet::default();
        self.fill(&mut set);
        set
    }

    /// Generates the moves into an empty set. Returning a set instead would copy it, which adds about 5% to the
    /// cost.
    #[inline(always)]
    fn fill(&self, set: &mut MoveSet) {
        let us = self.side_to_move();
        let (mut by_pawns, mut by_pieces, mut by_king) = (BitBoard::EMPTY, BitBoard::EMPTY, BitBoard::EMPTY);
        let plain_pawns = self.plain_pawns();
        for group in self.pawn_groups(plain_pawns) {
            by_pawns |= group.to;
            set.groups.push(group);
        }
        self.board.generate_moves_for(
            !plain_pawns,
            #[inline(always)]
            |moves| {
                match moves.piece {
                    Piece::Pawn => by_pawns |= moves.to,
                    Piece::King => by_king = moves.to,
                    _ => by_pieces |= moves.to,
                }
                set.groups.push(MoveGroup::of_one(moves.piece, moves.from, moves.to));
                false
            },
        );
        if self.rules == Rules::Orthodox {
            return;
        }

        let king_is_bound = self.rules == Rules::Original;
        let targets = by_pawns | by_pieces | if king_is_bound { by_king } else { BitBoard::EMPTY };
        let mut victims = targets & self.side(!us) & !self.always_capturable();
        let passed = self.en_passant().map_or(BitBoard::EMPTY, |square| square.bitboard() & by_pawns);
        let passer = attacks::ahead(passed, !us);
        victims |= passer;
        if victims.is_empty() {
            return;
        }

        let free = self.free_victims(victims, self.covered(by_pieces));
        if free.is_empty() {
            return;
        }
        let barred_to_pawns = if free.is_disjoint(passer) { free } else { free | passed };
        for group in &mut set.groups {
            group.to &= !match group.piece {
                Piece::Pawn => barred_to_pawns,
                Piece::King if !king_is_bound => BitBoard::EMPTY,
                _ => free,
            };
        }
    }

    /// The pawns of the side to move that are not affected by a check, pin, promotion or en passant. Their
    /// moves are generated together by bitboard shifts, which is much faster than asking `cozy_chess` about
    /// each.
    #[inline(always)]
    fn plain_pawns(&self) -> BitBoard {
        let us = self.side_to_move();
        let passers = self.en_passant().map_or(BitBoard::EMPTY, |square| attacks::pawn(square, !us));
        let special = self.board.pinned() | passers | Rank::Seventh.relative_to(us).bitboard();
        if self.is_check() { BitBoard::EMPTY } else { self.side(us) & self.pieces(Piece::Pawn) & !special }
    }

    #[inline(always)]
    fn pawn_groups(&self, pawns: BitBoard) -> [MoveGroup; 4] {
        let us = self.side_to_move();
        let (empty, enemies) = (!self.occupied(), self.side(!us));
        let step = if us == Color::White { 8 } else { -8 };
        let front = attacks::ahead(pawns, us);
        let twice = attacks::ahead(front & empty & Rank::Third.relative_to(us).bitboard(), us);
        [
            MoveGroup::of_pawns(step, front & empty),
            MoveGroup::of_pawns(2 * step, twice & empty),
            MoveGroup::of_pawns(step - 1, BitBoard((front & !File::A.bitboard()).0 >> 1) & enemies),
            MoveGroup::of_pawns(step + 1, BitBoard((front & !File::H.bitboard()).0 << 1) & enemies),
        ]
    }

    /// The empty and enemy squares that the side to move attacks. `by_pieces` holds the legal destinations of
    /// its knights, bishops, rooks and queens, which lack some attacked squares only when there is a pin or a
    /// check.
    #[inline(always)]
    fn covered(&self, by_pieces: BitBoard) -> BitBoard {
        let us = self.side_to_move();
        let pawns = self.side(us) & self.pieces(Piece::Pawn);
        let mut covered = by_pieces | attacks::of_pawns(pawns, us) | attacks::king(self.king(us));
        let hindered = if self.is_check() { BitBoard::FULL } else { self.board.pinned() };
        for square in hindered & self.side(us) & !pawns {
            if let Some(piece) = self.piece_on(square) {
                covered |= attacks::of(piece, us, square, self.occupied());
            }
        }
        covered
    }

    /// Whether a move is legal in ordinary chess.
    #[inline]
    pub fn is_orthodox(&self, mv: Move) -> bool {
        self.board.is_legal(mv)
    }

    /// Whether a move is allowed under the position's rules.
    #[inline]
    pub fn is_legal(&self, mv: Move) -> bool {
        self.is_orthodox(mv) && !self.breaks_trap_rule(mv)
    }

    /// Whether a move of ordinary chess is a capture that the trap rule forbids.
    pub(super) fn breaks_trap_rule(&self, mv: Move) -> bool {
        let Some(victim) = self.victim(mv) else { return false };
        let exempt = match self.rules {
            Rules::Orthodox => true,
            Rules::Final => self.pieces(Piece::King).has(mv.from) || self.always_capturable().has(victim),
            Rules::Original => false,
        };
        !exempt && !self.free_among(victim.bitboard(), self.side_to_move()).is_empty()
    }
}

/// Counts the legal move sequences of `depth` plies: the usual check of a move generator.
pub fn perft(position: &Position, depth: u32) -> u64 {
    if depth == 0 {
        return 1;
    }
    let mut set = MoveSet::default();
    position.fill(&mut set);
    if depth == 1 {
        return set.len() as u64;
    }
    let mut nodes = 0;
    for group in set.groups() {
        group.each(BitBoard::FULL, |mv| nodes += perft(&position.after(mv), depth - 1));
    }
    nodes
}

/// The [`perft`] count below each legal move, computed lazily. `depth` must be at least 1.
pub(crate) fn perft_by_move(position: &Position, depth: u32) -> impl Iterator<Item = (Move, u64)> {
    position.legal_moves().into_iter().map(move |mv| (mv, perft(&position.after(mv), depth - 1)))
}
