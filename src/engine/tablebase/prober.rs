//! Probes the tablebases for one thread of one search, without exceeding that search's time limit.

use std::collections::HashMap;
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use super::ending::{Ending, MAX_PIECES};
use super::entry::{FIFTY_MOVES, TablebaseEntry};
use super::file::{BLOCK, DistanceKind, entry_of};
use super::index::PieceList;
use super::loader::{OpenTable, Tablebases};
use super::probe_result::ProbeResult;
use crate::engine::Control;
use crate::rules::{Piece, Position, Rules, attacks};

/// The maximum number of decompressed blocks that a prober caches, which is 4 MiB.
const MAX_CACHED_BLOCKS: usize = 1024;
/// The fraction of a move's soft time limit that may be spent waiting for a file to be verified.
const MAX_WAIT_FRACTION: f64 = 0.25;
/// The tables ignore castling and en passant, so a position with such a right is searched up to this many plies
/// until the right is gone.
const LOOKAHEAD: u8 = 2;

/// Probes the tablebases during one search. It owns the cache of blocks, so nothing stays in memory between
/// searches.
pub struct Prober<'a> {
    tables: &'a Tablebases,
    control: &'a Control,
    open_tables: Vec<(Rules, Ending, Option<Arc<OpenTable>>)>,
    /// Cached blocks, keyed by their table's index in `open_tables` and their block number.
    blocks: HashMap<(usize, usize), Box<[u8]>>,
}

impl<'a> Prober<'a> {
    /// Allocates nothing.
    pub fn new(tables: &'a Tablebases, control: &'a Control) -> Self {
        Self { tables, control, open_tables: Vec::new(), blocks: HashMap::new() }
    }

    /// The exact value of a position that is `ply` plies from the search's root, if a table has it.
    #[inline]
    pub fn probe(&mut self, position: &Position, ply: usize) -> Option<i32> {
        // Clearing the lowest bits is faster than counting them on processors without `popcnt`.
        let beyond = (0..MAX_PIECES).fold(position.occupied().0, |pieces, _| pieces & pieces.wrapping_sub(1));
        if beyond == 0 { self.known(position).map(|known| known.value(ply)) } else { None }
    }

    /// The result with best play, given the position's clock but not its history.
    pub fn known(&mut self, position: &Position) -> Option<ProbeResult> {
        let clock = position.halfmove_clock();
        let entry = self.entry(position, LOOKAHEAD, Some(FIFTY_MOVES.saturating_sub(clock)))?;
        Some(ProbeResult::new(entry, clock))
    }

    /// Whether time is running out, so that optional probes should be skipped.
    pub(super) fn is_late(&self) -> bool {
        self.control.must_stop() || self.control.is_past_soft(2.0 * MAX_WAIT_FRACTION)
    }

    /// Looks up a position's entry. If it mates within `plies_left`, the fifty-move rule cannot matter, and the
    /// DTZ is not read.
    fn entry(
        &mut self,
        position: &Position,
        lookahead: u8,
        plies_left: Option<u8>,
    ) -> Option<TablebaseEntry> {
        let setup = PieceList::of(position)?;
        if has_rights(position) {
            let lookahead = lookahead.checked_sub(1)?;
            return TablebaseEntry::by_moves(position, |next| self.entry(next, lookahead, None));
        }
        let Some((ending, index)) = setup.locate().filter(|_| !position.is_dead()) else {
            return Some(TablebaseEntry::DRAW);
        };
        let rules = position.rules();
        let open_table =
            self.open_tables.iter().position(|it| (it.0, it.1) == (rules, ending)).unwrap_or_else(|| {
                self.open_tables.push((rules, ending, self.tables.open_table(rules, ending)));
                self.open_tables.len() - 1
            });
        let code = self.byte(open_table, DistanceKind::Mate, index)?;
        let rough = entry_of(code, 0);
        if rough.mate().is_none_or(|mate| Some(mate) <= plies_left) {
            return Some(rough);
        }
        Some(entry_of(code, self.byte(open_table, DistanceKind::Zeroing, index)?))
    }

    fn byte(&mut self, place: usize, kind: DistanceKind, index: usize) -> Option<u8> {
        let (open_table, key) = (self.open_tables[place].2.as_ref()?, (place, kind.block(index)));
        if let Some(block) = self.blocks.get(&key) {
            return Some(block[index % BLOCK]);
        }
        while open_table.is_pending()
            && !self.control.must_stop()
            && !self.control.is_past_soft(MAX_WAIT_FRACTION)
        {
            thread::sleep(Duration::from_micros(200));
        }
        if open_table.is_on_disk() && self.control.must_stop() {
            return None;
        }
        let block = self.tables.block(open_table, key.1)?;
        if self.blocks.len() >= MAX_CACHED_BLOCKS {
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
