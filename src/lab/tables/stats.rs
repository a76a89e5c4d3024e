//! Summary statistics of one ending's tablebase.

use super::legality;
use crate::engine::tablebase::{Ending, IndexLayout, TablebaseEntry};
use crate::rules::{Color, Position, Rules};

/// Counts of an ending's legal positions, each with a fifty-move counter of 0 and no castling or en passant
/// rights.
#[derive(Debug, Default)]
pub struct EndingStats {
    /// The number of positions, indexed by the side to move.
    pub positions: [u64; 2],
    /// The number of wins under the fifty-move rule, indexed by the side to move and then by the winner.
    pub wins: [[u64; 2]; 2],
    /// The number of positions that are drawn only because of the fifty-move rule.
    pub spoiled: u64,
    /// The longest mate by White, and by Black.
    pub longest: [Option<LongestMate>; 2],
}

/// The longest mate with the winner to move, if there were no fifty-move rule.
#[derive(Debug)]
pub struct LongestMate {
    pub moves: u8,
    pub fen: String,
}

impl EndingStats {
    pub fn of(rules: Rules, ending: Ending, entries: &[TablebaseEntry]) -> Self {
        let (layout, mut stats) = (IndexLayout::of(ending), Self::default());
        for (index, entry) in entries.iter().enumerate() {
            let setup = layout.setup(index);
            if !legality::is_position(&setup) {
                continue;
            }
            // Weight each index by the positions that it stands for. With the king on the diagonal, the
            // reflection in that diagonal has its own index, so the weight is halved.
            let king = setup.pieces[0].square;
            let is_diagonal = king.file() as usize == king.rank() as usize;
            let images = if layout.has_pawns() { 2 } else { 8 >> u8::from(is_diagonal) };
            let mover = setup.mover as usize;
            stats.positions[mover] += images;
            let Some(mate) = entry.mate() else { continue };
            let winner: Color = if entry.is_win() { setup.mover } else { !setup.mover };
            if entry.zeroing() == TablebaseEntry::CURSED {
                stats.spoiled += images;
            } else {
                stats.wins[mover][winner as usize] += images;
            }
            let (moves, longest) = (mate.div_ceil(2), &mut stats.longest[mover]);
            if entry.is_win() && longest.as_ref().is_none_or(|longest| moves > longest.moves) {
                let position = Position::from_pieces(&setup.pieces, setup.mover, rules);
                *longest = position.map(|position| LongestMate { moves, fen: position.fen() });
            }
        }
        stats
    }

    /// The percentage of the positions with `mover` to move that `winner` wins.
    pub fn share(&self, mover: Color, winner: Color) -> f64 {
        100.0 * self.wins[mover as usize][winner as usize] as f64 / self.positions[mover as usize] as f64
    }
}
