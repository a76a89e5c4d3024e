//! Compares the material of two lines from the same position, to find what one side wins in only one of them.

use super::material::{HORIZON, MaterialChange, MaterialCount};
use crate::rules::{Color, Piece, PlacedPiece};

/// A pawn that falls later than this many plies seldom explains a move.
const PAWN_HORIZON: usize = 3;
/// A line that ends at least this many pawns' worth ahead of another is better in material, whatever else it has.
const CLEAR_MARGIN: i32 = 2;
/// Winning the same piece this many plies later is a real difference between two lines.
const CLEAR_DELAY: usize = 4;

/// The material that one side wins in a line.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct MaterialGain {
    /// The most valuable capture or promotion that is not part of an even exchange.
    pub main: MaterialChange,
    /// Another piece, but not a pawn, that is won for nothing.
    pub second: Option<PlacedPiece>,
    /// The size of the gain, in pawns.
    pub net: i32,
    /// The most valuable piece that the winning side gives up in return.
    pub price: Option<Piece>,
    /// The line that this one is compared with takes the same piece, but at a higher price.
    pub is_traded_otherwise: bool,
}

impl MaterialGain {
    /// Whether the gain is only a pawn that falls late in the line, which is a weak explanation of a move.
    pub fn is_late_pawn(&self) -> bool {
        self.main.is_late_pawn()
    }
}

impl MaterialCount {
    pub fn gain(&self, side: Color) -> Option<MaterialGain> {
        self.gain_over(&Self::default(), side).filter(|gain| !gain.is_late_pawn())
    }

    /// What `side` wins in this line and does not win in `other`, or else wins more cheaply.
    pub fn gain_over(&self, other: &Self, side: Color) -> Option<MaterialGain> {
        // A gain does not count if it is given back straight after the horizon.
        let own = balance(&self.changes, side) + balance(&self.run_on, side).min(0);
        let net = own - balance(&other.changes, side).max(0);
        let (won, given) = self.uneven_changes(side);
        let exclusive = other.compared_gain(&other.without_own_gains(&won, side), &given, net);
        let clear_gain = |(mut won, given): (Vec<MaterialChange>, Vec<MaterialChange>)| {
            won.retain(|it| it.value > 1 && !other.takes_just_beyond_horizon(it));
            other.compared_gain(&won, &given, net).filter(|gain| gain.net >= CLEAR_MARGIN)
        };
        exclusive
            .filter(|gain| !gain.is_late_pawn() && !gain.is_traded_otherwise)
            .or_else(|| clear_gain(self.changes_beyond(other, side)))
            .or(exclusive.filter(|gain| !gain.is_late_pawn()))
            .or_else(|| clear_gain((won, given)))
            .or(exclusive)
    }

    /// What `side` wins and what it gives up in this line and not in `other`, with the recaptures of what it wins.
    fn changes_beyond(&self, other: &Self, side: Color) -> (Vec<MaterialChange>, Vec<MaterialChange>) {
        let (mut won, mut given): (Vec<_>, Vec<_>) = self.changes.iter().partition(|it| it.winner() == side);
        won.retain(|it: &MaterialChange| !it.is_in(&other.changes));
        given.retain(|it: &MaterialChange| {
            !it.is_in(&other.changes) || won.iter().any(|won| won.is_traded_for(it))
        });
        (won, given)
    }

    fn takes_just_beyond_horizon(&self, change: &MaterialChange) -> bool {
        self.later.iter().any(|it| it.is_same_as(change) && it.index < change.index + CLEAR_DELAY)
    }

    /// Those of another line's gains that this line does not match, and is not about to.
    fn without_own_gains(&self, gains: &[MaterialChange], side: Color) -> Vec<MaterialChange> {
        let mut gains = gains.to_vec();
        // A late capture may be in this line too, just beyond its end, and a pawn is too little to pay for.
        gains.retain(|it| {
            let is_due = it.index >= HORIZON / 2 && (it.is_in(&self.later) || it.is_in(&self.threatened));
            !(is_due || it.value == 1 && it.is_in(&self.changes))
        });
        let (mut won, mut given) = self.uneven_changes(side);
        won.sort_by_key(|it| -it.value);
        for own in won {
            // What this line pays for in full, it does not win.
            if let Some(index) = given.iter().position(|price| price.value > own.value) {
                given.remove(index);
                continue;
            }
            let same_piece = gains.iter().position(|it| it.is_same_as(&own));
            if let Some(index) = same_piece.or_else(|| gains.iter().position(|it| it.value == own.value)) {
                gains.remove(index);
            }
        }
        gains
    }

