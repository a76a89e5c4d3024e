//! The trap rule: decides which pieces are free and which are trapped.
//!
//! A piece with a safe quiet move is free. A piece that can escape only by capturing is free if its own victim
//! is trapped. So verdicts depend on each other, sometimes in a cycle, called a stand-off, which the side to
//! move wins. All pieces involved are therefore solved together as a fixed point, and nothing is cached between
//! positions.

use arrayvec::ArrayVec;
use cozy_chess::get_pawn_quiets;

use super::{BitBoard, Color, Piece, Position, Rules, Square, attacks};

/// Whether a piece can escape, before it is known which other pieces are trapped.
enum EscapeStatus {
    /// The piece has an escape that does not depend on any other piece being trapped.
    Certain,
    /// The piece is free only if one of these enemy pieces, which it could safely capture, is trapped.
    Taking(BitBoard),
}

/// A piece's pseudo-legal moves, which ignore pins, checks and the trap rule.
pub(super) struct PseudoLegalMoves {
    pub quiet: BitBoard,
    /// The enemy pieces that the piece attacks, except the king.
    pub captures: BitBoard,
    /// The landing square and the victim of an en passant capture.
    pub en_passant: Option<(Square, Square)>,
}

impl Position {
    /// The trapped pieces of both sides.
    ///
    /// Kings never count. Queens count by the same test as the others, although the final rules let
    /// them be taken anyway. Under orthodox rules, where it has no effect, the final rules decide.
    pub fn trapped(&self) -> BitBoard {
        let pieces = self.occupied() & !self.pieces(Piece::King);
        pieces & !self.free_among(pieces, self.side_to_move())
    }

    /// The free pieces among `asked`, if `favoured` wins every stand-off. `asked` must not contain a king.
    pub(super) fn free_among(&self, asked: BitBoard, favoured: Color) -> BitBoard {
        let mut certain = BitBoard::EMPTY;
        let mut dependent = ArrayVec::<(Square, BitBoard), 32>::new();
        let mut hopeful = BitBoard::EMPTY;
        let (mut seen, mut unexamined) = (asked, asked);
        while let Some(square) = unexamined.next_square() {
            unexamined ^= square.bitboard();
            match self.escape_status(square) {
                EscapeStatus::Certain => certain |= square.bitboard(),
                EscapeStatus::Taking(victims) if victims.is_empty() => {}
                EscapeStatus::Taking(victims) => {
                    dependent.push((square, victims));
                    hopeful |= square.bitboard();
                    unexamined |= victims & !seen;
                    seen |= victims;
                }
            }
        }

        // Iterate to a fixed point, starting with the favoured side free and the other side trapped. Each round
        // can only trap more favoured pieces and free more of the others, so the loop ends, and pieces in a
        // cycle keep their starting verdicts.
        let mut free = certain | (hopeful & self.side(favoured));
        loop {
            let mut next = certain;
            for &(square, victims) in &dependent {
                if !(victims & !free).is_empty() {
                    next |= square.bitboard();
                }
            }
            if next == free {
                return free & asked;
            }
            free = next;
        }
    }

    /// The free pieces among `victims`, which must all belong to the side that is not to move. Among the empty
    /// squares, `covered` must hold exactly those that the side to move attacks. It may hold any occupied
    /// squares.
    ///
    /// This is the hot path: `covered` alone decides most victims, and only the rest get the full test.
    #[inline(always)]
    pub(super) fn free_victims(&self, victims: BitBoard, covered: BitBoard) -> BitBoard {
        let (us, occupied) = (self.side_to_move(), self.occupied());
        let (ours, king) = (self.side(us), self.king(!us));
        let diagonal = ours & (self.pieces(Piece::Bishop) | self.pieces(Piece::Queen));
        let straight = ours & (self.pieces(Piece::Rook) | self.pieces(Piece::Queen));
        let (mut free, mut doubtful) = (BitBoard::EMPTY, BitBoard::EMPTY);
        for square in victims {
            let reach = self.reach(square, !us);
            let mut open = reach.quiet & !covered;
            if !open.is_empty() {
                // Moving opens the line through the piece's square: the piece may be pinned, or still be
                // attacked further along that line.
                for slider in
                    (attacks::diagonals(square) & diagonal) | (attacks::straights(square) & straight)
                {
                    if (attacks::between(slider, square) & occupied).is_empty() {
                        let line = attacks::line(slider, square);
                        open &= if line.has(king) { BitBoard::EMPTY } else { !line };
                    }
                }
                if open.is_empty() {
                    doubtful |= square.bitboard();
                } else {
                    free |= square.bitboard();
                }
            } else if reach.captures.into_iter().any(|to| self.is_undefended(to, us, occupied)) {
                doubtful |= square.bitboard();
            }
        }
        if doubtful.is_empty() { free } else { free | self.free_among(doubtful, us) }
    }

