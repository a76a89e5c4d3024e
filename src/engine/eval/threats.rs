//! Attack maps, computed in one pass over the board, for evaluation and move ordering.
//!
//! They approximate the trap rule and never decide legality. A piece counts as having no escape if it is pinned
//! or has no quiet move to an unattacked square. Escapes by capturing are ignored.

use crate::rules::{BitBoard, Color, Move, Piece, Position, Rank, Square, attacks};

/// The piece bitboards and the side to move, which is all that the network sees. Each side has one king.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Bitboards {
    pub pieces: [BitBoard; 6],
    pub sides: [BitBoard; 2],
    pub side_to_move: Color,
}

impl Bitboards {
    #[inline(always)]
    pub fn of(position: &Position) -> Self {
        Self {
            pieces: Piece::ALL.map(|piece| position.pieces(piece)),
            sides: Color::ALL.map(|color| position.side(color)),
            side_to_move: position.side_to_move(),
        }
    }

    #[inline(always)]
    pub fn colored_pieces(&self, color: Color, piece: Piece) -> BitBoard {
        self.sides[color as usize] & self.pieces[piece as usize]
    }

    #[inline(always)]
    pub fn occupied(&self) -> BitBoard {
        self.sides[0] | self.sides[1]
    }

    /// Whether a side has only its king. No network evaluates such a position.
    #[inline(always)]
    pub fn has_bare_king(&self) -> bool {
        self.sides.iter().any(|side| side.0.is_power_of_two())
    }

    #[inline(always)]
    pub fn king(&self, color: Color) -> Square {
        self.colored_pieces(color, Piece::King).next_square().unwrap_or(Square::A1)
    }
}

/// Attack maps and the trapped pieces that follow from them. Arrays are indexed by colour, then by piece type.
#[derive(Debug, Clone)]
pub struct Threats {
    pub bitboards: Bitboards,
    /// The squares that each piece type attacks.
    pub piece_attacks: [[BitBoard; 6]; 2],
    /// The squares that each side attacks.
    pub side_attacks: [BitBoard; 2],
    /// The squares from which each piece type would check the enemy king.
    pub checks: [[BitBoard; 6]; 2],
    /// Pieces that are pinned, or have no quiet move to a safe square.
    pub no_escape: BitBoard,
    /// Knights, bishops, rooks and queens with exactly one quiet move to a safe square.
    pub one_escape: BitBoard,
    /// Pieces of the side to move that give a discovered check by leaving their line.
    pub discoverers: BitBoard,
}

impl Threats {
    /// The attack maps that levels 1 to 19 use, which ignore x-rays.
    pub fn of(position: &Position) -> Self {
        Self::new(Bitboards::of(position), false)
    }

