//! Finds what a side achieves in a line of play without winning material: threats, uncapturable checks,
//! outposts, and the opponent's shortage of squares.

use super::material::{MaterialCount, capture_of, en_prise, origin, piece_value};
use super::view::{SHOWN_PLIES, walk};
use crate::engine::{Control, lines};
use crate::rules::{
    Color, Forbidden, Game, Move, Piece, PlacedPiece, Position, Rank, Rules, Square, attacks,
};

/// Only a motif within the first this many plies of a line is reported.
const HORIZON: usize = 4;
/// An uncapturable check that makes the king move is reported this far into a line, since most attacks lead up to one.
const CHECK_HORIZON: usize = 6;
/// A shortage of squares is reported only this far into a line.
const SHORTAGE_HORIZON: usize = 2;
/// A check or a quiet gain is no difference if the other line makes the same move at most this many plies later.
const TOLERATED_DELAY: usize = 4;
/// A motif that the other line has within this many plies is no difference between the two.
const SCANNED_PLIES: usize = 9;

/// Something that one side achieves in a line.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Motif {
    /// A threat to mate in this many moves, starting with this move in SAN.
    MateThreat { first: String, moves: usize },
    /// A check by a piece that only the trap rule protects.
    UncapturableCheck(Forbidden),
    /// Any other check that makes the king move.
    KingChase(Square),
    /// A knight reaches this square in the opponent's half, where it cannot be taken.
    Outpost(Square),
    /// The first move of the line brings a knight nearer to the centre.
    CentralKnight,
    /// A passed pawn reaches this square, one or two steps from promotion.
    PassedPawn(Square),
    /// A pawn promotes on this square.
    Promotion(Square),
    /// A threat to win this piece.
    Threat(PlacedPiece),
    /// The opponent's piece has only this escape left, or none.
    Cornered(PlacedPiece, Option<Square>),
    /// The opponent's king, on the first square, has only this flight square left, or none.
    ConfinedKing(Square, Option<Square>),
    /// The line returns to one of its own positions, so that the game can be drawn.
    Repetition,
}

impl Motif {
    /// Roughly how much the motif is worth, in tenths of a pawn. It decides which of several is named.
    pub fn weight(&self) -> i32 {
        match self {
            Self::Repetition => 35,
            Self::Promotion(_) => 25,
            Self::MateThreat { .. } => 16,
            Self::UncapturableCheck(_) => 17,
            Self::PassedPawn(square) if matches!(square.rank(), Rank::Second | Rank::Seventh) => 18,
            Self::Outpost(_) | Self::PassedPawn(_) | Self::Cornered(_, None) => 10,
            Self::Threat(_) | Self::KingChase(_) => 9,
            Self::ConfinedKing(..) | Self::Cornered(..) => 8,
            Self::CentralKnight => 4,
        }
    }
}

/// The motifs that `side` achieves in `line` and not in `other`, each with the index of the move that brings it
/// about. Both lines start from `position`.
pub(super) fn only_in(
    position: &Position,
    [line, other]: [&[Move]; 2],
    side: Color,
    control: &Control,
) -> Vec<(usize, Motif)> {
    let also = by_moves(position, other, side, control);
    let mut motifs = by_moves(position, line, side, control);
    let as_played =
        |(before, mv): (Position, Move)| (before.placed(mv.from).map(|it| (it.color, it.piece)), mv.to);
    let [moves, other_moves] =
        [line, other].map(|line| walk(position, line).map(as_played).collect::<Vec<_>>());
    let plies: Vec<(Position, Move)> = walk(position, line).collect();
    motifs.retain(|(index, motif)| is_borne_out(motif, &plies[*index..]));
    motifs.retain(|found @ (index, motif)| {
        // A threat depends on its timing, but a check or a knight's square is as good a little later.
        let delay =
            if matches!(motif, Motif::MateThreat { .. } | Motif::Threat(_)) { 0 } else { TOLERATED_DELAY };
        let is_played_anyway = other_moves.iter().take(index + delay + 1).any(|mv| *mv == moves[*index]);
        let drives_king = moves.get(index + 1).is_none_or(|(piece, _)| *piece == Some((!side, Piece::King)));
        let horizon =
            if matches!(motif, Motif::UncapturableCheck(_)) && drives_king { CHECK_HORIZON } else { HORIZON };
        *index < horizon && !is_played_anyway && !also.iter().any(|other| is_alike(found, other))
    });
    if position.rules() != Rules::Orthodox {
        // The attacker's move may only come a little later in the other line.
        let is_delayed = |index: usize| {
            let is_attackers = moves[index].0.is_some_and(|(color, _)| color == side);
            is_attackers && other_moves.iter().take(index + 3).any(|mv| *mv == moves[index])
        };
        motifs.extend(
            shortages(position, [line, other], !side).into_iter().filter(|&(index, _)| !is_delayed(index)),
        );
    }
    // Pressure on a piece is no loss if the other line gives that piece up.
    let other_count = MaterialCount::of_moves(position, &other[..other_moves.len().min(SCANNED_PLIES)]);
    motifs.retain(|(index, motif)| match motif {
        Motif::Threat(piece) | Motif::Cornered(piece, _) => {
            !other_count.loses(origin(position, &line[..=*index], *piece))
        }
        _ => true,
    });
    motifs
}

