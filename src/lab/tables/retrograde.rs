//! Retrograde analysis over the positions that reversible moves connect.
//!
//! Under every rule set, a reversible move is legal exactly if the positions before and after it are legal. So
//! un-making one needs no rules. The rules matter only for which positions are mates, and for captures and pawn
//! moves.

use super::legality;
use crate::engine::tablebase::{IndexLayout, Symmetry};
use crate::rules::{Piece, Square, attacks};

const WON: u8 = 255;
const NO_POSITION: u8 = 254;
const SAFE: u8 = 253;
/// The longest distance, in plies, that fits in a table's byte.
const LONGEST: u8 = 253;

/// The state of one position during retrograde analysis.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct RetrogradeCell {
    /// The number of moves not yet known to lose, or one of the markers `WON`, `NO_POSITION` and `SAFE`. 0
    /// means lost.
    open_moves: u8,
    /// The plies of the shortest win found, or else of the longest loss.
    distance: u8,
}

impl RetrogradeCell {
    pub const NO_POSITION: Self = Self { open_moves: NO_POSITION, distance: 0 };
    /// A position in which the side to move has at least a draw.
    pub const SAFE: Self = Self { open_moves: SAFE, distance: 0 };

    pub fn won(distance: u8) -> Self {
        Self { open_moves: WON, distance }
    }

    /// A position that is lost in at least `distance` plies, unless one of its `moves` reversible moves saves
    /// it.
    pub fn in_danger(moves: u8, distance: u8) -> Self {
        Self { open_moves: moves, distance }
    }

    /// The distance in plies, if the position is known to be won or lost.
    pub fn decided(self) -> Option<u8> {
        matches!(self.open_moves, WON | 0).then_some(self.distance)
    }
}

/// Propagates wins and losses backward, up to `limit` plies, through `cells`, which are the positions from
/// index `base` on.
pub fn propagate(layout: &IndexLayout, base: usize, cells: &mut [RetrogradeCell], limit: u8) {
    let arrivals = Square::ALL.map(king_arrivals);
    let mut due = vec![Vec::new(); 256];
    for (place, cell) in cells.iter().enumerate() {
        if let Some(distance) = cell.decided() {
            due[usize::from(distance)].push(place as u32);
        }
    }
    for distance in 0..limit {
        let mut places = std::mem::take(&mut due[usize::from(distance)]);
        assert!(distance < LONGEST || places.is_empty(), "a mate is too long for the format");
        // Sorting improves cache locality, since neighbouring positions have neighbouring predecessors.
        places.sort_unstable();
        for place in places {
            let cell = cells[place as usize];
            if cell.distance != distance {
                continue;
            }
            predecessors(layout, &arrivals, base + place as usize, |index| {
                let earlier = &mut cells[index - base];
                if cell.open_moves == WON && earlier.open_moves < SAFE {
                    *earlier =
                        RetrogradeCell::in_danger(earlier.open_moves - 1, earlier.distance.max(distance + 1));
                    if earlier.open_moves == 0 {
                        due[usize::from(earlier.distance)].push((index - base) as u32);
                    }
                } else if cell.open_moves == 0
                    && earlier.open_moves != NO_POSITION
                    && (earlier.open_moves != WON || earlier.distance > distance + 1)
                {
                    *earlier = RetrogradeCell::won(distance + 1);
                    due[usize::from(distance) + 1].push((index - base) as u32);
                }
            });
        }
    }
}

/// The king moves from the canonical triangle that end on `square` once the board is mirrored back into the
/// triangle: each origin, with that mirroring.
fn king_arrivals(square: Square) -> Vec<(Square, Symmetry)> {
    let homes = Square::ALL.into_iter().filter(|&from| Symmetry::of_king(from).apply(from) == from);
    let steps = homes.flat_map(|from| attacks::king(from).into_iter().map(move |to| (from, to)));
    let arriving = steps.filter(|&(_, to)| Symmetry::of_king(to).apply(to) == square);
    arriving.map(|(from, to)| (from, Symmetry::of_king(to))).collect()
}

/// Calls `visit` with the index before each reversible move that leads to `index`. Some of those indices are
/// not legal positions.
#[inline]
fn predecessors(
    layout: &IndexLayout,
    arrivals: &[Vec<(Square, Symmetry)>; Square::NUM],
    index: usize,
    mut visit: impl FnMut(usize),
) {
    let setup = layout.setup(index);
    let occupied = legality::occupied(&setup);
    for (slot, placed) in setup.pieces.iter().enumerate() {
        if placed.color == setup.mover || placed.piece == Piece::Pawn {
            continue;
        }
        if slot == layout.anchor {
            for &(from, symmetry) in &arrivals[placed.square as usize] {
                let mut earlier = setup.clone();
                earlier.pieces.iter_mut().for_each(|placed| placed.square = symmetry.undo(placed.square));
                earlier.pieces[slot].square = from;
                earlier.mover = placed.color;
                visit(layout.index(&earlier));
            }
        } else {
            let shift = layout.shifts[slot];
            let rest = (index ^ 1 << layout.mover_shift) & !(63 << shift);
            for from in legality::reach(placed, occupied) & !occupied {
                visit(rest | (from as usize) << shift);
            }
        }
    }
}
