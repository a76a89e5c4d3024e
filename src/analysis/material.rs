//! Counts the material that changes hands in a line of play.

use super::view::{SHOWN_PLIES, walk};
use crate::rules::{Color, Move, Piece, PlacedPiece, Position, Rules, Square};

/// Only a capture or promotion within this many plies is named, so that it is always in the line that is shown.
pub(super) const HORIZON: usize = SHOWN_PLIES;

/// A piece's value in ordinary chess, in pawns.
pub fn piece_value(piece: Piece) -> i32 {
    match piece {
        Piece::Pawn => 1,
        Piece::Knight | Piece::Bishop => 3,
        Piece::Rook => 5,
        Piece::Queen | Piece::King => 9,
    }
}

/// A piece's approximate value under these rules, which is enough to tell a gain from an exchange. The heavy
/// pieces are worth much less under the final rules: see `docs/playability.md`.
fn value_under(rules: Rules, piece: Piece) -> i32 {
    match (rules, piece) {
        (Rules::Final, Piece::Rook) => 4,
        (Rules::Final, Piece::Queen) => 5,
        _ => piece_value(piece),
    }
}

/// A capture or a promotion.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct MaterialChange {
    /// The index of the move in its line.
    pub index: usize,
    /// The captured piece or the promoted pawn, where it stood when the line began.
    pub piece: PlacedPiece,
    /// The square of the capture or promotion.
    pub square: Square,
    /// The new piece, if this is a promotion.
    pub promotion: Option<Piece>,
    /// The material gained, in pawns.
    pub value: i32,
}

impl MaterialChange {
    /// The capture or promotion of `placed` on `square`, after the `earlier` moves from `position`.
    fn new(
        position: &Position,
        earlier: &[Move],
        placed: PlacedPiece,
        square: Square,
        promotion: Option<Piece>,
    ) -> Self {
        let (piece, value) =
            (origin(position, earlier, placed), |piece| value_under(position.rules(), piece));
        let value = promotion.map_or(value(piece.piece), |new| value(new) - 1);
        Self { index: earlier.len(), piece, square, promotion, value }
    }
}

/// The captures and promotions of one line.
#[derive(Default)]
pub struct MaterialCount {
    /// Those up to the horizon, and up to the end of an exchange that is under way there.
    pub(super) changes: Vec<MaterialChange>,
    /// Those beyond the horizon, and the captures that are threatened where the line ends.
    pub(super) later: Vec<MaterialChange>,
    /// Those of `later` that follow the horizon without a pause.
    pub(super) run_on: Vec<MaterialChange>,
    /// The length of the line. A recapture that the line lacks is counted, but has no move to show.
    pub(super) plies: usize,
}

impl MaterialCount {
    /// Counts exactly these moves.
    pub fn of_moves(position: &Position, moves: &[Move]) -> Self {
        Self { changes: changes(position, moves), plies: moves.len(), ..Self::default() }
    }

    /// Counts a line from the search, which may stop in the middle of an exchange.
    pub fn of_line(position: &Position, line: &[Move]) -> Self {
        let plies: Vec<(Position, Move)> = walk(position, line).collect();
        let mut moves: Vec<Move> = plies.iter().map(|&(_, mv)| mv).collect();
        let is_loud = |(before, mv): &&(Position, Move)| before.is_noisy(*mv);
        let is_recapture = |pair: &&[(Position, Move)]| is_loud(&&pair[0]) && pair[0].1.to == pair[1].1.to;
        let mut counted =
            plies.len().min(HORIZON) + plies.windows(2).skip(HORIZON - 1).take_while(is_recapture).count();
        let pause = counted + plies.iter().skip(counted).take_while(is_loud).count();
        if let Some((before, last)) = plies.last().filter(is_loud)
            && let Some(recapture) = capture_of(&before.after(*last), last.to)
        {
            counted += usize::from(counted == moves.len());
            moves.push(recapture);
        }

        let mut later = changes(position, &moves);
        later.retain(|change| change.index >= counted);
        let run_on = later.iter().copied().filter(|change| change.index < pause).collect();
        let end = moves.iter().fold(position.clone(), |position, &mv| position.after(mv));
        for victim in Color::ALL.into_iter().flat_map(|owner| en_prise(&end, owner)) {
            later.push(MaterialChange::new(position, &moves, victim, victim.square, None));
        }
        Self { changes: changes(position, &moves[..counted]), later, run_on, plies: plies.len() }
    }

    /// Whether the piece that began on this square is captured in the line, or is about to be.
    pub fn loses(&self, piece: PlacedPiece) -> bool {
        self.changes.iter().chain(&self.later).any(|it| it.piece == piece && it.promotion.is_none())
    }
}

/// Where a piece stood in `position`, given where it stands after `moves`. A promoted piece was a pawn.
pub(super) fn origin(position: &Position, moves: &[Move], piece: PlacedPiece) -> PlacedPiece {
    let plies: Vec<(Position, Move)> = walk(position, moves).collect();
    plies.iter().rev().filter(|(before, _)| before.side_to_move() == piece.color).fold(
        piece,
        |piece, (before, mv)| {
            let stood_there = before.placed(piece.square) == Some(piece);
            // Castling is written as the king taking its own rook, so the rook began on the move's destination.
            let from = if before.is_castling(*mv) && piece.piece == Piece::Rook { mv.to } else { mv.from };
            if stood_there { piece } else { before.placed(from).unwrap_or(piece) }
        },
    )
}

/// Every capture and promotion in `moves`. A pawn that promotes and is then captured counts as a lost pawn.
fn changes(position: &Position, moves: &[Move]) -> Vec<MaterialChange> {
    let mut changes: Vec<MaterialChange> = Vec::new();
    for (index, (before, mv)) in walk(position, moves).enumerate() {
        let change =
            |placed, promotion| MaterialChange::new(position, &moves[..index], placed, mv.to, promotion);
        if let Some(victim) = before.victim(mv).and_then(|square| before.placed(square)) {
            let capture = change(victim, None);
            changes.retain(|earlier| earlier.piece != capture.piece);
            changes.push(capture);
        }
        if let Some(pawn) = before.placed(mv.from).filter(|_| mv.promotion.is_some()) {
            changes.push(change(pawn, mv.promotion));
        }
    }
    changes
}

/// A legal capture of the piece on `square`.
pub fn capture_of(position: &Position, square: Square) -> Option<Move> {
    position.move_set().iter().find(|&mv| position.victim(mv) == Some(square))
}

/// The pieces of `owner` that the other side could take at a profit if it were to move, most valuable first.
pub fn en_prise(position: &Position, owner: Color) -> Vec<PlacedPiece> {
    let turn = if position.side_to_move() == owner { position.after_pass() } else { Some(position.clone()) };
    let Some(turn) = turn else { return Vec::new() };
    let profitable_victim = |mv: Move| {
        let victim = turn.placed(turn.victim(mv)?)?;
        let recaptured = capture_of(&turn.after(mv), mv.to).and(turn.piece_on(mv.from));
        (piece_value(victim.piece) > recaptured.map_or(0, piece_value)).then_some(victim)
    };
    let mut victims: Vec<PlacedPiece> = turn.move_set().iter().filter_map(profitable_victim).collect();
    victims.sort_by_key(|victim| (-piece_value(victim.piece), victim.square));
    victims.dedup();
    victims
}