    /// Describes the gain of another line, which has `won` and `given` these, and is `net` pawns ahead of this one.
    fn compared_gain(
        &self,
        won: &[MaterialChange],
        given: &[MaterialChange],
        net: i32,
    ) -> Option<MaterialGain> {
        let recapture = |it: &MaterialChange| given.iter().find(|reply| it.is_traded_for(reply));
        let shown = || won.iter().filter(|it| it.index < HORIZON);
        let main = *shown()
            .rev()
            .max_by_key(|it| (!it.is_late_pawn(), it.value - recapture(it).map_or(0, |it| it.value)))?;
        let is_piece = |it: &&MaterialChange| it.value > 1 && it.promotion.is_none();
        let is_untied = |price: &&MaterialChange| !won.iter().any(|it| it.is_traded_for(price));
        let other_price = given.iter().filter(is_piece).filter(is_untied).max_by_key(|it| it.value);
        let price = recapture(&main).or(other_price);
        let second = shown().filter(is_piece).find(|it| **it != main && recapture(it).is_none());
        let size = net.min(won.iter().map(|it| it.value).sum());
        // The main capture must outweigh its own price, or the gain is really made of something else.
        (size > 0 && price.is_none_or(|price| price.value < main.value)).then_some(MaterialGain {
            main,
            second: second.filter(|it| other_price.is_none() && !it.is_in(&self.changes)).map(|it| it.piece),
            net: size,
            price: price.map(|it| it.piece.piece),
            is_traded_otherwise: main.is_in(&self.changes),
        })
    }

    /// What `side` wins and what it gives up, apart from even exchanges.
    fn uneven_changes(&self, side: Color) -> (Vec<MaterialChange>, Vec<MaterialChange>) {
        without_exchanges(&self.changes).into_iter().partition(|it| it.winner() == side)
    }
}

impl MaterialChange {
    fn is_same_as(&self, other: &Self) -> bool {
        (self.piece, self.value) == (other.piece, other.value)
    }

    fn is_in(&self, changes: &[Self]) -> bool {
        changes.iter().any(|other| self.is_same_as(other))
    }

    fn is_late_pawn(&self) -> bool {
        self.value == 1 && self.index >= PAWN_HORIZON
    }

    /// Whether one of the two is a recapture of the other.
    fn is_traded_for(&self, other: &Self) -> bool {
        self.square == other.square && self.index.abs_diff(other.index) == 1
    }

    fn winner(&self) -> Color {
        if self.promotion.is_some() { self.piece.color } else { !self.piece.color }
    }
}

/// The pawns' worth of material that `side` wins. It is negative if `side` loses material.
fn balance(changes: &[MaterialChange], side: Color) -> i32 {
    changes.iter().map(|it| if it.winner() == side { it.value } else { -it.value }).sum()
}

/// Removes pairs of changes in which both sides gain equal value. Pairs on the same square are matched first,
/// then the closest in time. A capture that is part of an uneven trade is matched only with one of the same kind of piece.
fn without_exchanges(changes: &[MaterialChange]) -> Vec<MaterialChange> {
    let mut changes = changes.to_vec();
    loop {
        let is_traded = |it: &MaterialChange| {
            changes.iter().any(|reply| it.is_traded_for(reply) && reply.value != it.value)
        };
        let pairs = changes.iter().flat_map(|&early| changes.iter().map(move |&late| (early, late)));
        let exchange = pairs
            .filter(|(early, late)| {
                early.index < late.index && early.winner() != late.winner() && early.value == late.value
            })
            .filter(|(early, late)| {
                early.piece.piece == late.piece.piece || !is_traded(early) && !is_traded(late)
            })
            .min_by_key(|(early, late)| (early.square != late.square, late.index - early.index));
        let Some((early, late)) = exchange else { return changes };
        changes.retain(|&change| change != early && change != late);
    }
}
