//! Finds tactical motifs in a line of play: material gains, uncapturable checks and threatened pieces.

use super::view::walk;
use crate::rules::{Color, Forbidden, Move, Piece, PlacedPiece, Position};

/// Only captures within this many plies count toward a line's material gain.
const HORIZON: usize = 6;

/// A piece's approximate value in pawns, which is enough to tell a gain from an exchange.
fn piece_value(piece: Piece) -> i32 {
    match piece {
        Piece::Pawn => 1,
        Piece::Knight | Piece::Bishop => 3,
        Piece::Rook => 5,
        Piece::Queen | Piece::King => 9,
    }
}

/// The main capture of a line in which one side wins material.
#[derive(Debug, Clone)]
pub struct MaterialGain {
    /// The piece that is lost, where it stood when the line began.
    pub victim: PlacedPiece,
    /// The index of the capture in the line.
    pub index: usize,
    /// Whether a king makes the capture.
    pub by_king: bool,
    /// The winning side's net material gain over the line, in pawns.
    pub net: i32,
}

impl MaterialGain {
    /// Like [`Self::of`], for a line from the search, which may end in the middle of an exchange. If its last
    /// move is a capture that can be recaptured, the recapture is added.
    pub fn lasting(position: &Position, line: &[Move], side: Color) -> Option<Self> {
        let last = walk(position, line).last().filter(|(before, _)| before.side_to_move() == side);
        let reply = last.and_then(|(before, mv)| recapture(&before, mv));
        Self::of(position, &[line, reply.as_slice()].concat(), side)
    }

    pub fn of(position: &Position, line: &[Move], side: Color) -> Option<Self> {
        // Look one ply past the horizon, so that a recapture is seen.
        let plies: Vec<(Position, Move)> = walk(position, line).take(HORIZON + 1).collect();
        let captures = plies.iter().enumerate().filter_map(|(index, (before, mv))| {
            let victim = before.placed(before.victim(*mv)?)?;
            Some((index, victim)).filter(|_| index < HORIZON || victim.color == side)
        });
        let captures = without_exchanges(captures.collect());
        let signed = |victim: PlacedPiece| {
            if victim.color == side { -piece_value(victim.piece) } else { piece_value(victim.piece) }
        };
        let net: i32 = captures.iter().map(|&(_, victim)| signed(victim)).sum();
        let &(index, taken) =
            captures.iter().rev().max_by_key(|&&(_, victim)| signed(victim)).filter(|_| net > 0)?;

        let own_moves = plies[..index].iter().rev().filter(|(before, _)| before.side_to_move() != side);
        let square =
            own_moves.fold(taken.square, |square, (_, mv)| if mv.to == square { mv.from } else { square });
        let victim =
            position.placed(square).filter(|at| (at.piece, at.color) == (taken.piece, taken.color))?;
        let (before, capture) = &plies[index];
        Some(Self { victim, index, by_king: before.piece_on(capture.from) == Some(Piece::King), net })
    }
}

/// A legal recapture, if `mv` is a capture.
fn recapture(before: &Position, mv: Move) -> Option<Move> {
    let after = before.victim(mv).map(|_| before.after(mv))?;
    after.move_set().iter().find(|&reply| after.victim(reply) == Some(mv.to))
}

/// Removes pairs of captures in which both sides lose equal value. Pairs on the same square are matched first,
/// then the closest in time.
fn without_exchanges(mut captures: Vec<(usize, PlacedPiece)>) -> Vec<(usize, PlacedPiece)> {
    loop {
        let pairs = captures.iter().flat_map(|&early| captures.iter().map(move |&late| (early, late)));
        let exchange = pairs
            .filter(|((early, one), (late, other))| {
                early < late && one.color != other.color && piece_value(one.piece) == piece_value(other.piece)
            })
            .min_by_key(|((early, one), (late, other))| (one.square != other.square, late - early));
        let Some(((early, _), (late, _))) = exchange else { return captures };
        captures.retain(|&(index, _)| index != early && index != late);
    }
}

/// If the side to move could capture the checking piece in ordinary chess but may not here, the reason why.
pub(super) fn uncapturable_checker(position: &Position) -> Option<Forbidden> {
    let is_checker = |mv: Move| position.victim(mv).is_some_and(|victim| position.checkers().has(victim));
    if position.move_set().iter().any(is_checker) {
        return None;
    }
    position.forbidden_captures().into_iter().find(|&(mv, _)| is_checker(mv)).map(|(_, reason)| reason)
}

/// A forbidden capture that a chess player would want to make: of a checking piece, or one that wins at least
/// two pawns' worth.
pub fn tempting_capture(position: &Position) -> Option<(Move, Forbidden)> {
    position.forbidden_captures().into_iter().find(|(mv, reason)| {
        let (victim, after) = (reason.victim, position.after(*mv));
        let is_defended = !(after.attackers(mv.to, after.occupied()) & after.side(victim.color)).is_empty();
        let cost = position.piece_on(mv.from).filter(|_| is_defended).map_or(0, piece_value);
        piece_value(victim.piece) - cost >= 2
            || (position.checkers().has(victim.square) && cost <= piece_value(victim.piece))
    })
}

/// The knights, bishops and rooks of the side to move that could be taken if it passed.
pub fn threatened(position: &Position) -> Vec<PlacedPiece> {
    let Some(passed) = position.after_pass() else { return Vec::new() };
    let moves = passed.move_set();
    let mut victims: Vec<PlacedPiece> =
        moves.iter().filter_map(|mv| passed.placed(passed.victim(mv)?)).collect();
    victims.retain(|victim| matches!(victim.piece, Piece::Knight | Piece::Bishop | Piece::Rook));
    victims
}
