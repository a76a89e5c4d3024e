//! The forward pass: each entry must follow from those after the position's legal moves.
//!
//! Only the true distances can pass everywhere, by induction from the mates. Positions and moves come
//! from `rules` here, and nothing from the solver's own move generation.

use super::stock::{Stock, entry_of};
use crate::engine::tablebase::{Ending, Entry, Layout, Setup};
use crate::rules::{Position, Rules};

/// The FEN of the first position among `indices` whose entry is wrong. The stock must hold the ending too.
pub fn first_fault(
    rules: Rules,
    ending: Ending,
    stock: &Stock,
    mut indices: impl Iterator<Item = usize>,
) -> Option<String> {
    let (layout, entries) = (Layout::of(ending), stock.table(ending));
    let look_up =
        |setup: Setup| setup.locate().map_or(Entry::DRAW, |(table, index)| stock.table(table)[index]);
    indices.find_map(|index| {
        let setup = layout.setup(index);
        let position = Position::of_men(&setup.men, setup.mover, rules)?;
        let is_right = Entry::by_moves(&position, |next| entry_of(next, &look_up)) == Some(entries[index])
            && (entries[index] == Entry::DRAW || !position.is_dead());
        (!is_right).then(|| position.fen())
    })
}