/// Whether the second motif makes the first no real difference. Each comes with the index of its move.
fn is_alike((index, one): &(usize, Motif), (other_index, other): &(usize, Motif)) -> bool {
    let is_as_soon = *other_index <= index + 2;
    match (one, other) {
        (Motif::Outpost(one), Motif::Outpost(other)) => one == other || other_index <= index,
        (Motif::Threat(one), Motif::Threat(other)) => one.piece == other.piece,
        (Motif::PassedPawn(_), Motif::PassedPawn(_)) => one.weight() <= other.weight(),
        (Motif::MateThreat { first: one, .. }, Motif::MateThreat { first: other, .. }) => {
            one == other || is_as_soon
        }
        (Motif::UncapturableCheck(one), Motif::UncapturableCheck(other)) => {
            one.victim == other.victim || is_as_soon
        }
        (Motif::PassedPawn(_) | Motif::Promotion(_), Motif::Promotion(_)) => true,
        (Motif::CentralKnight, Motif::CentralKnight) => true,
        (Motif::UncapturableCheck(_), Motif::KingChase(_)) => other_index <= index,
        (Motif::KingChase(_), Motif::UncapturableCheck(_) | Motif::KingChase(_)) => true,
        _ => false,
    }
}

/// The motifs that the moves of `side` bring about.
pub(super) fn by_moves(
    position: &Position,
    line: &[Move],
    side: Color,
    control: &Control,
) -> Vec<(usize, Motif)> {
    let plies: Vec<(Position, Move)> = walk(position, line).collect();
    let mut motifs = Vec::new();
    for (index, (before, mv)) in plies.iter().enumerate().take(SCANNED_PLIES) {
        if before.side_to_move() != side {
            continue;
        }
        let (after, reply) = (before.after(*mv), plies.get(index + 1).map(|&(_, reply)| reply));
        let survives = !is_captured(&plies[index + 1..], mv.to, side);
        let mut add = |motif: Option<Motif>| motifs.extend(motif.map(|motif| (index, motif)));
        if let Some(why) = uncapturable_checker(&after) {
            add(Some(Motif::UncapturableCheck(why)));
        } else if after.is_check() && survives {
            add(reply
                .filter(|reply| reply.from == after.king(!side))
                .map(|reply| Motif::KingChase(reply.to)));
        }
        if survives {
            add(mv.promotion.map(|_| Motif::Promotion(mv.to)));
            add(outpost(&after, mv.to).or_else(|| passed_pawn(&after, mv.to)));
        }
        add(mate_threat(&after, control).filter(|_| survives));
        add(central_knight(before, *mv).filter(|_| index == 0));
        if survives && !after.is_check() {
            let already = en_prise(before, !side);
            let is_new = |piece: &PlacedPiece| piece.piece != Piece::Pawn && !already.contains(piece);
            add(en_prise(&after, !side).into_iter().find(is_new).map(Motif::Threat));
        }
    }
    motifs
}

