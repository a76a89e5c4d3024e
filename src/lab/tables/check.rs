//! Verifies a tablebase: each entry must follow from the entries after the position's legal moves.
//!
//! By induction from the mates, only the true distances can pass everywhere. The moves come from `rules`, so
//! the check shares no move generation with the solver.

use super::solved::{SolvedTables, entry_of};
use crate::engine::tablebase::{Ending, IndexLayout, PieceList, TablebaseEntry};
use crate::rules::{Position, Rules};

/// The FEN of the first position among `indices` whose entry is wrong. `solved` must hold this ending as well
/// as its successors.
pub fn first_fault(
    rules: Rules,
    ending: Ending,
    solved: &SolvedTables,
    mut indices: impl Iterator<Item = usize>,
) -> Option<String> {
    let (layout, entries) = (IndexLayout::of(ending), solved.table(ending));
    let look_up = |setup: PieceList| {
        setup.locate().map_or(TablebaseEntry::DRAW, |(table, index)| solved.table(table)[index])
    };
    indices.find_map(|index| {
        let setup = layout.setup(index);
        let position = Position::from_pieces(&setup.pieces, setup.mover, rules)?;
        let is_right = TablebaseEntry::by_moves(&position, |next| entry_of(next, &look_up))
            == Some(entries[index])
            && (entries[index] == TablebaseEntry::DRAW || !position.is_dead());
        (!is_right).then(|| position.fen())
    })
}
