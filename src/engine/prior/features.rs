//! The inputs of the prior network: facts about a position, and about a piece on the square that it leaves and
//! on the square that it moves to.
//!
//! Each feature is the index of one row of weights. Squares are seen from the side to move, with the board
//! mirrored so that its king is on files a to d.

use crate::engine::eval::Threats;
use crate::rules::{BitBoard, Color, File, Move, Piece, Square, attacks};

/// The sizes of the tables that describe a piece on a square, in the order of [`PriorFeatures::of_square`].
/// Each piece type has its own set.
const SQUARE_TABLES: [usize; 6] = [64, 128, 128, 128, 128, 128];
const SQUARE_FEATURES: usize = 64 + 5 * 128;
const ORIGINS: usize = 6 * SQUARE_FEATURES;
const PIECES: usize = 2 * ORIGINS;
const KING_DANGER: usize = PIECES + 2 * 6 * 64;
const CAPTURABLE: usize = KING_DANGER + 2 * 5 * 16;
const CHECKER: usize = CAPTURABLE + 2 * 8;
pub const FEATURE_COUNT: usize = CHECKER + 2;
/// The number of output rows: one for each piece type and destination.
pub const OUTPUT_COUNT: usize = 6 * 64;

pub type SquareFeatures = [usize; SQUARE_TABLES.len()];

/// What the features of all moves of one position have in common.
pub struct PriorFeatures<'a> {
    threats: &'a Threats,
    us: Color,
    /// XOR this with a square's index to get the square as the side to move sees it.
    flip: usize,
    kings: [Square; 2],
    /// The squares that block our sliders: all pieces but the enemy king.
    blockers: BitBoard,
    /// The empty squares that the opponent does not attack.
    safe: BitBoard,
    defended: BitBoard,
    their_flights: BitBoard,
    /// Groups of enemy pieces that are worth attacking.
    targets: [BitBoard; 4],
    /// The only escape squares of enemy pieces: of attacked pawns, of other attacked pieces, and of pieces that
    /// are not attacked.
    last_escapes: [BitBoard; 3],
    /// The squares from which the opponent could give check.
    their_checks: BitBoard,
}

impl<'a> PriorFeatures<'a> {
    #[inline(always)]
    pub fn new(threats: &'a Threats) -> Self {
        let bitboards = &threats.bitboards;
        let (us, occupied) = (bitboards.side_to_move, bitboards.occupied());
        let kings = [bitboards.king(us), bitboards.king(!us)];
        let [pawns, knights, bishops, rooks, queens, _] =
            bitboards.pieces.map(|pieces| pieces & bitboards.sides[!us as usize]);
        let (pieces, attacked) = (knights | bishops | rooks, threats.attacked_by(us));
        let open = !occupied & !attacked;
        let mut last_escapes =
            [attacks::ahead(pawns & attacked, !us) & open, BitBoard::EMPTY, BitBoard::EMPTY];
        for piece in [Piece::Knight, Piece::Bishop, Piece::Rook] {
            for square in bitboards.colored_pieces(!us, piece) & threats.one_escape {
                last_escapes[2 - usize::from(attacked.has(square))] |=
                    attacks::of(piece, !us, square, occupied) & open;
            }
        }
        let checks = |piece| threats.checks_available(!us, piece);
        Self {
            threats,
            us,
            flip: (if kings[0].file() >= File::E { 7 } else { 0 }) | (us as usize * 56),
            kings,
            blockers: occupied ^ kings[1].bitboard(),
            safe: !occupied & !threats.attacked_by(!us),
            defended: attacked,
            their_flights: threats.flights(!us),
            targets: [
                pawns & threats.no_escape,
                pieces & threats.no_escape,
                pieces & threats.one_escape,
                queens,
            ],
            last_escapes,
            their_checks: checks(Piece::Knight)
                | checks(Piece::Bishop)
                | checks(Piece::Rook)
                | checks(Piece::Queen),
        }
    }

