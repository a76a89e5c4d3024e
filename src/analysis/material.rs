//! Counts the material that changes hands in a line of play, and compares two lines from the same position.

use super::view::walk;
use crate::rules::{Color, Move, Piece, PlacedPiece, Position, Rules, Square};

/// Only a capture or promotion within this many plies is named, so that it is always in the line that is shown.
const HORIZON: usize = 8;
/// A pawn that falls later than this many plies seldom explains a move.
const PAWN_HORIZON: usize = 3;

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
    value: i32,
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

    fn is_same_as(&self, other: &Self) -> bool {
        (self.piece, self.value) == (other.piece, other.value)
    }

    /// Whether one of the two is a recapture of the other.
    fn is_traded_for(&self, other: &Self) -> bool {
        self.square == other.square && self.index.abs_diff(other.index) == 1
    }

    fn winner(&self) -> Color {
        if self.promotion.is_some() { self.piece.color } else { !self.piece.color }
    }
}

/// The material that one side wins in a line.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct MaterialGain {
    /// The most valuable capture or promotion that is not part of an even exchange.
    pub main: MaterialChange,
    /// The size of the gain, in pawns.
    pub net: i32,
    /// The most valuable piece that the winning side gives up in return.
    pub price: Option<Piece>,
    /// The line that this one is compared with takes the same piece, but has to pay for it.
    pub is_traded_otherwise: bool,
}

/// The captures and promotions of one line.
#[derive(Default)]
pub struct MaterialCount {
    /// Those up to the horizon, and up to the end of an exchange that is under way there.
    changes: Vec<MaterialChange>,
    /// Those beyond the horizon, and the captures that are threatened where the line ends.
    later: Vec<MaterialChange>,
    /// Those of `later` that follow the horizon without a pause.
    run_on: Vec<MaterialChange>,
}

impl MaterialCount {
    /// Counts exactly these moves.
    pub fn of_moves(position: &Position, moves: &[Move]) -> Self {
        Self { changes: changes(position, moves), ..Self::default() }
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
        for victim in en_prise(&end, Color::White).into_iter().chain(en_prise(&end, Color::Black)) {
            later.push(MaterialChange::new(position, &moves, victim, victim.square, None));
        }
        Self { changes: changes(position, &moves[..counted]), later, run_on }
    }

    /// Whether the piece that began on this square is captured in the line, or is about to be.
    pub fn loses(&self, piece: PlacedPiece) -> bool {
        self.changes.iter().chain(&self.later).any(|it| it.piece == piece && it.promotion.is_none())
    }

    pub fn gain(&self, side: Color) -> Option<MaterialGain> {
        self.gain_over(&Self::default(), side)
    }

    /// What `side` wins in this line and does not win in `other`.
    pub fn gain_over(&self, other: &Self, side: Color) -> Option<MaterialGain> {
        // A gain does not count if it is given back straight after the horizon.
        let own = balance(&self.changes, side) + balance(&self.run_on, side).min(0);
        let net = own - balance(&other.changes, side).max(0);
        let (mut won, given) = self.uneven_changes(side);
        // A late capture may be in the other line too, just beyond its end, and a pawn is too little to pay for.
        won.retain(|it| {
            let is_in = |changes: &[MaterialChange]| changes.iter().any(|also| it.is_same_as(also));
            !(it.index >= HORIZON / 2 && is_in(&other.later) || it.value == 1 && is_in(&other.changes))
        });
        let (mut also_won, mut also_given) = other.uneven_changes(side);
        also_won.sort_by_key(|it| -it.value);
        for also in also_won {
            // What the other line pays for in full, it does not win.
            if let Some(index) = also_given.iter().position(|price| price.value > also.value) {
                also_given.remove(index);
                continue;
            }
            let same_piece = won.iter().position(|it| it.is_same_as(&also));
            if let Some(index) = same_piece.or_else(|| won.iter().position(|it| it.value == also.value)) {
                won.remove(index);
            }
        }

        let recapture = |it: &MaterialChange| given.iter().find(|reply| it.is_traded_for(reply));
        let is_shown = |it: &&MaterialChange| it.index < if it.value > 1 { HORIZON } else { PAWN_HORIZON };
        let main = *won
            .iter()
            .filter(is_shown)
            .rev()
            .max_by_key(|it| it.value - recapture(it).map_or(0, |it| it.value))?;
        let is_untied = |price: &&MaterialChange| {
            price.promotion.is_none() && !won.iter().any(|it| it.is_traded_for(price))
        };
        let price = recapture(&main).or_else(|| given.iter().filter(is_untied).max_by_key(|it| it.value));
        let size = net.min(won.iter().map(|it| it.value).sum());
        // The main capture must outweigh its own price, or the gain is really made of something else.
        (size > 0 && price.is_none_or(|price| price.value < main.value)).then_some(MaterialGain {
            main,
            net: size,
            price: price.map(|it| it.piece.piece),
            is_traded_otherwise: other.changes.iter().any(|also| main.is_same_as(also)),
        })
    }

    /// What `side` wins and what it gives up, apart from even exchanges.
    fn uneven_changes(&self, side: Color) -> (Vec<MaterialChange>, Vec<MaterialChange>) {
        without_exchanges(&self.changes).into_iter().partition(|it| it.winner() == side)
    }
}

/// The pawns' worth of material that `side` wins. It is negative if `side` loses material.
fn balance(changes: &[MaterialChange], side: Color) -> i32 {
    changes.iter().map(|it| if it.winner() == side { it.value } else { -it.value }).sum()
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

/// Removes pairs of changes in which both sides gain equal value. Pairs on the same square are matched first,
/// then the closest in time.
fn without_exchanges(changes: &[MaterialChange]) -> Vec<MaterialChange> {
    let mut changes = changes.to_vec();
    loop {
        let pairs = changes.iter().flat_map(|&early| changes.iter().map(move |&late| (early, late)));
        let exchange = pairs
            .filter(|(early, late)| {
                early.index < late.index && early.winner() != late.winner() && early.value == late.value
            })
            .min_by_key(|(early, late)| (early.square != late.square, late.index - early.index));
        let Some((early, late)) = exchange else { return changes };
        changes.retain(|&change| change != early && change != late);
    }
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
