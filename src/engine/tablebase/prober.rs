//! Probes the tablebases for one thread of one search, without exceeding that search's time limit.

use std::collections::HashMap;
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use super::ending::{Ending, MOST_MEN};
use super::entry::{Entry, FIFTY_MOVES};
use super::file::{BLOCK, Plane, entry_of};
use super::index::Setup;
use super::known::Known;
use super::shelf::{Tables, Volume};
use crate::engine::Control;
use crate::rules::{Piece, Position, Rules, attacks};

/// The maximum number of decompressed blocks that a prober caches, which is 4 MiB.
const KEPT_BLOCKS: usize = 1024;
/// The fraction of a move's soft time limit that may be spent waiting for a file to be verified.
const PATIENCE: f64 = 0.25;
/// The tables ignore castling and en passant, so a position with such a right is searched up to this many plies
/// until the right is gone.
const LOOKAHEAD: u8 = 2;

/// Probes the tablebases during one search. It owns the cache of blocks, so nothing stays in memory between
/// searches.
pub struct Prober<'a> {
    tables: &'a Tables,
    control: &'a Control,
    volumes: Vec<(Rules, Ending, Option<Arc<Volume>>)>,
    /// Cached blocks, keyed by their table's index in `open_tables` and their block number.
    blocks: HashMap<(usize, usize), Box<[u8]>>,
}

impl<'a> Prober<'a> {
    /// Allocates nothing.
    pub fn new(tables: &'a Tables, control: &'a Control) -> Self {
        Self { tables, control, volumes: Vec::new(), blocks: HashMap::new() }
    }

    /// The exact value of a position that is `ply` plies from the search's root, if a table has it.
    #[inline]
    pub fn probe(&mut self, position: &Position, ply: usize) -> Option<i32> {
        // Clearing the lowest bits is faster than counting them on processors without `popcnt`.
        let beyond = (0..MOST_MEN).fold(position.occupied().0, |men, _| men & men.wrapping_sub(1));
        if beyond == 0 { self.known(position).map(|known| known.value(ply)) } else { None }
    }

    /// The result with best play, given the position's clock but not its history.
    pub fn known(&mut self, position: &Position) -> Option<Known> {
        let clock = position.halfmove_clock();
        let entry = self.entry(position, LOOKAHEAD, Some(FIFTY_MOVES.saturating_sub(clock)))?;
        Some(Known::new(entry, clock))
    }

    /// Whether time is running out, so that optional probes should be skipped.
    pub(super) fn is_late(&self) -> bool {
        self.control.must_stop() || self.control.is_past_soft(2.0 * PATIENCE)
    }

    /// Looks up a position's entry. If it mates within `plies_left`, the fifty-move rule cannot matter, and the
    /// DTZ is not read.
    fn entry(&mut self, position: &Position, lookahead: u8, plenty: Option<u8>) -> Option<Entry> {
        let setup = Setup::of(position)?;
        if has_rights(position) {
            let lookahead = lookahead.checked_sub(1)?;
            return Entry::by_moves(position, |next| self.entry(next, lookahead, None));
        }
        let Some((ending, index)) = setup.locate().filter(|_| !position.is_dead()) else {
            return Some(Entry::DRAW);
        };
        let rules = position.rules();
        let volume =
            self.volumes.iter().position(|it| (it.0, it.1) == (rules, ending)).unwrap_or_else(|| {
                self.volumes.push((rules, ending, self.tables.volume(rules, ending)));
                self.volumes.len() - 1
            });
        let code = self.byte(volume, Plane::Mate, index)?;
        let rough = entry_of(code, 0);
        if rough.mate().is_none_or(|mate| Some(mate) <= plenty) {
            return Some(rough);
        }
        Some(entry_of(code, self.byte(volume, Plane::Zeroing, index)?))
    }

    fn byte(&mut self, place: usize, plane: Plane, index: usize) -> Option<u8> {
        let (volume, key) = (self.volumes[place].2.as_ref()?, (place, plane.block(index)));
        if let Some(block) = self.blocks.get(&key) {
            return Some(block[index % BLOCK]);
        }
        while volume.is_pending() && !self.control.must_stop() && !self.control.is_past_soft(PATIENCE) {
            thread::sleep(Duration::from_micros(200));
        }
        if volume.is_on_disk() && self.control.must_stop() {
            return None;
        }
        let block = self.tables.block(volume, key.1)?;
        if self.blocks.len() >= KEPT_BLOCKS {
            self.blocks.clear();
        }
        Some(self.blocks.entry(key).or_insert(block)[index % BLOCK])
    }
}

fn has_rights(position: &Position) -> bool {
    let us = position.side_to_move();
    let pawns = position.side(us) & position.pieces(Piece::Pawn);
    position.en_passant().is_some_and(|square| !attacks::pawn(square, !us).is_disjoint(pawns))
        || position.has_castling_rights()
}
