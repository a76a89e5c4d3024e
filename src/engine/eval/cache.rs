//! A cache of static evaluations, since iterations and threads evaluate many of the same positions.
//!
//! An entry is one atomic word: the upper 48 bits of the key, and the value. The lower bits of the key choose
//! the slot, so the cache changes the search's speed but not its results.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::kernel::prefetch;

/// Half a MiB for each search thread. A cache of twice the size is no faster.
const ENTRIES_PER_THREAD: usize = 1 << 16;
/// The cache is allocated while the clock runs, so it is capped at 2 MiB, which takes about a millisecond.
const MAX_ENTRIES: usize = 1 << 18;
const VALUE_BITS: u32 = 16;

/// Cached results of one evaluation function. It stores nothing until `make_room` is called.
#[derive(Default)]
pub struct EvalCache(Box<[AtomicU64]>);

impl EvalCache {
    /// Enlarges the cache if it is too small for this many threads, which discards its entries.
    pub fn make_room(&mut self, threads: usize) {
        let entries = (ENTRIES_PER_THREAD * threads.next_power_of_two()).min(MAX_ENTRIES);
        if self.0.len() < entries {
            self.0 = (0..entries).map(|_| AtomicU64::new(0)).collect();
        }
    }

    #[inline]
    fn slot(&self, key: u64) -> Option<&AtomicU64> {
        self.0.get(key as usize & self.0.len().wrapping_sub(1))
    }

    #[inline]
    pub fn prefetch(&self, key: u64) {
        self.slot(key).into_iter().for_each(prefetch);
    }

    #[inline]
    pub fn get(&self, key: u64) -> Option<i32> {
        let word = self.slot(key)?.load(Relaxed);
        (word >> VALUE_BITS == key >> VALUE_BITS).then_some(i32::from(word as i16))
    }

    /// The value cached for `key`. On a miss, calls `evaluate` and caches the result.
    #[inline]
    pub fn get_or(&self, key: u64, evaluate: impl FnOnce() -> i32) -> i32 {
        if let Some(value) = self.get(key) {
            return value;
        }
        let value = evaluate();
        if let (Some(slot), Ok(short)) = (self.slot(key), i16::try_from(value)) {
            slot.store(key >> VALUE_BITS << VALUE_BITS | u64::from(short as u16), Relaxed);
        }
        value
    }
}

#[cfg(test)]
mod tests {
    use super::EvalCache;

    const KEY: u64 = 0x1234_5678_9abc_def0;

    #[test]
    fn a_value_comes_back_for_its_own_key_alone() {
        let mut cache = EvalCache::default();
        assert_eq!([-7, 1].map(|value| cache.get_or(KEY, || value)), [-7, 1]);
        cache.make_room(1);
        assert_eq!([-7, 1].map(|value| cache.get_or(KEY, || value)), [-7, -7]);
        for bit in 0..64 {
            cache.get_or(KEY, || -7);
            assert_eq!(cache.get_or(KEY ^ 1 << bit, || bit), bit);
        }
    }

    #[test]
    fn many_threads_get_no_more_than_a_move_can_wait_for() {
        let mut cache = EvalCache::default();
        cache.make_room(256);
        assert_eq!(size_of_val(&*cache.0), 2 << 20);
    }

    #[test]
    fn a_value_that_does_not_fit_is_not_kept() {
        let mut cache = EvalCache::default();
        cache.make_room(3);
        assert_eq!([40_000, 1].map(|value| cache.get_or(KEY, || value)), [40_000, 1]);
    }
}
