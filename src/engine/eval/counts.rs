//! Hand-made count features for the network, which could learn them itself only from far more games than we can
//! play.
//!
//! Each function returns eight counts for one side, each as a byte with the bits from 0 up to the count set.
//! A count that changes by one then changes only one input.

use super::{Bitboards, Threats};
use crate::rules::attacks::{self, sideways};
use crate::rules::{BitBoard, Color, Piece};

#[inline(always)]
fn pack(counts: [u32; 8]) -> u64 {
    let mut plane = 0;
    for (place, count) in (0..).zip(counts) {
        plane |= ((2 << count.min(7)) - 1) << (8 * place);
    }
    plane
}

/// `squares`, and every square ahead of them on their files as `color` sees the board.
#[inline(always)]
fn fill(squares: BitBoard, color: Color) -> BitBoard {
    let spread = |bits: u64, by: u32| bits | if color == Color::White { bits << by } else { bits >> by };
    BitBoard(spread(spread(spread(squares.0, 8), 16), 32))
}

/// `squares` and their neighbours.
#[inline(always)]
fn widen(squares: BitBoard) -> BitBoard {
    let row = (squares | sideways(squares)).0;
    BitBoard(row | row << 8 | row >> 8)
}

/// The squares that knights on all of `squares` would attack.
#[inline(always)]
fn jumps(squares: BitBoard) -> BitBoard {
    let one = sideways(squares).0;
    let two = (squares.0 >> 2 & 0x3f3f_3f3f_3f3f_3f3f) | (squares.0 << 2 & 0xfcfc_fcfc_fcfc_fcfc);
    BitBoard(one << 16 | one >> 16 | two << 8 | two >> 8)
}

#[inline(always)]
pub fn passed_pawns(bitboards: &Bitboards, color: Color) -> BitBoard {
    let stops = attacks::ahead(bitboards.colored_pieces(!color, Piece::Pawn), !color);
    bitboards.colored_pieces(color, Piece::Pawn) & !fill(stops | sideways(stops), !color)
}

/// Count features for the mobility of each piece type, and for attacks on the enemy's half and around the enemy
/// king.
#[inline(always)]
pub fn mobility(threats: &Threats, color: Color) -> u64 {
    let (bitboards, side) = (&threats.bitboards, color as usize);
    let (empty, cover) = (!bitboards.occupied(), threats.attacked_by(color));
    let safe = empty & !threats.attacked_by(!color);
    let [_, knights, bishops, rooks, queens, _] = threats.piece_attacks[side];
    let far_half = BitBoard(if color == Color::White { !0 << 32 } else { !0 >> 32 });
    pack([
        (knights & safe).len().div_ceil(2),
        (bishops & safe).len().div_ceil(2),
        (rooks & safe).len().div_ceil(2),
        (queens & safe).len().div_ceil(2),
        (attacks::ahead(bitboards.colored_pieces(color, Piece::Pawn), color) & safe).len(),
        (knights & empty).len().div_ceil(2),
        (cover & far_half).len() / 3,
        (cover & threats.piece_attacks[1 - side][Piece::King as usize]).len(),
    ])
}

/// Count features for isolated, doubled and defended pawns, open files, pawns on the bishop's colour, and enemy
/// pieces that would hang in ordinary chess.
#[inline(always)]
pub fn structure(threats: &Threats, color: Color) -> u64 {
    let (bitboards, side) = (&threats.bitboards, color as usize);
    let (pawns, theirs) = (bitboards.colored_pieces(color, Piece::Pawn), bitboards.sides[1 - side]);
    let files = fill(fill(pawns, color), !color);
    let [by_pawns, by_knights, by_bishops, by_rooks, ..] = threats.piece_attacks[side];
    let [_, knights, bishops, rooks, queens, _] = bitboards.pieces;
    let more_valuable = (by_pawns & (knights | bishops | rooks | queens))
        | ((by_knights | by_bishops) & (rooks | queens))
        | (by_rooks & queens);
    let if_bishop_on = |shade: BitBoard| {
        if shade.is_disjoint(bitboards.colored_pieces(color, Piece::Bishop)) {
            BitBoard::EMPTY
        } else {
            shade
        }
    };
    pack([
        (pawns & !sideways(files)).len(),
        (pawns & fill(attacks::ahead(pawns, color), color)).len(),
        (pawns & by_pawns).len(),
        (bitboards.colored_pieces(color, Piece::Rook) & !files).len(),
        (pawns & (if_bishop_on(BitBoard::LIGHT_SQUARES) | if_bishop_on(BitBoard::DARK_SQUARES))).len(),
        pawns.len(),
        (theirs & more_valuable).len(),
        (theirs & threats.attacked_by(color) & !threats.attacked_by(!color)).len(),
    ])
}

