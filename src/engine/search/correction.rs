//! Correction history: the average difference between search result and static evaluation in similar positions.

use super::history::{PieceTo, apply_bonus};
use crate::rules::{Color, Piece, Position};

const BITS: u32 = 12;
/// The number of correction tables. They are keyed by the pawns, White's other pieces, Black's other pieces,
/// and the last two moves.
const KINDS: usize = 4;

/// A position's index in each correction table, and its side to move.
#[derive(Clone, Copy)]
pub(super) struct CorrectionKeys([u16; KINDS], Color);

impl CorrectionKeys {
    /// Computes the indexes. `salt` differs for each rule set, so that they use different entries.
    #[inline]
    pub fn of(position: &Position, recent: [PieceTo; 2], salt: u64) -> Self {
        let slot = |a: u64, b: u64| {
            let mixed = (a ^ a >> 31).wrapping_mul(0x9e37_79b9_7f4a_7c15) ^ b ^ b >> 29 ^ salt;
            (mixed.wrapping_mul(0xbf58_476d_1ce4_e5b9) >> (64 - BITS)) as u16
        };
        let (pawns, knights) = (position.pieces(Piece::Pawn), position.pieces(Piece::Knight));
        let [white, black] = Color::ALL.map(|color| position.side(color));
        let slots = [
            slot((pawns & white).0, (pawns & black).0),
            slot((white & !pawns).0, (white & knights).0),
            slot((black & !pawns).0, (black & knights).0),
            slot(recent[0].index() as u64, recent[1].index() as u64),
        ];
        Self(slots, position.side_to_move())
    }
}

/// The correction tables. They are allocated at the first update, which never happens below level 20.
#[derive(Default)]
pub(super) struct CorrectionHistory(Vec<[[i16; 2]; KINDS]>);

impl CorrectionHistory {
    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// The correction to add to the static evaluation, in centipawns, scaled by `weight / 128`.
    #[inline]
    pub fn get(&self, CorrectionKeys(slots, color): CorrectionKeys, weight: i32) -> i32 {
        let count =
            |kind: usize| self.0.get(usize::from(slots[kind])).map_or(0, |row| row[kind][color as usize]);
        (0..KINDS).map(|kind| i32::from(count(kind))).sum::<i32>() * weight / (128 * 128)
    }

    /// Moves the correction up by a positive `bonus`, or down by a negative one.
    #[inline]
    pub fn update(&mut self, CorrectionKeys(slots, color): CorrectionKeys, bonus: i32) {
        self.0.resize(1 << BITS, [[0; 2]; KINDS]);
        let bonus = bonus.clamp(-4_096, 4_096);
        for (kind, slot) in slots.into_iter().enumerate() {
            apply_bonus(&mut self.0[usize::from(slot)][kind][color as usize], bonus);
        }
    }
}
