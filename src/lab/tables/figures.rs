//! What a table says of its ending as a whole.

use super::quiet;
use crate::engine::tablebase::{Ending, Entry, Layout};
use crate::rules::{Color, Position, Rules};

/// Counts of legal positions, each with a clock of 0 and no right to castle or take en passant.
#[derive(Debug, Default)]
pub struct Figures {
    /// By the side to move.
    pub positions: [u64; 2],
    /// By the side to move, and then by the side that wins under the fifty-move rule.
    pub wins: [[u64; 2]; 2],
    /// Those that only the fifty-move rule makes draws.
    pub spoiled: u64,
    /// By the side that gives the mate.
    pub longest: [Option<Longest>; 2],
}

/// The longest mate with the winner to move, if there were no fifty-move rule.
#[derive(Debug)]
pub struct Longest {
    pub moves: u8,
    pub fen: String,
}

impl Figures {
    pub fn of(rules: Rules, ending: Ending, entries: &[Entry]) -> Self {
        let (layout, mut figures) = (Layout::of(ending), Self::default());
        for (index, entry) in entries.iter().enumerate() {
            let setup = layout.setup(index);
            if !quiet::is_position(&setup) {
                continue;
            }
            // With the king on the diagonal, a position's mirror image in it has an index of its own.
            let king = setup.men[0].square;
            let is_diagonal = king.file() as usize == king.rank() as usize;
            let images = if layout.has_pawns() { 2 } else { 8 >> u8::from(is_diagonal) };
            let mover = setup.mover as usize;
            figures.positions[mover] += images;
            let Some(mate) = entry.mate() else { continue };
            let winner: Color = if entry.is_win() { setup.mover } else { !setup.mover };
            if entry.zeroing() == Entry::SPOILED {
                figures.spoiled += images;
            } else {
                figures.wins[mover][winner as usize] += images;
            }
            let (moves, longest) = (mate.div_ceil(2), &mut figures.longest[mover]);
            if entry.is_win() && longest.as_ref().is_none_or(|longest| moves > longest.moves) {
                let position = Position::of_men(&setup.men, setup.mover, rules);
                *longest = position.map(|position| Longest { moves, fen: position.fen() });
            }
        }
        figures
    }

    /// The percentage of the positions with `mover` to move that `winner` wins.
    pub fn share(&self, mover: Color, winner: Color) -> f64 {
        100.0 * self.wins[mover as usize][winner as usize] as f64 / self.positions[mover as usize] as f64
    }
}