/// Count features for threats that are one or two moves away: attacks on pieces with no escape, knight checks,
/// the enemy king's free squares, and pieces that our king could attack.
#[inline(always)]
pub fn near_threats(threats: &Threats, color: Color) -> u64 {
    let (bitboards, side) = (&threats.bitboards, color as usize);
    let (empty, pawns) = (!bitboards.occupied(), bitboards.pieces[Piece::Pawn as usize]);
    let pushes = attacks::ahead(bitboards.colored_pieces(color, Piece::Pawn), color) & empty;
    let second_jumps = jumps(threats.piece_attacks[side][Piece::Knight as usize] & empty);
    let targets = (second_jumps | attacks::of_pawns(pushes, color)) & bitboards.sides[1 - side];
    let near_king = widen(threats.piece_attacks[1 - side][Piece::King as usize]);
    let room = widen(threats.flights(!color)) & empty & !threats.attacked_by(color);
    let reach_of_king = widen(threats.piece_attacks[side][Piece::King as usize]);
    pack([
        (targets & threats.no_escape & pawns).len(),
        (targets & threats.no_escape & !pawns).len(),
        (targets & threats.one_escape).len(),
        (second_jumps & empty & threats.checks[side][Piece::Knight as usize]).len(),
        (near_king & bitboards.sides[side] & !pawns).len(),
        (near_king & threats.attacked_by(color)).len() / 2,
        room.len().div_ceil(2),
        (reach_of_king & bitboards.sides[1 - side] & !threats.piece_attacks[1 - side][Piece::Pawn as usize])
            .len(),
    ])
}

/// Count features for a side's material, the enemy pieces that are trapped or nearly so, the available checks,
/// and the most advanced passed pawn.
#[inline(always)]
pub fn material_and_traps(threats: &Threats, color: Color) -> u64 {
    let bitboards = &threats.bitboards;
    let (theirs, pawns) = (bitboards.sides[!color as usize], bitboards.pieces[Piece::Pawn as usize]);
    let both = |pair: BitBoard, single: BitBoard| 2 * pair.len().min(2) + single.len().min(1);
    let checks = |piece| threats.checks_available(color, piece).len().min(2);
    let capturable = theirs & threats.capturable();
    pack([
        both(bitboards.colored_pieces(color, Piece::Knight), bitboards.colored_pieces(color, Piece::Queen)),
        both(bitboards.colored_pieces(color, Piece::Bishop), bitboards.colored_pieces(color, Piece::Rook)),
        (theirs & threats.one_escape & threats.attacked_by(color)).len(),
        (theirs & threats.no_escape & !pawns).len(),
        both(capturable & !pawns, capturable & pawns),
        (capturable & !threats.attacked_by(!color)).len(),
        checks(Piece::Knight) + checks(Piece::Bishop) + checks(Piece::Rook) + checks(Piece::Queen).min(1),
        passed_pawn_race(bitboards, color),
    ])
}

/// Encodes the rank of the most advanced passed pawns, and whether one of them is far from the enemy king. 0 if
/// there is no passed pawn.
#[inline(always)]
fn passed_pawn_race(bitboards: &Bitboards, color: Color) -> u32 {
    let passed = passed_pawns(bitboards, color);
    let from_the_end = if color == Color::White { passed.flip_ranks() } else { passed };
    let Some(first) = from_the_end.next_square() else { return 0 };
    let king = bitboards.king(!color).file().bitboard();
    let near = king | sideways(king | sideways(king));
    let is_outside = !(from_the_end & first.rank().bitboard()).is_subset(near);
    1 + u32::from(is_outside) + 5u32.saturating_sub(first.rank() as u32) / 2 * 2
}
