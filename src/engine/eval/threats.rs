//! Attack maps, computed in one pass over the board, for evaluation and move ordering.
//!
//! They approximate the trap rule and never decide legality. A piece counts as having no escape if it is pinned
//! or has no quiet move to an unattacked square. Escapes by capturing are ignored.

use crate::rules::{BitBoard, Color, Move, Piece, Position, Rank, Square, attacks};

/// The piece bitboards and the side to move, which is all that the network sees. Each side has one king.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Diagram {
    pub pieces: [BitBoard; 6],
    pub sides: [BitBoard; 2],
    pub side_to_move: Color,
}

impl Diagram {
    #[inline(always)]
    pub fn of(position: &Position) -> Self {
        Self {
            pieces: Piece::ALL.map(|piece| position.pieces(piece)),
            sides: Color::ALL.map(|color| position.side(color)),
            side_to_move: position.side_to_move(),
        }
    }

    #[inline(always)]
    pub fn men(&self, color: Color, piece: Piece) -> BitBoard {
        self.sides[color as usize] & self.pieces[piece as usize]
    }

    #[inline(always)]
    pub fn occupied(&self) -> BitBoard {
        self.sides[0] | self.sides[1]
    }

    #[inline(always)]
    pub fn king(&self, color: Color) -> Square {
        self.men(color, Piece::King).next_square().unwrap_or(Square::A1)
    }
}

/// Attack maps and the trapped pieces that follow from them. Arrays are indexed by colour, then by piece type.
#[derive(Debug, Clone)]
pub struct Threats {
    pub diagram: Diagram,
    /// The squares that each piece type attacks.
    pub hits: [[BitBoard; 6]; 2],
    /// The squares that each side attacks.
    pub cover: [BitBoard; 2],
    /// The squares from which each piece type would check the enemy king.
    pub checks: [[BitBoard; 6]; 2],
    /// Pieces that are pinned, or have no quiet move to a safe square.
    pub stuck: BitBoard,
    /// Knights, bishops, rooks and queens with exactly one quiet move to a safe square.
    pub cramped: BitBoard,
    /// Pieces of the side to move that give a discovered check by leaving their line.
    pub screens: BitBoard,
}

impl Threats {
    /// The attack maps that levels 1 to 19 use, which ignore x-rays.
    pub fn of(position: &Position) -> Self {
        Self::new(Diagram::of(position), false)
    }

