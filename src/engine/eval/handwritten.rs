//! The hand-written evaluation.
//!
//! It is used for ordinary chess at the lower levels, to drive a bare king to the edge, and to play the first
//! generation of self-play.

use super::Threats;
use super::counts::passed_pawns;
use crate::rules::{BitBoard, Color, Piece, Rules, Square, attacks};

const TEMPO: i32 = 15;
const BISHOP_PAIR: i32 = 30;
/// Piece values from pawn to queen. A queen is worth less in Trap Chess, where it is the only piece that is
/// easy to capture.
const ORTHODOX_VALUES: [i32; 5] = [100, 325, 335, 510, 980];
const TRAP_VALUES: [i32; 5] = [100, 370, 340, 500, 760];
const MOBILITY: [i32; 5] = [0, 5, 4, 3, 2];
const KING_PRESSURE: [i32; 5] = [4, 9, 8, 8, 9];
/// The bonus for a passed pawn, by its rank.
const PASSED_PAWN: [i32; 8] = [0, 5, 10, 20, 40, 75, 130, 0];
/// The bonus for having a check available, by the enemy king's number of flight squares: 0, 1, 2, or more.
const CHECK_AVAILABLE: [i32; 4] = [70, 35, 18, 10];
/// The game phase at the start. The phase falls to 0 as pieces are captured.
const FULL_PHASE: i32 = 24;

/// The position's value for the side to move.
pub fn evaluate(threats: &Threats, rules: Rules) -> i32 {
    let count = |piece: Piece| threats.bitboards.pieces[piece as usize].len() as i32;
    let phase =
        count(Piece::Knight) + count(Piece::Bishop) + 2 * count(Piece::Rook) + 4 * count(Piece::Queen);
    let side = |color: Color| {
        let phase = phase.min(FULL_PHASE);
        let traps =
            if rules == Rules::Orthodox { 0 } else { mating_threats(threats, color) - traps(threats, color) };
        pieces(threats, color, rules, phase)
            + pawns(threats, color, phase)
            + king(threats, color, phase)
            + traps
    };
    let us = threats.bitboards.side_to_move;
    side(us) - side(!us) + TEMPO
}

/// How central a square is: 0 in a corner, 6 in the centre.
fn centrality(square: Square) -> i32 {
    let (file, rank) = (square.file() as i32, square.rank() as i32);
    file.min(7 - file) + rank.min(7 - rank)
}

fn pieces(threats: &Threats, color: Color, rules: Rules, phase: i32) -> i32 {
    let (bitboards, side) = (&threats.bitboards, color as usize);
    let values = if rules == Rules::Orthodox { ORTHODOX_VALUES } else { TRAP_VALUES };
    let open = !bitboards.sides[side] & !threats.piece_attacks[1 - side][Piece::Pawn as usize];
    let ring = threats.piece_attacks[1 - side][Piece::King as usize];
    let mut value = if bitboards.colored_pieces(color, Piece::Bishop).len() > 1 { BISHOP_PAIR } else { 0 };
    for (kind, &piece) in Piece::ALL[..5].iter().enumerate() {
        let (pieces, piece_attacks) =
            (bitboards.colored_pieces(color, piece), threats.piece_attacks[side][kind]);
        value += values[kind] * pieces.len() as i32 + MOBILITY[kind] * (piece_attacks & open).len() as i32;
        value += KING_PRESSURE[kind] * (piece_attacks & ring).len() as i32 * (phase + 8) / FULL_PHASE;
        if matches!(piece, Piece::Knight | Piece::Bishop) {
            value += pieces.into_iter().map(|square| 4 * (centrality(square) - 3)).sum::<i32>();
        }
    }
    value
}

fn pawns(threats: &Threats, color: Color, phase: i32) -> i32 {
    let (ours, free) =
        (threats.bitboards.colored_pieces(color, Piece::Pawn), passed_pawns(&threats.bitboards, color));
    let judge = |square: Square| {
        let rank = square.rank().relative_to(color) as usize;
        let passed = if free.has(square) { PASSED_PAWN[rank] * (2 * FULL_PHASE - phase) / 32 } else { 0 };
        let doubled = (ours & square.file().bitboard()).len() > 1;
        let isolated = ours.is_disjoint(square.file().adjacent());
        passed + centrality(square) * 3 * phase / FULL_PHASE - 10 * (i32::from(doubled) + i32::from(isolated))
    };
    ours.into_iter().map(judge).sum()
}

/// The king's term: pawn shelter in the middlegame, centralisation in the endgame, and driving a bare enemy
/// king to the edge.
fn king(threats: &Threats, color: Color, phase: i32) -> i32 {
    let bitboards = &threats.bitboards;
    let (square, other) = (bitboards.king(color), bitboards.king(!color));
    if bitboards.sides[!color as usize].len() == 1 {
        let distance = (square.file() as i32 - other.file() as i32).abs()
            + (square.rank() as i32 - other.rank() as i32).abs();
        let can_mate = bitboards.sides[color as usize].len() > 1;
        return if can_mate {
            600 - 30 * centrality(other) - 14 * distance - 6 * threats.flights(!color).len() as i32
        } else {
            0
        };
    }
    let shelter = (attacks::king(square) & bitboards.colored_pieces(color, Piece::Pawn)).len() as i32;
    let early = 10 * shelter - 12 * centrality(square) - 10 * square.rank().relative_to(color) as i32;
    (early * phase + 8 * centrality(square) * (FULL_PHASE - phase)) / FULL_PHASE
}

/// The penalty for a side's pieces that have no escape square, or only one.
fn traps(threats: &Threats, color: Color) -> i32 {
    let bitboards = &threats.bitboards;
    let may_react = bitboards.side_to_move == color;
    let mut loss = 0;
    for (kind, &piece) in Piece::ALL[..5].iter().enumerate() {
        let count = |squares: BitBoard| (squares & bitboards.colored_pieces(color, piece)).len() as i32;
        loss += TRAP_VALUES[kind] * count(threats.capturable()) / if may_react { 12 } else { 5 };
        loss += TRAP_VALUES[kind] * (2 * count(threats.no_escape) + count(threats.one_escape)) / 50;
    }
    loss
}

/// The bonus for available checks. In Trap Chess a checking piece can rarely be captured, so any check is
/// dangerous to a king with few flight squares.
fn mating_threats(threats: &Threats, color: Color) -> i32 {
    let flights = (threats.flights(!color).len() as usize).min(3);
    let in_hand = |&piece: &Piece| match (threats.checks_available(color, piece).is_empty(), piece) {
        (true, _) => 0,
        // A knight's check cannot be blocked.
        (false, Piece::Knight) => 2,
        (false, _) => 1,
    };
    CHECK_AVAILABLE[flights] * Piece::ALL[..5].iter().map(in_hand).sum::<i32>() - 8 * flights as i32
}
