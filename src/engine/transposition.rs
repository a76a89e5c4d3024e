//! The transposition table.
//!
//! An entry is one atomic word, so threads share the table without locks and never see a torn entry. Only 20
//! bits of the key are stored. A rare false match is harmless, because the stored move is checked for legality.

use std::sync::atomic::{AtomicBool, AtomicU8, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};
use std::thread;

use super::eval::kernel::{prefer_huge_pages, prefetch};
use super::score::MATE_BOUND;
use crate::rules::{Move, Piece, Square};

/// Larger table sizes are clamped to this many MiB.
const MAX_MEGABYTES: usize = 65_536;
const GENERATIONS: u8 = 8;
/// A table of this size is allocated in about a millisecond, so it can be done while the clock runs.
const SMALL_BYTES: usize = 2 << 20;
/// A table larger than this is freed on a background thread, because that is slow.
const LARGE_BYTES: usize = 32 << 20;

/// A transposition table. One table can serve any number of engines, games and rule sets.
///
/// Its memory is allocated by the first search at level 20.
pub struct Table {
    bytes: usize,
    buckets: OnceLock<Box<[Bucket]>>,
    generation: AtomicU8,
    /// The nodes searched since `generation` last advanced.
    generation_nodes: AtomicU64,
    /// A small table for searches that start before `buckets` is allocated and must not wait for it.
    temporary: Option<Box<Table>>,
    allocation_started: AtomicBool,
}

#[derive(Default)]
#[repr(align(32))]
struct Bucket([AtomicU64; 4]);

/// How a stored value relates to the true one.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Bound {
    Upper = 1,
    Lower = 2,
    Exact = 3,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct TranspositionEntry {
    pub mv: Option<Move>,
    pub value: i32,
    pub depth: i32,
    pub bound: Bound,
    /// Whether the position has been on a principal variation.
    pub was_pv: bool,
}

/// One search's handle on the transposition table.
#[derive(Clone, Copy)]
pub(super) struct TableHandle<'a> {
    buckets: &'a [Bucket],
    table: &'a Table,
}

impl Table {
    /// A table of this many MiB. If the system refuses that much memory, a smaller table is used.
    pub fn new(megabytes: usize) -> Self {
        Self::with_bytes(megabytes.clamp(1, MAX_MEGABYTES).saturating_mul(1 << 20))
    }

    /// A table with two entries for each node, but no larger than `max_bytes`.
    pub(super) fn for_nodes(nodes: u64, max_bytes: usize) -> Self {
        Self::with_bytes(nodes.saturating_mul(16).clamp(1 << 12, max_bytes as u64) as usize)
    }

    fn with_bytes(bytes: usize) -> Self {
        let (generation, generation_nodes, allocation_started) =
            (AtomicU8::new(0), AtomicU64::new(0), AtomicBool::new(false));
        Self {
            bytes,
            buckets: OnceLock::new(),
            generation,
            generation_nodes,
            temporary: None,
            allocation_started,
        }
    }

    /// A table that searches neither allocate nor wait for. Until it is allocated explicitly, they use a small
    /// temporary table.
    pub(crate) fn deferred(megabytes: usize) -> Self {
        let mut table = Self::new(megabytes);
        table.temporary = (table.bytes > SMALL_BYTES).then(|| Box::new(Self::with_bytes(SMALL_BYTES)));
        table
    }

    /// Allocates the memory on a background thread, unless that has already been started.
    pub(crate) fn allocate_in_background(self: &Arc<Self>) {
        if !self.allocation_started.swap(true, Relaxed) {
            let table = Arc::clone(self);
            let spawned = thread::Builder::new().name("table".to_owned()).spawn(move || table.allocate());
            self.allocation_started.store(spawned.is_ok(), Relaxed);
        }
    }

    /// Allocates the memory now, so that no search has to while its clock runs.
    pub(crate) fn allocate(&self) {
        self.buckets();
    }

    /// Removes all entries.
    pub fn clear(&self) {
        for slot in self.buckets.get().into_iter().flatten().flat_map(|bucket| &bucket.0) {
            slot.store(0, Relaxed);
        }
        self.generation.store(0, Relaxed);
        self.generation_nodes.store(0, Relaxed);
        self.temporary.iter().for_each(|temporary| temporary.clear());
    }

