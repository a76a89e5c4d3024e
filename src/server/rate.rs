//! Keyed rate limits: how often each of many clients may do something.
//!
//! Each key has a token bucket. Full buckets are forgotten, so the table holds only recently active keys.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

pub use crate::token_bucket::Rate;
use crate::token_bucket::TokenBucket;

#[derive(Debug)]
pub struct RateLimiter<Key> {
    buckets: HashMap<Key, TokenBucket>,
}

impl<Key> Default for RateLimiter<Key> {
    fn default() -> Self {
        Self { buckets: HashMap::new() }
    }
}

impl<Key: Eq + Hash> RateLimiter<Key> {
    /// Takes one use from the key's allowance, or returns how long the caller has to wait.
    pub fn take(&mut self, key: Key, rate: Rate, now: Duration) -> Result<(), Duration> {
        let bucket = self.bucket(key, now);
        wait_until(bucket.ready_at(rate, 1), now)?;
        bucket.spend(rate, 1, 0, now);
        Ok(())
    }

    /// Refunds one use.
    pub fn give_back(&mut self, key: &Key, rate: Rate) {
        if let Some(bucket) = self.buckets.get_mut(key) {
            bucket.refund(rate);
        }
    }

    /// Returns how long the caller has to wait if the key has overdrawn its allowance with [`Self::charge`].
    pub fn check(&self, key: &Key, rate: Rate, now: Duration) -> Result<(), Duration> {
        self.buckets.get(key).map_or(Ok(()), |bucket| wait_until(bucket.ready_at(rate, 0), now))
    }

    /// Counts uses that have already happened. They can overdraw the allowance by up to one more burst.
    pub fn charge(&mut self, key: Key, rate: Rate, uses: u32, now: Duration) {
        self.bucket(key, now).spend(rate, uses, rate.burst, now);
    }

    fn bucket(&mut self, key: Key, now: Duration) -> &mut TokenBucket {
        if self.buckets.len() == self.buckets.capacity() {
            self.buckets.retain(|_, bucket| !bucket.is_full(now));
            self.buckets.reserve(self.buckets.len());
        }
        self.buckets.entry(key).or_default()
    }
}

fn wait_until(ready: Duration, now: Duration) -> Result<(), Duration> {
    if ready <= now { Ok(()) } else { Err(ready - now) }
}

/// A rate limiter behind a mutex, which reads the monotonic clock itself.
#[derive(Debug)]
pub struct SharedRateLimiter<Key> {
    limiter: Mutex<RateLimiter<Key>>,
    began: Instant,
}

impl<Key> Default for SharedRateLimiter<Key> {
    fn default() -> Self {
        Self { limiter: Mutex::default(), began: Instant::now() }
    }
}

impl<Key: Eq + Hash> SharedRateLimiter<Key> {
    pub fn take(&self, key: Key, rate: Rate) -> Result<(), Duration> {
        self.lock().take(key, rate, self.began.elapsed())
    }

    pub fn give_back(&self, key: &Key, rate: Rate) {
        self.lock().give_back(key, rate);
    }

    pub fn check(&self, key: &Key, rate: Rate) -> Result<(), Duration> {
        self.lock().check(key, rate, self.began.elapsed())
    }

    pub fn charge(&self, key: Key, rate: Rate, uses: u32) {
        self.lock().charge(key, rate, uses, self.began.elapsed());
    }

    fn lock(&self) -> MutexGuard<'_, RateLimiter<Key>> {
        self.limiter.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[cfg(test)]
mod tests {
    use super::{Duration, Rate, RateLimiter};

    const SECOND: Duration = Duration::from_secs(1);
    const RATE: Rate = Rate { interval: SECOND, burst: 3 };

    #[test]
    fn a_burst_is_allowed_and_then_one_use_an_interval() {
        let mut limiter = RateLimiter::default();
        let mut take = |key, seconds| limiter.take(key, RATE, SECOND * seconds);
        assert_eq!(
            [take('a', 0), take('a', 0), take('a', 0), take('a', 0)],
            [Ok(()), Ok(()), Ok(()), Err(SECOND)]
        );
        assert_eq!(take('b', 0), Ok(()));
        assert_eq!([take('a', 1), take('a', 1)], [Ok(()), Err(SECOND)]);
    }

    #[test]
    fn a_charge_can_overdraw_the_allowance_by_one_burst() {
        let mut limiter = RateLimiter::default();
        limiter.charge('a', RATE, 3, Duration::ZERO);
        assert_eq!(limiter.check(&'a', RATE, Duration::ZERO), Ok(()));
        limiter.charge('a', RATE, 1000, Duration::ZERO);
        assert_eq!(limiter.check(&'a', RATE, SECOND), Err(2 * SECOND));
        assert_eq!(limiter.check(&'a', RATE, 3 * SECOND), Ok(()));
    }

    #[test]
    fn parties_that_have_gone_quiet_are_forgotten() {
        let mut limiter = RateLimiter::default();
        for key in 0..10_000 {
            limiter.take(key, RATE, SECOND * key).unwrap();
        }
        assert!(limiter.buckets.len() < 16);
    }
}