    /// Computes the attack maps. Without `use_xrays` it finds no discovered checks, and wrongly counts a
    /// retreat along the attacker's line as an escape.
    #[inline(always)]
    pub fn new(diagram: Diagram, sees_through: bool) -> Self {
        let occupied = diagram.occupied();
        let mut hits = [[BitBoard::EMPTY; 6]; 2];
        let mut checks = [[BitBoard::EMPTY; 6]; 2];
        let mut cover = [BitBoard::EMPTY; 2];
        let mut reaches = [Reaches::new(), Reaches::new()];
        let (mut pinned, mut screens) = (BitBoard::EMPTY, BitBoard::EMPTY);
        for color in Color::ALL {
            let (side, target) = (color as usize, diagram.king(!color));
            // Sliders attack through the enemy king, so that it cannot step back along their line.
            let blockers = occupied ^ target.bitboard();
            let list = &mut reaches[side];
            let knights = gather(&diagram, color, Piece::Knight, blockers, list);
            let bishops = gather(&diagram, color, Piece::Bishop, blockers, list);
            let rooks = gather(&diagram, color, Piece::Rook, blockers, list);
            let queens = gather(&diagram, color, Piece::Queen, blockers, list);
            let pawns = attacks::of_pawns(diagram.men(color, Piece::Pawn), color);
            let king = attacks::king(diagram.king(color));
            hits[side] = [pawns, knights, bishops, rooks, queens, king];
            cover[side] = pawns | knights | bishops | rooks | queens | king;

            let (diagonal, straight) = (attacks::bishop(target, occupied), attacks::rook(target, occupied));
            let (pawn, knight) = (attacks::pawn(target, !color), attacks::knight(target));
            checks[side] = [pawn, knight, diagonal, straight, diagonal | straight, BitBoard::EMPTY];

            let queens = diagram.men(color, Piece::Queen);
            let sliders = (attacks::diagonals(target) & (diagram.men(color, Piece::Bishop) | queens))
                | (attacks::straights(target) & (diagram.men(color, Piece::Rook) | queens));
            for slider in sliders {
                let screen = attacks::between(slider, target) & occupied;
                let screen = if screen.0.is_power_of_two() { screen } else { BitBoard::EMPTY };
                pinned |= screen & diagram.sides[1 - side];
                screens |= screen & diagram.sides[side];
            }
        }

        let (mut stuck, mut cramped) = (pinned, BitBoard::EMPTY);
        for color in Color::ALL {
            let safe = !occupied & !cover[!color as usize];
            let [_, _, bishops, rooks, queens, _] = hits[!color as usize];
            let in_line = if sees_through { bishops | rooks | queens } else { BitBoard::EMPTY };
            for &(square, reach) in &reaches[color as usize] {
                let behind = (square & in_line)
                    .next_square()
                    .map_or(BitBoard::EMPTY, |at| lines_on(&diagram, at, !color));
                let escapes = (reach & safe & !behind).0;
                let at_most_one = escapes & escapes.wrapping_sub(1) == 0;
                stuck |= if escapes == 0 { square } else { BitBoard::EMPTY };
                cramped |= if at_most_one { square } else { BitBoard::EMPTY };
            }
            let by_double_step = attacks::ahead(safe & Rank::Fourth.relative_to(color).bitboard(), !color);
            stuck |= diagram.men(color, Piece::Pawn)
                & !attacks::ahead(safe | (by_double_step & !occupied), !color);
            for pawn in diagram.men(color, Piece::Pawn) & (rooks | queens) & in_line & !stuck {
                let is_chased = pawn.file().bitboard().is_subset(lines_on(&diagram, pawn, !color));
                stuck |= if is_chased { pawn.bitboard() } else { BitBoard::EMPTY };
            }
        }
        screens &= if sees_through { diagram.sides[diagram.side_to_move as usize] } else { BitBoard::EMPTY };
        Self { diagram, hits, cover, checks, stuck, cramped: cramped & !stuck, screens }
    }

    #[inline(always)]
    pub fn attacked_by(&self, color: Color) -> BitBoard {
        self.cover[color as usize]
    }

    /// The squares that a king could step to.
    #[inline(always)]
    pub fn flights(&self, color: Color) -> BitBoard {
        let side = color as usize;
        self.hits[side][Piece::King as usize] & !self.diagram.sides[side] & !self.attacked_by(!color)
    }

    /// The pieces of both sides that are under attack.
    #[inline(always)]
    pub fn attacked(&self) -> BitBoard {
        let sides = self.diagram.sides;
        (sides[0] & self.cover[1]) | (sides[1] & self.cover[0])
    }

    /// The pieces that can probably be captured: those that are attacked, and either have no escape or are a
    /// queen.
    #[inline(always)]
    pub fn doomed(&self) -> BitBoard {
        self.attacked() & (self.stuck | self.diagram.pieces[Piece::Queen as usize])
    }

    /// Whether the side to move seems to have no capture and no promotion.
    #[inline(always)]
    pub fn is_calm(&self) -> bool {
        let (diagram, us) = (&self.diagram, self.diagram.side_to_move);
        let promoters = diagram.men(us, Piece::Pawn) & Rank::Seventh.relative_to(us).bitboard();
        (((self.doomed() | self.flights(us)) & diagram.sides[!us as usize]) | promoters).is_empty()
    }