    fn buckets(&self) -> &[Bucket] {
        self.buckets.get_or_init(|| {
            let (mut buckets, mut count) = (Vec::new(), (self.bytes / size_of::<Bucket>()).max(1));
            while count > 1 && buckets.try_reserve_exact(count).is_err() {
                count /= 2;
            }
            prefer_huge_pages(buckets.spare_capacity_mut());
            buckets.resize_with(count, Bucket::default);
            buckets.into_boxed_slice()
        })
    }

    pub(super) fn begin_search(&self) -> TableHandle<'_> {
        if let (None, Some(temporary)) = (self.buckets.get(), &self.temporary) {
            return temporary.begin_search();
        }
        TableHandle { buckets: self.buckets(), table: self }
    }
}

impl Drop for Table {
    fn drop(&mut self) {
        if let Some(buckets) = self.buckets.take().filter(|_| self.bytes > LARGE_BYTES) {
            // If the thread cannot be spawned, the closure is dropped and frees the memory on this thread.
            let _ = thread::Builder::new().name("table".to_owned()).spawn(move || drop(buckets));
        }
    }
}

impl std::fmt::Debug for Table {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Table").field("bytes", &self.bytes).finish_non_exhaustive()
    }
}

// The mask of an entry's key bits. From the low bits up, an entry holds: key 20, generation 3, PV flag 1, bound
// 2, depth 7, move 15, value 16.
const KEY_MASK: u64 = (1 << 20) - 1;

impl TableHandle<'_> {
    /// Counts a finished search's nodes toward the next generation. Entries age by nodes searched, not by
    /// searches started, so that games that share the table do not treat each other's newest entries as old.
    pub fn end_search(&self, nodes: u64) {
        if self.table.generation_nodes.fetch_add(nodes, Relaxed) + nodes >= 2 * self.buckets.len() as u64 {
            self.table.generation_nodes.store(0, Relaxed);
            self.table.generation.fetch_add(1, Relaxed);
        }
    }

    #[inline]
    fn bucket(&self, key: u64) -> &Bucket {
        &self.buckets[((u128::from(key) * self.buckets.len() as u128) >> 64) as usize]
    }

    #[inline]
    pub fn prefetch(&self, key: u64) {
        prefetch(self.bucket(key));
    }

    #[inline]
    pub fn probe(&self, key: u64, ply: usize) -> Option<TranspositionEntry> {
        let mut words = self.bucket(key).0.iter().map(|slot| slot.load(Relaxed));
        let mut entry = unpack(words.find(|word| (word ^ key) & KEY_MASK == 0)?)?;
        entry.value = shift_mate(entry.value, -(ply as i32));
        Some(entry)
    }

    #[inline]
    pub fn store(&self, key: u64, ply: usize, mut entry: TranspositionEntry) {
        let (slots, generation) = (&self.bucket(key).0, self.table.generation.load(Relaxed) % GENERATIONS);
        let (mut chosen, mut lowest_priority) = (&slots[0], i32::MAX);
        for slot in slots {
            let word = slot.load(Relaxed);
            let age = i32::from(generation.wrapping_sub((word >> 20) as u8) % GENERATIONS);
            let depth = (word >> 26 & 127) as i32;
            if (word ^ key) & KEY_MASK == 0 {
                if age == 0 && entry.bound != Bound::Exact && entry.depth + 3 < depth {
                    return;
                }
                entry.mv = entry.mv.or_else(|| unpack(word)?.mv);
                chosen = slot;
                break;
            }
            let priority = if word == 0 { i32::MIN } else { depth - 4 * age };
            if priority < lowest_priority {
                chosen = slot;
                lowest_priority = priority;
            }
        }
        entry.value = shift_mate(entry.value, ply as i32);
        chosen.store(key & KEY_MASK | u64::from(generation) << 20 | pack(entry), Relaxed);
    }
}

impl TranspositionEntry {
    /// Whether the entry's bound allows a cut-off in a search with the window `alpha..beta`.
    #[inline]
    pub fn allows_cutoff(&self, alpha: i32, beta: i32) -> bool {
        match self.bound {
            Bound::Exact => true,
            Bound::Lower => self.value >= beta,
            Bound::Upper => self.value <= alpha,
        }
    }
}