    /// Computes the attack maps. Without `use_xrays` it finds no discovered checks, and wrongly counts a
    /// retreat along the attacker's line as an escape.
    #[inline(always)]
    pub fn new(bitboards: Bitboards, use_xrays: bool) -> Self {
        let occupied = bitboards.occupied();
        let mut piece_attacks = [[BitBoard::EMPTY; 6]; 2];
        let mut checks = [[BitBoard::EMPTY; 6]; 2];
        let mut side_attacks = [BitBoard::EMPTY; 2];
        let mut reaches = [PieceAttacks::new(), PieceAttacks::new()];
        let (mut pinned, mut discoverers) = (BitBoard::EMPTY, BitBoard::EMPTY);
        for color in Color::ALL {
            let (side, target) = (color as usize, bitboards.king(!color));
            // Sliders attack through the enemy king, so that it cannot step back along their line.
            let blockers = occupied ^ target.bitboard();
            let list = &mut reaches[side];
            let knights = collect_attacks(&bitboards, color, Piece::Knight, blockers, list);
            let bishops = collect_attacks(&bitboards, color, Piece::Bishop, blockers, list);
            let rooks = collect_attacks(&bitboards, color, Piece::Rook, blockers, list);
            let queens = collect_attacks(&bitboards, color, Piece::Queen, blockers, list);
            let pawns = attacks::of_pawns(bitboards.colored_pieces(color, Piece::Pawn), color);
            let king = attacks::king(bitboards.king(color));
            piece_attacks[side] = [pawns, knights, bishops, rooks, queens, king];
            side_attacks[side] = pawns | knights | bishops | rooks | queens | king;

            let (diagonal, straight) = (attacks::bishop(target, occupied), attacks::rook(target, occupied));
            let (pawn, knight) = (attacks::pawn(target, !color), attacks::knight(target));
            checks[side] = [pawn, knight, diagonal, straight, diagonal | straight, BitBoard::EMPTY];

            let queens = bitboards.colored_pieces(color, Piece::Queen);
            let sliders = (attacks::diagonals(target)
                & (bitboards.colored_pieces(color, Piece::Bishop) | queens))
                | (attacks::straights(target) & (bitboards.colored_pieces(color, Piece::Rook) | queens));
            for slider in sliders {
                let screen = attacks::between(slider, target) & occupied;
                let screen = if screen.0.is_power_of_two() { screen } else { BitBoard::EMPTY };
                pinned |= screen & bitboards.sides[1 - side];
                discoverers |= screen & bitboards.sides[side];
            }
        }

        let (mut no_escape, mut one_escape) = (pinned, BitBoard::EMPTY);
        for color in Color::ALL {
            let safe = !occupied & !side_attacks[!color as usize];
            let [_, _, bishops, rooks, queens, _] = piece_attacks[!color as usize];
            let in_line = if use_xrays { bishops | rooks | queens } else { BitBoard::EMPTY };
            for &(square, reach) in &reaches[color as usize] {
                let behind = (square & in_line)
                    .next_square()
                    .map_or(BitBoard::EMPTY, |at| lines_on(&bitboards, at, !color));
                let escapes = (reach & safe & !behind).0;
                let at_most_one = escapes & escapes.wrapping_sub(1) == 0;
                no_escape |= if escapes == 0 { square } else { BitBoard::EMPTY };
                one_escape |= if at_most_one { square } else { BitBoard::EMPTY };
            }
            let by_double_step = attacks::ahead(safe & Rank::Fourth.relative_to(color).bitboard(), !color);
            no_escape |= bitboards.colored_pieces(color, Piece::Pawn)
                & !attacks::ahead(safe | (by_double_step & !occupied), !color);
            for pawn in bitboards.colored_pieces(color, Piece::Pawn) & (rooks | queens) & in_line & !no_escape
            {
                let is_chased = pawn.file().bitboard().is_subset(lines_on(&bitboards, pawn, !color));
                no_escape |= if is_chased { pawn.bitboard() } else { BitBoard::EMPTY };
            }
        }
        discoverers &=
            if use_xrays { bitboards.sides[bitboards.side_to_move as usize] } else { BitBoard::EMPTY };
        Self {
            bitboards,
            piece_attacks,
            side_attacks,
            checks,
            no_escape,
            one_escape: one_escape & !no_escape,
            discoverers,
        }
    }

    #[inline(always)]
    pub fn attacked_by(&self, color: Color) -> BitBoard {
        self.side_attacks[color as usize]
    }

    /// The squares that a king could step to.
    #[inline(always)]
    pub fn flights(&self, color: Color) -> BitBoard {
        let side = color as usize;
        self.piece_attacks[side][Piece::King as usize]
            & !self.bitboards.sides[side]
            & !self.attacked_by(!color)
    }

    /// The pieces of both sides that are under attack.
    #[inline(always)]
    pub fn attacked(&self) -> BitBoard {
        let sides = self.bitboards.sides;
        (sides[0] & self.side_attacks[1]) | (sides[1] & self.side_attacks[0])
    }

    /// The pieces that can probably be captured: those that are attacked, and either have no escape or are a
    /// queen.
    #[inline(always)]
    pub fn capturable(&self) -> BitBoard {
        self.attacked() & (self.no_escape | self.bitboards.pieces[Piece::Queen as usize])
    }

