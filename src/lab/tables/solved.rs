//! Solved tables held in memory, for the endings that the one being generated can turn into.

use crate::engine::tablebase::{Ending, IndexLayout, PieceList, TablebaseEntry};
use crate::rules::{Piece, Position, Square};

pub const PROMOTIONS: [Piece; 4] = [Piece::Queen, Piece::Rook, Piece::Bishop, Piece::Knight];

#[derive(Default)]
pub struct SolvedTables(Vec<(Ending, Vec<TablebaseEntry>)>);

impl SolvedTables {
    pub fn add(&mut self, ending: Ending, entries: Vec<TablebaseEntry>) {
        self.0.push((ending, entries));
    }

    /// The entries of one ending.
    ///
    /// # Panics
    /// If its table has not been added.
    #[inline]
    pub fn table(&self, ending: Ending) -> &[TablebaseEntry] {
        &self.0.iter().find(|table| table.0 == ending).expect("every successor is in stock").1
    }
}

/// A position's entry. `look_up` ignores en passant, so a position with that right is resolved through its
/// moves.
pub fn entry_of(
    position: &Position,
    look_up: &impl Fn(PieceList) -> TablebaseEntry,
) -> Option<TablebaseEntry> {
    if position.en_passant().is_some() && position.pieces(Piece::Pawn).len() > 1 {
        TablebaseEntry::by_moves(position, |next| entry_of(next, look_up))
    } else {
        PieceList::of(position).map(look_up)
    }
}

/// The endings that this one turns into by one capture, one promotion, or both at once.
pub fn successors(ending: Ending) -> Vec<Ending> {
    let whole = IndexLayout::of(ending).setup(0);
    let without = |slot| {
        let mut rest = whole.clone();
        rest.pieces.remove(slot);
        rest
    };
    let mut setups: Vec<PieceList> = (2..whole.pieces.len()).map(without).chain([whole.clone()]).collect();
    for setup in setups.clone() {
        for slot in (0..setup.pieces.len()).filter(|&slot| setup.pieces[slot].piece == Piece::Pawn) {
            setups.extend(PROMOTIONS.map(|piece| {
                let mut promoted = setup.clone();
                promoted.pieces[slot].piece = piece;
                promoted
            }));
        }
    }
    // Only the material matters here, but indexing needs pawns on a legal rank.
    let material = |mut setup: PieceList| {
        setup.pieces.iter_mut().for_each(|placed| placed.square = Square::A2);
        Some(setup.locate()?.0)
    };
    let reached: Vec<Ending> = setups.into_iter().filter_map(material).collect();
    Ending::all().into_iter().filter(|other| *other != ending && reached.contains(other)).collect()
}
