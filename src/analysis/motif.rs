//! The patterns of this game, as a line of play shows them.

use super::view::walk;
use crate::rules::{Color, Forbidden, Move, Piece, PlacedPiece, Position};

/// How far into a line a capture still counts as what the line is about.
const HORIZON: usize = 6;

/// In pawns, roughly: enough to tell a gain from an exchange.
fn worth(piece: Piece) -> i32 {
    match piece {
        Piece::Pawn => 1,
        Piece::Knight | Piece::Bishop => 3,
        Piece::Rook => 5,
        Piece::Queen | Piece::King => 9,
    }
}

/// The main capture of a line in which one side wins material.
#[derive(Debug, Clone)]
pub struct Gain {
    /// The piece that is lost, where it stood when the line began.
    pub victim: PlacedPiece,
    /// The index of the capture in the line.
    pub index: usize,
    /// Whether a king takes it.
    pub by_king: bool,
    /// What the side is ahead by over the line, in pawns.
    pub net: i32,
}

impl Gain {
    /// For a search's line, which can break off in an exchange: a last capture is taken back if it can be.
    pub fn lasting(position: &Position, line: &[Move], side: Color) -> Option<Self> {
        let last = walk(position, line).last().filter(|(before, _)| before.side_to_move() == side);
        let reply = last.and_then(|(before, mv)| recapture(&before, mv));
        Self::of(position, &[line, reply.as_slice()].concat(), side)
    }

    pub fn of(position: &Position, line: &[Move], side: Color) -> Option<Self> {
        // One ply more, so that a recapture is seen.
        let plies: Vec<(Position, Move)> = walk(position, line).take(HORIZON + 1).collect();
        let captures = plies.iter().enumerate().filter_map(|(index, (before, mv))| {
            let victim = before.placed(before.victim(*mv)?)?;
            Some((index, victim)).filter(|_| index < HORIZON || victim.color == side)
        });
        let captures = without_exchanges(captures.collect());
        let signed = |victim: PlacedPiece| {
            if victim.color == side { -worth(victim.piece) } else { worth(victim.piece) }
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

/// A reply that takes back, if `mv` is a capture.
fn recapture(before: &Position, mv: Move) -> Option<Move> {
    let after = before.victim(mv).map(|_| before.after(mv))?;
    after.move_set().iter().find(|&reply| after.victim(reply) == Some(mv.to))
}

/// Leaves out each pair of captures in which the sides lose the same worth: first those on one square, then the
/// nearest in time.
fn without_exchanges(mut captures: Vec<(usize, PlacedPiece)>) -> Vec<(usize, PlacedPiece)> {
    loop {
        let pairs = captures.iter().flat_map(|&early| captures.iter().map(move |&late| (early, late)));
        let exchange = pairs
            .filter(|((early, one), (late, other))| {
                early < late && one.color != other.color && worth(one.piece) == worth(other.piece)
            })
            .min_by_key(|((early, one), (late, other))| (one.square != other.square, late - early));
        let Some(((early, _), (late, _))) = exchange else { return captures };
        captures.retain(|&(index, _)| index != early && index != late);
    }
}

/// Why the side to move may not take the piece that checks it, as it could in chess.
pub(super) fn untouchable_checker(position: &Position) -> Option<Forbidden> {
    let is_checker = |mv: Move| position.victim(mv).is_some_and(|victim| position.checkers().has(victim));
    if position.move_set().iter().any(is_checker) {
        return None;
    }
    position.forbidden_captures().into_iter().find(|&(mv, _)| is_checker(mv)).map(|(_, reason)| reason)
}

/// A forbidden capture that a chess player would make at once: of a checker, or one that wins a piece.
pub fn tempting_capture(position: &Position) -> Option<(Move, Forbidden)> {
    position.forbidden_captures().into_iter().find(|(mv, reason)| {
        let (victim, after) = (reason.victim, position.after(*mv));
        let is_defended = !(after.attackers(mv.to, after.occupied()) & after.side(victim.color)).is_empty();
        let cost = position.piece_on(mv.from).filter(|_| is_defended).map_or(0, worth);
        worth(victim.piece) - cost >= 2
            || (position.checkers().has(victim.square) && cost <= worth(victim.piece))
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
