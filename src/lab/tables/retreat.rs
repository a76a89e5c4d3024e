//! Retrograde analysis of the positions that reversible moves connect.
//!
//! Such a move is legal exactly if there is a position before it and after it, under every rule set. So
//! taking one back needs no rules: the rules show only in which positions are mates, and in the exits.

use super::quiet;
use crate::engine::tablebase::{Layout, Symmetry};
use crate::rules::{Piece, Square, attacks};

const WON: u8 = 255;
const NO_POSITION: u8 = 254;
const SAFE: u8 = 253;
/// A table's byte holds no more.
const LONGEST: u8 = 253;

/// What is known of a position so far.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Cell {
    /// How many of its moves may yet save it, or one of the three marks above.
    hopes: u8,
    /// Its shortest win, or else its longest loss.
    distance: u8,
}

impl Cell {
    pub const NO_POSITION: Self = Self { hopes: NO_POSITION, distance: 0 };
    /// It has at least a draw.
    pub const SAFE: Self = Self { hopes: SAFE, distance: 0 };

    pub fn won(distance: u8) -> Self {
        Self { hopes: WON, distance }
    }

    /// It loses in `distance` plies, or more, unless one of its reversible moves saves it.
    pub fn in_danger(moves: u8, distance: u8) -> Self {
        Self { hopes: moves, distance }
    }

    /// The distance, if it is won or lost.
    pub fn decided(self) -> Option<u8> {
        matches!(self.hopes, WON | 0).then_some(self.distance)
    }
}

/// Decides all that can be decided within `limit` plies, among the positions from index `base` on.
pub fn spread(layout: &Layout, base: usize, cells: &mut [Cell], limit: u8) {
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
        // In this order neighbours share their predecessors' cache lines.
        places.sort_unstable();
        for place in places {
            let cell = cells[place as usize];
            if cell.distance != distance {
                continue;
            }
            predecessors(layout, &arrivals, base + place as usize, |index| {
                let earlier = &mut cells[index - base];
                if cell.hopes == WON && earlier.hopes < SAFE {
                    *earlier = Cell::in_danger(earlier.hopes - 1, earlier.distance.max(distance + 1));
                    if earlier.hopes == 0 {
                        due[usize::from(earlier.distance)].push((index - base) as u32);
                    }
                } else if cell.hopes == 0
                    && earlier.hopes != NO_POSITION
                    && (earlier.hopes != WON || earlier.distance > distance + 1)
                {
                    *earlier = Cell::won(distance + 1);
                    due[usize::from(distance) + 1].push((index - base) as u32);
                }
            });
        }
    }
}

/// Each step of an anchored king that mirroring brings to `square`: where it starts, and the mirroring.
fn king_arrivals(square: Square) -> Vec<(Square, Symmetry)> {
    let homes = Square::ALL.into_iter().filter(|&from| Symmetry::of_king(from).apply(from) == from);
    let steps = homes.flat_map(|from| attacks::king(from).into_iter().map(move |to| (from, to)));
    let arriving = steps.filter(|&(_, to)| Symmetry::of_king(to).apply(to) == square);
    arriving.map(|(from, to)| (from, Symmetry::of_king(to))).collect()
}

/// Visits an index once for each of its reversible moves that leads to `index`. Some are no positions.
#[inline]
fn predecessors(
    layout: &Layout,
    arrivals: &[Vec<(Square, Symmetry)>; Square::NUM],
    index: usize,
    mut visit: impl FnMut(usize),
) {
    let setup = layout.setup(index);
    let occupied = quiet::occupied(&setup);
    for (slot, man) in setup.men.iter().enumerate() {
        if man.color == setup.mover || man.piece == Piece::Pawn {
            continue;
        }
        if slot == layout.anchor {
            for &(from, symmetry) in &arrivals[man.square as usize] {
                let mut earlier = setup.clone();
                earlier.men.iter_mut().for_each(|man| man.square = symmetry.undo(man.square));
                (earlier.men[slot].square, earlier.mover) = (from, man.color);
                visit(layout.index(&earlier));
            }
        } else {
            let shift = layout.shifts[slot];
            let rest = (index ^ 1 << layout.mover_shift) & !(63 << shift);
            for from in quiet::reach(man, occupied) & !occupied {
                visit(rest | (from as usize) << shift);
            }
        }
    }
}
