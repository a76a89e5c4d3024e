//! Exponential backoff with jitter.

use std::time::Duration;

/// Waits that double up to a cap. Each is drawn from the upper half of its range, so that clients
/// which failed together do not return together.
#[derive(Clone, Debug)]
pub struct Backoff {
    first: Duration,
    cap: Duration,
    failures: u32,
    random: fastrand::Rng,
}

impl Backoff {
    pub fn new(first: Duration, cap: Duration, seed: u64) -> Self {
        Self { first, cap, failures: 0, random: fastrand::Rng::with_seed(seed) }
    }

    /// Counts a failure and gives the wait before the next attempt.
    pub fn next_wait(&mut self) -> Duration {
        self.next_wait_within(self.cap)
    }

    /// Like [`Backoff::next_wait`], but this one wait is also capped at `most`.
    pub(in crate::bot) fn next_wait_within(&mut self, most: Duration) -> Duration {
        let range = self.first.saturating_mul(1 << self.failures.min(20)).min(self.cap).min(most);
        self.failures = self.failures.saturating_add(1);
        range.mul_f64(0.5 + self.random.f64() / 2.0)
    }

    pub fn reset(&mut self) {
        self.failures = 0;
    }

    /// The number of failures since the last reset.
    pub fn failures(&self) -> u32 {
        self.failures
    }
}