/// Whether the line bears out a motif that its first ply brings about. A knight must stay on its outpost. A threat
/// must be met or carried out, and must not arise by chance from escaping a check.
fn is_borne_out(motif: &Motif, plies: &[(Position, Move)]) -> bool {
    let [(before, mv), rest @ ..] = plies else { return false };
    match motif {
        Motif::Outpost(_) => rest.get(1).is_none_or(|(_, next)| next.from != mv.to),
        Motif::Threat(piece) => {
            let is_met = rest.first().is_none_or(|(after, reply)| {
                let answered = after.after(*reply);
                !answered.is_check() && !en_prise(&answered, piece.color).contains(piece)
            });
            !before.is_check() && (is_met || is_captured(rest, piece.square, piece.color))
        }
        _ => true,
    }
}

/// The index of the move that first returns to an earlier position of the line.
pub(super) fn repetition(position: &Position, line: &[Move]) -> Option<usize> {
    let mut seen = vec![position.key()];
    walk(position, line).take(SCANNED_PLIES).position(|(before, mv)| {
        let key = before.after(mv).key();
        let is_repeated = seen.contains(&key);
        seen.push(key);
        is_repeated
    })
}

/// Whether the piece of `owner` on `square` is captured in these plies.
fn is_captured(plies: &[(Position, Move)], mut square: Square, owner: Color) -> bool {
    plies.iter().any(|(before, mv)| {
        if before.side_to_move() == owner && mv.from == square {
            square = mv.to;
        }
        before.side_to_move() != owner && before.victim(*mv) == Some(square)
    })
}

/// The mate in one or two that the side which has just moved threatens.
pub(super) fn mate_threat(position: &Position, control: &Control) -> Option<Motif> {
    let passed = position.after_pass()?;
    let (moves, first) = lines::solver(&Game::new(passed.clone()), control).quickest(&passed, 2)?;
    Some(Motif::MateThreat { first: passed.san(first), moves })
}

fn outpost(position: &Position, square: Square) -> Option<Motif> {
    let knight = position.placed(square).filter(|placed| placed.piece == Piece::Knight)?;
    let is_attacked =
        !(position.attackers(square, position.occupied()) & position.side(!knight.color)).is_empty();
    // On the fifth rank, a knight is remarkable only if it could be taken in ordinary chess.
    let is_advanced = match square.rank().relative_to(knight.color) {
        Rank::Fifth => is_attacked,
        rank => rank > Rank::Fifth,
    };
    let is_safe = position.rules() != Rules::Orthodox && capture_of(position, square).is_none();
    (is_advanced && is_safe && !position.trapped().has(square)).then_some(Motif::Outpost(square))
}

fn central_knight(position: &Position, mv: Move) -> Option<Motif> {
    // 0 for the four centre squares, and 3 for the edge of the board.
    let ring = |square: Square| {
        let offset = |index: usize| index.abs_diff(3).min(index.abs_diff(4));
        offset(square.file() as usize).max(offset(square.rank() as usize))
    };
    let is_knight = position.piece_on(mv.from) == Some(Piece::Knight);
    (is_knight && position.victim(mv).is_none() && ring(mv.to) <= 1 && ring(mv.to) < ring(mv.from))
        .then_some(Motif::CentralKnight)
}

fn passed_pawn(position: &Position, square: Square) -> Option<Motif> {
    let pawn = position.placed(square).filter(|placed| placed.piece == Piece::Pawn)?;
    let next = attacks::ahead(square.bitboard(), pawn.color);
    let their_pawns = position.pieces(Piece::Pawn) & position.side(!pawn.color);
    let is_passed = ((next | attacks::sideways(next)) & their_pawns).is_empty();
    let can_advance = (next & position.occupied()).is_empty();
    (square.rank().relative_to(pawn.color) >= Rank::Sixth && is_passed && can_advance)
        .then_some(Motif::PassedPawn(square))
}

/// The squares to which the king of `owner` could step.
pub(super) fn flight_squares(position: &Position, owner: Color) -> Vec<Square> {
    let king = position.king(owner);
    let without_king = position.occupied() ^ king.bitboard();
    let is_safe =
        |&square: &Square| (position.attackers(square, without_king) & position.side(!owner)).is_empty();
    (attacks::of(Piece::King, owner, king, without_king) & !position.side(owner))
        .into_iter()
        .filter(is_safe)
        .collect()
}