    #[inline(always)]
    fn is_undefended(&self, square: Square, owner: Color, occupied: BitBoard) -> bool {
        (self.attackers(square, occupied) & self.side(owner)).is_empty()
    }

    #[inline(always)]
    pub(super) fn reach(&self, square: Square, color: Color) -> PseudoLegalMoves {
        let occupied = self.occupied();
        let prey = self.side(!color) & !self.pieces(Piece::King);
        if self.pieces(Piece::Pawn).has(square) {
            let hits = attacks::pawn(square, color);
            let en_passant = self
                .en_passant()
                .filter(|&to| color == self.side_to_move() && hits.has(to))
                .map(|to| (to, Square::new(to.file(), square.rank())));
            return PseudoLegalMoves {
                quiet: get_pawn_quiets(square, color, occupied),
                captures: hits & prey,
                en_passant,
            };
        }
        let piece = self.piece_on(square).unwrap_or(Piece::King);
        let hits = attacks::of(piece, color, square, occupied);
        PseudoLegalMoves { quiet: hits & !occupied, captures: hits & prey, en_passant: None }
    }

    /// The enemies of `color` that attack `target` after a piece of `color` has moved from `from` to `to` and
    /// captured `taken`.
    #[inline(always)]
    pub(super) fn attackers_after(
        &self,
        target: Square,
        color: Color,
        (from, to): (Square, Square),
        taken: BitBoard,
    ) -> BitBoard {
        let occupied = (self.occupied() ^ from.bitboard() ^ taken) | to.bitboard();
        self.attackers(target, occupied) & self.side(!color) & !taken
    }

    /// The pieces that may be taken whether trapped or not.
    #[inline(always)]
    pub(super) fn always_capturable(&self) -> BitBoard {
        if self.rules == Rules::Original { BitBoard::EMPTY } else { self.pieces(Piece::Queen) }
    }

    fn escape_status(&self, from: Square) -> EscapeStatus {
        let color = if self.side(Color::White).has(from) { Color::White } else { Color::Black };
        let reach = self.reach(from, color);
        let king = self.king(color);
        let enemy_pawns = self.side(!color) & self.pieces(Piece::Pawn);
        let unguarded = !attacks::of_pawns(enemy_pawns, !color);
        let is_safe = |to: Square, taken: BitBoard| {
            self.attackers_after(to, color, (from, to), taken).is_empty()
                && self.attackers_after(king, color, (from, to), taken).is_empty()
        };

        if (reach.quiet & unguarded).into_iter().any(|to| is_safe(to, BitBoard::EMPTY)) {
            return EscapeStatus::Certain;
        }
        let mut victims = BitBoard::EMPTY;
        for to in reach.captures & unguarded {
            if is_safe(to, to.bitboard()) {
                victims |= to.bitboard();
            }
        }
        if let Some((to, victim)) = reach.en_passant
            && is_safe(to, victim.bitboard())
        {
            victims |= victim.bitboard();
        }
        if victims.is_disjoint(self.always_capturable()) {
            EscapeStatus::Taking(victims)
        } else {
            EscapeStatus::Certain
        }
    }
}
