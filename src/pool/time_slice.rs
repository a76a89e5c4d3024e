//! Gives hints and live analysis short time slices on a thread that level-20 moves are using. Otherwise they
//! would get no thread for as long as games go on.
//!
//! A slice is taken out of the move's thinking time, so the move is not played any later.

use std::time::{Duration, Instant};

/// The length of a time slice. Also the length of an analysis's turn when one other analysis is waiting.
pub const SLICE: Duration = Duration::from_millis(600);

/// A move gives up its thread for a slice only if its deadline is further off than this. The job that holds
/// the slice is then ranked as if it were due this long after the slice began.
pub const MIN_SLACK: Duration = Duration::from_secs(5);

/// Each slice is followed by a pause this many times as long, so slices use at most a quarter of a thread.
const PAUSE_FACTOR: u32 = 3;

/// Grants time slices to one kind of job, one slice at a time.
#[derive(Debug)]
pub struct TimeSlicer<K> {
    slice: Option<TimeSlice<K>>,
    paused_until: Option<Instant>,
}

#[derive(Clone, Copy, Debug)]
struct TimeSlice<K> {
    holder: K,
    since: Instant,
}

impl<K: Copy + Eq> TimeSlicer<K> {
    pub fn new() -> Self {
        Self { slice: None, paused_until: None }
    }

    pub fn can_grant(&self, now: Instant) -> bool {
        self.slice.is_none() && self.paused_until.is_none_or(|until| until <= now)
    }

    pub fn grant_slice(&mut self, holder: K, now: Instant) {
        self.slice = Some(TimeSlice { holder, since: now });
    }

    /// If job `key` holds the slice, the deadline by which it is ranked among the level-20 moves.
    pub fn virtual_deadline(&self, key: K) -> Option<Instant> {
        self.slice.filter(|slice| slice.holder == key).map(|slice| slice.since + MIN_SLACK)
    }

    /// The job that holds the slice, if the slice has run out.
    pub fn expired(&self, now: Instant) -> Option<K> {
        self.slice.filter(|slice| slice.since + SLICE <= now).map(|slice| slice.holder)
    }

    /// If job `key` holds the slice, ends the slice and starts the pause.
    pub fn end_slice(&mut self, key: K, now: Instant) {
        if let Some(slice) = self.slice.take_if(|slice| slice.holder == key) {
            self.paused_until = Some(now + (now - slice.since).min(SLICE) * PAUSE_FACTOR);
        }
    }

    /// When the current slice or pause ends.
    pub fn next_change(&self) -> Option<Instant> {
        self.slice.map(|slice| slice.since + SLICE).or(self.paused_until)
    }
}
