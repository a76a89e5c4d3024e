//! Compares the material of two lines from the same position, to find what one side wins in only one of them.

use super::material::{HORIZON, MaterialChange, MaterialCount};
use crate::rules::{Color, Piece};

/// A pawn that falls later than this many plies seldom explains a move.
const PAWN_HORIZON: usize = 3;

/// The material that one side wins in a line.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct MaterialGain {
    /// The most valuable capture or promotion that is not part of an even exchange.
    pub main: MaterialChange,
    /// The size of the gain, in pawns.
    pub net: i32,
    /// The most valuable piece that the winning side gives up in return.
    pub price: Option<Piece>,
    /// The line that this one is compared with takes the same piece.
    pub is_traded_otherwise: bool,
}

impl MaterialGain {
    /// Whether the gain is only a pawn that falls late in the line, which is a weak explanation of a move.
    pub fn is_late_pawn(&self) -> bool {
        self.main.is_late_pawn()
    }

    /// The price, unless it is only a pawn.
    pub fn piece_price(&self) -> Option<Piece> {
        self.price.filter(|&price| price != Piece::Pawn)
    }
}

impl MaterialCount {
    pub fn gain(&self, side: Color) -> Option<MaterialGain> {
        self.gain_over(&Self::default(), side).filter(|gain| !gain.is_late_pawn())
    }

    /// What `side` wins in this line and does not win in `other`.
    pub fn gain_over(&self, other: &Self, side: Color) -> Option<MaterialGain> {
        // A gain does not count if it is given back straight after the horizon.
        let own = balance(&self.changes, side) + balance(&self.run_on, side).min(0);
        let net = own - balance(&other.changes, side).max(0);
        let (won, given) = self.uneven_changes(side);
        let won = other.without_own_gains(won, side);

        let recapture = |it: &MaterialChange| given.iter().find(|reply| it.is_traded_for(reply));
        let main = *won
            .iter()
            .filter(|it| it.index < HORIZON.min(self.plies))
            .rev()
            .max_by_key(|it| (!it.is_late_pawn(), it.value - recapture(it).map_or(0, |it| it.value)))?;
        let is_untied_piece = |price: &&MaterialChange| {
            price.value > 1 && price.promotion.is_none() && !won.iter().any(|it| it.is_traded_for(price))
        };
        let price =
            recapture(&main).or_else(|| given.iter().filter(is_untied_piece).max_by_key(|it| it.value));
        let size = net.min(won.iter().map(|it| it.value).sum());
        // The main capture must outweigh its own price, or the gain is really made of something else.
        (size > 0 && price.is_none_or(|price| price.value < main.value)).then_some(MaterialGain {
            main,
            net: size,
            price: price.map(|it| it.piece.piece),
            is_traded_otherwise: main.is_in(&other.changes),
        })
    }

    /// Those of another line's gains that this line does not match.
    fn without_own_gains(&self, mut gains: Vec<MaterialChange>, side: Color) -> Vec<MaterialChange> {
        // A pawn is too little to pay for, and a late one may fall in this line too, just beyond its end.
        gains.retain(|it| {
            it.value > 1 || !(it.is_in(&self.changes) || it.is_late_pawn() && it.is_in(&self.later))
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

    pub(super) fn winner(&self) -> Color {
        if self.promotion.is_some() { self.piece.color } else { !self.piece.color }
    }
}

/// The pawns' worth of material that `side` wins. It is negative if `side` loses material.
fn balance(changes: &[MaterialChange], side: Color) -> i32 {
    changes.iter().map(|it| if it.winner() == side { it.value } else { -it.value }).sum()
}

/// Removes pairs of changes in which both sides gain equal value. Pairs on the same square are matched first,
/// then the closest in time. A capture that is part of an uneven trade is matched only with one of the
/// same kind of piece.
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