/// The king and pieces of `owner` that run short of squares early in `line`, and not in `other`.
fn shortages(position: &Position, [line, other]: [&[Move]; 2], owner: Color) -> Vec<(usize, Motif)> {
    let after = |moves: &[Move]| walk(position, moves).last().map(|(before, mv)| before.after(mv));
    let plies: Vec<(Position, Move)> = walk(position, line).take(SHOWN_PLIES).collect();
    let is_king_attacked =
        plies.iter().any(|(before, mv)| before.side_to_move() != owner && before.after(*mv).is_check());
    let mut motifs = Vec::new();
    for index in 0..SHORTAGE_HORIZON.min(line.len()).min(other.len()) {
        let (Some(here), Some(there)) = (after(&line[..=index]), after(&other[..=index])) else { break };
        // In a skirmish, the squares that a piece has for a moment mean little.
        let is_skirmish =
            walk(position, line).take(index + 2).any(|(before, mv)| before.victim(mv).is_some());
        let is_own_reply = index > 0 && here.side_to_move() != owner;
        if here.is_check() || there.is_check() || is_skirmish || is_own_reply {
            continue;
        }
        let (flights, usual) = (flight_squares(&here, owner), flight_squares(&there, owner));
        let (before, _) = &plies[index];
        let is_caused = before.side_to_move() == owner || flights.len() < flight_squares(before, owner).len();
        let is_confined = flights.len() <= usize::from(is_king_attacked) && flights.len() < usual.len();
        if is_caused && is_confined {
            motifs.push((index, Motif::ConfinedKing(here.king(owner), flights.first().copied())));
        }
        let escapes =
            |position: &Position, square| position.verdict(square).map_or(Vec::new(), |it| it.escapes);
        for piece in minor_pieces_and_rooks(&here, owner) {
            let start = origin(position, &line[..=index], piece);
            let twin = minor_pieces_and_rooks(&there, owner)
                .find(|&it| origin(position, &other[..=index], it) == start);
            let left = escapes(&here, piece.square);
            let has_lost_squares = left.len() < escapes(position, start.square).len();
            let is_attacked = !(here.attackers(piece.square, here.occupied()) & here.side(!owner)).is_empty();
            let is_freer_there = twin.is_some_and(|twin| escapes(&there, twin.square).len() > left.len());
            let is_short = match left[..] {
                [] => true,
                // One escape is enough, unless the line goes on to close it or makes the piece use it.
                [escape] => plies[index + 1..].iter().take(2 * SHORTAGE_HORIZON).any(|(before, mv)| {
                    (mv.from, mv.to) == (piece.square, escape.to)
                        || before.after(*mv).trapped().has(piece.square)
                }),
                _ => false,
            };
            if is_short && has_lost_squares && is_attacked && is_freer_there {
                motifs.push((index, Motif::Cornered(piece, left.first().map(|escape| escape.to))));
            }
        }
    }
    motifs
}

fn minor_pieces_and_rooks(position: &Position, owner: Color) -> impl Iterator<Item = PlacedPiece> {
    let pieces = position.side(owner).into_iter().filter_map(|square| position.placed(square));
    pieces.filter(|placed| matches!(placed.piece, Piece::Knight | Piece::Bishop | Piece::Rook))
}

/// If the side to move could capture the checking piece in ordinary chess but may not here, the reason why.
pub(super) fn uncapturable_checker(position: &Position) -> Option<Forbidden> {
    let is_checker = |mv: Move| position.victim(mv).is_some_and(|victim| position.checkers().has(victim));
    if !position.is_check() || position.move_set().iter().any(is_checker) {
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

/// The most valuable knight, bishop or rook that the side to move would lose if it passed.
pub fn threatened(position: &Position) -> Option<PlacedPiece> {
    let victims = en_prise(position, position.side_to_move());
    victims.into_iter().find(|victim| matches!(victim.piece, Piece::Knight | Piece::Bishop | Piece::Rook))
}