    /// Calls `visit` with each feature of the position as a whole.
    #[inline(always)]
    pub fn of_position(&self, mut visit: impl FnMut(usize)) {
        let (threats, bitboards) = (self.threats, &self.threats.bitboards);
        let [pawns, knights, bishops, rooks, queens, kings] = bitboards.pieces;
        // The three bits of each piece's type, so that one loop without branches covers the board.
        let type_bits = [knights | rooks | kings, bishops | rooks, queens | kings];
        let theirs = bitboards.sides[!self.us as usize];
        for square in bitboards.occupied() {
            let [one, two, four] = type_bits.map(|bits| usize::from(bits.has(square)));
            let kind = 6 * usize::from(theirs.has(square)) + one + 2 * two + 4 * four;
            visit(PIECES + 64 * kind + self.seen(square));
        }
        for (side, color) in [self.us, !self.us].into_iter().enumerate() {
            let can_check = |piece| !threats.checks_available(!color, piece).is_empty();
            let checks = bits([Piece::Knight, Piece::Bishop, Piece::Rook, Piece::Queen].map(can_check));
            visit(KING_DANGER + (5 * side + count(threats.flights(color), 4)) * 16 + checks);
            let capturable = threats.capturable() & bitboards.sides[color as usize];
            let kinds = bits([pawns, !pawns & !queens, queens].map(|kind| !kind.is_disjoint(capturable)));
            visit(CAPTURABLE + 8 * side + kinds);
        }
        visit(CHECKER + usize::from(threats.attacked_by(!self.us).has(self.kings[0])));
    }

    /// The features of the piece that moves, where it stands now.
    #[inline(always)]
    pub fn of_origin(&self, piece: Piece, from: Square) -> SquareFeatures {
        self.of_square(piece, from, from, ORIGINS)
    }

    /// The features of the piece that moves, where it lands.
    #[inline(always)]
    pub fn of_destination(&self, piece: Piece, mv: Move) -> SquareFeatures {
        self.of_square(piece, mv.from, mv.to, 0)
    }

    /// The index of a move's output row.
    #[inline(always)]
    pub fn output(&self, piece: Piece, mv: Move) -> usize {
        64 * piece as usize + self.seen(mv.to)
    }

    /// Describes the piece that is now on `from` as if it stood on `square`, with features from `first` on.
    #[inline(always)]
    fn of_square(&self, piece: Piece, from: Square, square: Square, first: usize) -> SquareFeatures {
        let threats = self.threats;
        let reach = attacks::of(piece, self.us, square, self.blockers ^ from.bitboard());
        let covered = reach | square.bitboard();
        let moves = if piece == Piece::Pawn { attacks::ahead(square.bitboard(), self.us) } else { reach };
        let offset_from = |king: Square| {
            let (here, king) = (self.seen(square), self.seen(king));
            ((here % 8).abs_diff(king % 8), 8 + here / 8 - king / 8)
        };
        let ((files, ranks), (own_files, own_ranks)) =
            (offset_from(self.kings[1]), offset_from(self.kings[0]));
        let their_ring = attacks::king(self.kings[1]);
        let mut hits = 0;
        for (place, targets) in self.targets.into_iter().enumerate() {
            hits |= usize::from(!targets.is_disjoint(reach)) << place;
        }
        for (place, escapes) in self.last_escapes.into_iter().enumerate() {
            hits |= usize::from(!escapes.is_disjoint(covered)) << (self.targets.len() + place);
        }

        let safety = bits([
            threats.attacked_by(!self.us).has(square),
            self.defended.has(square),
            threats.attacked_by(!self.us).has(from),
            threats.no_escape.has(from),
            threats.one_escape.has(from),
        ]);
        let is_check = threats.is_check(piece, Move { from, to: square, promotion: None });
        let may_check_next = !(reach & !self.blockers).is_disjoint(threats.checking_squares(piece));
        let attack = bits([is_check, may_check_next, !(reach & their_ring).is_empty()])
            + 8 * count(self.their_flights & !reach, 3)
            + 32 * count(self.their_flights & reach, 3);
        let defence = own_files.min(3)
            + 4 * (own_ranks.clamp(6, 13) - 6)
            + 32 * bits([self.their_checks.has(square), !self.their_checks.is_disjoint(reach)]);
        let mut features = [
            self.seen(square),
            8 * ranks + files,
            4 * safety + count(moves & (self.safe | from.bitboard()), 3),
            attack,
            hits,
            defence,
        ];
        let mut start = first + piece as usize * SQUARE_FEATURES;
        for (feature, size) in features.iter_mut().zip(SQUARE_TABLES) {
            *feature += start;
            start += size;
        }
        features
    }

    #[inline(always)]
    fn seen(&self, square: Square) -> usize {
        square as usize ^ self.flip
    }
}

#[inline(always)]
fn count(squares: BitBoard, most: u32) -> usize {
    squares.len().min(most) as usize
}

/// Packs flags into a number, the first in the lowest bit.
#[inline(always)]
fn bits<const N: usize>(flags: [bool; N]) -> usize {
    let mut packed = 0;
    for (place, flag) in flags.into_iter().enumerate() {
        packed |= usize::from(flag) << place;
    }
    packed
}