    /// The squares to which pieces of this type can move with check. For a queen only unattacked squares count.
    #[inline(always)]
    pub fn checks_available(&self, color: Color, piece: Piece) -> BitBoard {
        let (side, kind) = (color as usize, piece as usize);
        let reach = match piece {
            Piece::Pawn => attacks::ahead(self.diagram.men(color, piece), color) & !self.diagram.occupied(),
            Piece::Queen => self.hits[side][kind] & !self.attacked_by(!color),
            _ => self.hits[side][kind],
        };
        reach
            & self.checks[side][kind]
            & !(self.diagram.occupied() & !(self.stuck & self.diagram.sides[1 - side]))
    }

    /// The squares from which a piece of the side to move would give check.
    #[inline(always)]
    pub fn checking_squares(&self, piece: Piece) -> BitBoard {
        self.checks[self.diagram.side_to_move as usize][piece as usize]
    }

    /// For each piece type of the side to move, the squares from which it would attack an enemy queen, or an
    /// enemy piece with no escape, that is not attacked yet.
    #[inline(always)]
    pub fn trapping_squares(&self) -> [BitBoard; 6] {
        let (diagram, them) = (&self.diagram, !self.diagram.side_to_move);
        let [pawns, _, _, _, queens, _] = diagram.pieces;
        let prey = ((self.stuck & !pawns) | queens) & diagram.sides[them as usize] & !self.attacked_by(!them);
        let [mut jumps, mut diagonal, mut straight] = [BitBoard::EMPTY; 3];
        for square in prey {
            jumps |= attacks::knight(square);
            diagonal |= attacks::bishop(square, diagram.occupied());
            straight |= attacks::rook(square, diagram.occupied());
        }
        [attacks::of_pawns(prey, them), jumps, diagonal, straight, diagonal | straight, BitBoard::EMPTY]
    }

    /// Whether the side to move seems to have a checking move.
    #[inline(always)]
    pub fn can_check(&self) -> bool {
        let available = |&piece: &Piece| self.checks_available(self.diagram.side_to_move, piece);
        !Piece::ALL[..5].iter().map(available).fold(self.screens, |all, some| all | some).is_empty()
    }

    /// Whether the king of the side to move has at most one flight square, and an enemy piece could check it.
    #[inline(always)]
    pub fn is_king_exposed(&self) -> bool {
        let us = self.diagram.side_to_move;
        let flights = self.flights(us).0;
        flights & flights.wrapping_sub(1) == 0
            && Piece::ALL[1..5].iter().any(|&piece| !self.checks_available(!us, piece).is_empty())
    }

    /// Whether a move gives check. Checks by castling and en passant are not detected.
    #[inline(always)]
    pub fn is_check(&self, piece: Piece, mv: Move) -> bool {
        self.checking_squares(mv.promotion.unwrap_or(piece)).has(mv.to)
            || (self.screens.has(mv.from)
                && !attacks::line(mv.from, self.diagram.king(!self.diagram.side_to_move)).has(mv.to))
    }
}

/// The whole lines along which the bishops, rooks and queens of `color` attack `target`.
#[inline(always)]
fn lines_on(diagram: &Diagram, target: Square, color: Color) -> BitBoard {
    let (occupied, [_, _, bishops, rooks, queens, _]) = (diagram.occupied(), diagram.pieces);
    let sliders = (attacks::bishop(target, occupied) & (bishops | queens))
        | (attacks::rook(target, occupied) & (rooks | queens));
    let mut lines = BitBoard::EMPTY;
    for slider in sliders & diagram.sides[color as usize] {
        lines |= attacks::line(slider, target);
    }
    lines
}

/// The square and the attacked squares of each knight, bishop, rook and queen of one side.
type Reaches = arrayvec::ArrayVec<(BitBoard, BitBoard), 16>;

/// Appends the attacks of each piece of one type to `reaches`, and returns their union.
#[inline(always)]
fn gather(
    diagram: &Diagram,
    color: Color,
    piece: Piece,
    blockers: BitBoard,
    reaches: &mut Reaches,
) -> BitBoard {
    let mut all = BitBoard::EMPTY;
    for square in diagram.men(color, piece) {
        let reach = attacks::of(piece, color, square, blockers);
        all |= reach;
        let _ = reaches.try_push((square.bitboard(), reach));
    }
    all
}