/// Converts a mate value between distance from the root, which the search uses, and distance from the entry's
/// position, which the table stores.
#[inline]
fn shift_mate(value: i32, plies: i32) -> i32 {
    if value.abs() >= MATE_BOUND { value + value.signum() * plies } else { value }
}

#[inline]
fn pack(entry: TranspositionEntry) -> u64 {
    let mv = entry.mv.map_or(0, |mv| {
        mv.from as u64 | (mv.to as u64) << 6 | mv.promotion.map_or(0, |piece| piece as u64) << 12
    });
    u64::from(entry.was_pv) << 23
        | (entry.bound as u64) << 24
        | (entry.depth.clamp(0, 127) as u64) << 26
        | mv << 33
        | u64::from(entry.value as u16) << 48
}

#[inline]
fn unpack(word: u64) -> Option<TranspositionEntry> {
    let bound =
        [None, Some(Bound::Upper), Some(Bound::Lower), Some(Bound::Exact)][(word >> 24 & 3) as usize]?;
    let bits = (word >> 33 & 0x7fff) as usize;
    let mv = (bits != 0).then(|| Move {
        from: Square::index(bits & 63),
        to: Square::index(bits >> 6 & 63),
        promotion: Piece::try_index(bits >> 12).filter(|&piece| piece != Piece::Pawn),
    });
    Some(TranspositionEntry {
        mv,
        value: i32::from((word >> 48) as i16),
        depth: (word >> 26 & 127) as i32,
        bound,
        was_pv: word >> 23 & 1 == 1,
    })
}

#[cfg(test)]
mod tests {
    use super::super::score::MATE;
    use super::*;

    const KEY: u64 = 0x1234_5678_9abc_def0;

    #[test]
    fn an_entry_comes_back_with_its_mate_counted_from_the_new_root() {
        let table = Table::new(1);
        let view = table.begin_search();
        let entry = TranspositionEntry {
            mv: "b2a1n".parse().ok(),
            value: -MATE + 9,
            depth: 7,
            bound: Bound::Lower,
            was_pv: true,
        };
        view.store(KEY, 5, entry);
        assert_eq!(view.probe(KEY, 1), Some(TranspositionEntry { value: -MATE + 5, ..entry }));
        assert_eq!(view.probe(KEY ^ 1, 1), None);
        table.clear();
        assert_eq!(view.probe(KEY, 1), None);
    }

    #[test]
    fn no_search_allocates_a_deferred_table_and_each_uses_it_once_it_is_there() {
        let table = Arc::new(Table::deferred(4));
        let bytes_searched = || size_of_val(table.begin_search().buckets);
        assert_eq!((bytes_searched(), table.buckets.get().is_some()), (SMALL_BYTES, false));
        table.allocate_in_background();
        table.buckets.wait();
        assert_eq!(bytes_searched(), 4 << 20);
    }

    #[test]
    fn a_search_keeps_the_entries_of_one_that_began_later_until_much_else_has_been_searched() {
        let table = Table::with_bytes(1);
        let entry =
            |depth| TranspositionEntry { mv: None, value: 0, depth, bound: Bound::Exact, was_pv: false };
        let (earlier, later) = (table.begin_search(), table.begin_search());
        later.store(1, 0, entry(5));
        (2..=9).for_each(|key| earlier.store(key, 0, entry(2)));
        assert!(later.probe(1, 0).is_some());
        later.end_search(1_000);
        (2..=9).for_each(|key| earlier.store(key, 0, entry(2)));
        assert!(earlier.probe(1, 0).is_none());
    }

    #[test]
    fn a_full_bucket_gives_up_its_shallowest_entry() {
        let table = Table::with_bytes(1);
        let view = table.begin_search();
        for (key, depth) in [(1, 9), (2, 3), (3, 8), (4, 7), (5, 1)] {
            view.store(
                key,
                0,
                TranspositionEntry { mv: None, value: 0, depth, bound: Bound::Exact, was_pv: false },
            );
        }
        let kept: Vec<u64> = (1..=5).filter(|&key| view.probe(key, 0).is_some()).collect();
        assert_eq!(kept, [1, 3, 4, 5]);
    }
}