    /// Whether the side to move seems to have no capture and no promotion.
    #[inline(always)]
    pub fn is_calm(&self) -> bool {
        let (bitboards, us) = (&self.bitboards, self.bitboards.side_to_move);
        let promoters = bitboards.colored_pieces(us, Piece::Pawn) & Rank::Seventh.relative_to(us).bitboard();
        (((self.capturable() | self.flights(us)) & bitboards.sides[!us as usize]) | promoters).is_empty()
    }

    /// The squares to which pieces of this type can move with check. For a queen only unattacked squares count.
    #[inline(always)]
    pub fn checks_available(&self, color: Color, piece: Piece) -> BitBoard {
        let (side, kind) = (color as usize, piece as usize);
        let reach = match piece {
            Piece::Pawn => {
                attacks::ahead(self.bitboards.colored_pieces(color, piece), color)
                    & !self.bitboards.occupied()
            }
            Piece::Queen => self.piece_attacks[side][kind] & !self.attacked_by(!color),
            _ => self.piece_attacks[side][kind],
        };
        reach
            & self.checks[side][kind]
            & !(self.bitboards.occupied() & !(self.no_escape & self.bitboards.sides[1 - side]))
    }

    /// The squares from which a piece of the side to move would give check.
    #[inline(always)]
    pub fn checking_squares(&self, piece: Piece) -> BitBoard {
        self.checks[self.bitboards.side_to_move as usize][piece as usize]
    }

    /// Whether the side to move seems to have a checking move.
    #[inline(always)]
    pub fn can_check(&self) -> bool {
        let available = |&piece: &Piece| self.checks_available(self.bitboards.side_to_move, piece);
        !Piece::ALL[..5].iter().map(available).fold(self.discoverers, |all, some| all | some).is_empty()
    }

    /// Whether the king of the side to move has at most one flight square, and an enemy piece could check it.
    #[inline(always)]
    pub fn is_king_exposed(&self) -> bool {
        let us = self.bitboards.side_to_move;
        let flights = self.flights(us).0;
        flights & flights.wrapping_sub(1) == 0
            && Piece::ALL[1..5].iter().any(|&piece| !self.checks_available(!us, piece).is_empty())
    }

    /// Whether a move gives check. Checks by castling and en passant are not detected.
    #[inline(always)]
    pub fn is_check(&self, piece: Piece, mv: Move) -> bool {
        self.checking_squares(mv.promotion.unwrap_or(piece)).has(mv.to)
            || (self.discoverers.has(mv.from)
                && !attacks::line(mv.from, self.bitboards.king(!self.bitboards.side_to_move)).has(mv.to))
    }
}

/// The whole lines along which the bishops, rooks and queens of `color` attack `target`.
#[inline(always)]
fn lines_on(bitboards: &Bitboards, target: Square, color: Color) -> BitBoard {
    let (occupied, [_, _, bishops, rooks, queens, _]) = (bitboards.occupied(), bitboards.pieces);
    let sliders = (attacks::bishop(target, occupied) & (bishops | queens))
        | (attacks::rook(target, occupied) & (rooks | queens));
    let mut lines = BitBoard::EMPTY;
    for slider in sliders & bitboards.sides[color as usize] {
        lines |= attacks::line(slider, target);
    }
    lines
}

/// The square and the attacked squares of each knight, bishop, rook and queen of one side.
type PieceAttacks = arrayvec::ArrayVec<(BitBoard, BitBoard), 16>;

/// Appends the attacks of each piece of one type to `reaches`, and returns their union.
#[inline(always)]
fn collect_attacks(
    bitboards: &Bitboards,
    color: Color,
    piece: Piece,
    blockers: BitBoard,
    reaches: &mut PieceAttacks,
) -> BitBoard {
    let mut all = BitBoard::EMPTY;
    for square in bitboards.colored_pieces(color, piece) {
        let reach = attacks::of(piece, color, square, blockers);
        all |= reach;
        let _ = reaches.try_push((square.bitboard(), reach));
    }
    all
}
