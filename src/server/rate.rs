//! Keyed rate limits: how often each of many clients may do something.
//!
//! This is the generic cell rate algorithm (GCRA), which behaves like a token bucket. Each key has one
//! number: the time at which its allowance will be full again. Keys with a full allowance are forgotten, so
//! the table holds only recently active keys.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

/// One use every `interval`, with up to `burst` saved up.
#[derive(Debug, Clone, Copy)]
pub struct Rate {
    pub interval: Duration,
    pub burst: u32,
}

#[derive(Debug)]
pub struct RateLimiter<Key> {
    full_at: HashMap<Key, Duration>,
}

impl<Key> Default for RateLimiter<Key> {
    fn default() -> Self {
        Self { full_at: HashMap::new() }
    }
}

impl<Key: Eq + Hash> RateLimiter<Key> {
    /// Takes one use from the key's allowance, or returns how long the caller has to wait.
    pub fn take(&mut self, key: Key, rate: Rate, now: Duration) -> Result<(), Duration> {
        let full_at = self.entry(key, now);
        let after = now.max(*full_at) + rate.interval;
        let wait = after.saturating_sub(now + rate.interval * rate.burst);
        if !wait.is_zero() {
            return Err(wait);
        }
        *full_at = after;
        Ok(())
    }

    /// Refunds one use.
    pub fn give_back(&mut self, key: &Key, rate: Rate) {
        if let Some(full_at) = self.full_at.get_mut(key) {
            *full_at = full_at.saturating_sub(rate.interval);
        }
    }

    /// Returns how long the caller has to wait if the key has overdrawn its allowance with [`Self::charge`].
    pub fn check(&self, key: &Key, rate: Rate, now: Duration) -> Result<(), Duration> {
        let full_at = self.full_at.get(key).copied().unwrap_or_default();
        let wait = full_at.saturating_sub(now + rate.interval * rate.burst);
        if wait.is_zero() { Ok(()) } else { Err(wait) }
    }

    /// Counts uses that have already happened. They can overdraw the allowance by up to one more burst.
    pub fn charge(&mut self, key: Key, rate: Rate, uses: u32, now: Duration) {
        let full_at = self.entry(key, now);
        let latest = now + rate.interval * rate.burst * 2;
        *full_at = latest.min(now.max(*full_at) + rate.interval * uses);
    }

    fn entry(&mut self, key: Key, now: Duration) -> &mut Duration {
        if self.full_at.len() == self.full_at.capacity() {
            self.full_at.retain(|_, full_at| *full_at > now);
            self.full_at.reserve(self.full_at.len());
        }
        self.full_at.entry(key).or_default()
    }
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
        assert!(limiter.full_at.len() < 16);
    }
}
