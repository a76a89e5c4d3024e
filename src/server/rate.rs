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
pub struct Limiter<Party> {
    full_at: HashMap<Party, Duration>,
}

impl<Party> Default for Limiter<Party> {
    fn default() -> Self {
        Self { full_at: HashMap::new() }
    }
}

impl<Party: Eq + Hash> Limiter<Party> {
    /// Takes one use from the key's allowance, or returns how long the caller has to wait.
    pub fn take(&mut self, party: Party, rate: Rate, now: Duration) -> Result<(), Duration> {
        let full_at = self.entry(party, now);
        let after = now.max(*full_at) + rate.interval;
        let wait = after.saturating_sub(now + rate.interval * rate.burst);
        if !wait.is_zero() {
            return Err(wait);
        }
        *full_at = after;
        Ok(())
    }

    /// Refunds one use.
    pub fn give_back(&mut self, party: &Party, rate: Rate) {
        if let Some(full_at) = self.full_at.get_mut(party) {
            *full_at = full_at.saturating_sub(rate.interval);
        }
    }

    /// Returns how long the caller has to wait if the key has overdrawn its allowance with [`Self::charge`].
    pub fn check(&self, party: &Party, rate: Rate, now: Duration) -> Result<(), Duration> {
        let full_at = self.full_at.get(party).copied().unwrap_or_default();
        let wait = full_at.saturating_sub(now + rate.interval * rate.burst);
        if wait.is_zero() { Ok(()) } else { Err(wait) }
    }

    /// Counts uses that have already happened. They can overdraw the allowance by up to one more burst.
    pub fn charge(&mut self, party: Party, rate: Rate, uses: u32, now: Duration) {
        let full_at = self.entry(party, now);
        let latest = now + rate.interval * rate.burst * 2;
        *full_at = latest.min(now.max(*full_at) + rate.interval * uses);
    }

    fn entry(&mut self, party: Party, now: Duration) -> &mut Duration {
        if self.full_at.len() == self.full_at.capacity() {
            self.full_at.retain(|_, full_at| *full_at > now);
            self.full_at.reserve(self.full_at.len());
        }
        self.full_at.entry(party).or_default()
    }
}

/// A rate limiter behind a mutex, which reads the monotonic clock itself.
#[derive(Debug)]
pub struct SharedLimiter<Party> {
    limiter: Mutex<Limiter<Party>>,
    began: Instant,
}

impl<Party> Default for SharedLimiter<Party> {
    fn default() -> Self {
        Self { limiter: Mutex::default(), began: Instant::now() }
    }
}

impl<Party: Eq + Hash> SharedLimiter<Party> {
    pub fn take(&self, party: Party, rate: Rate) -> Result<(), Duration> {
        self.lock().take(party, rate, self.began.elapsed())
    }

    pub fn give_back(&self, party: &Party, rate: Rate) {
        self.lock().give_back(party, rate);
    }

    pub fn check(&self, party: &Party, rate: Rate) -> Result<(), Duration> {
        self.lock().check(party, rate, self.began.elapsed())
    }

    pub fn charge(&self, party: Party, rate: Rate, uses: u32) {
        self.lock().charge(party, rate, uses, self.began.elapsed());
    }

    fn lock(&self) -> MutexGuard<'_, Limiter<Party>> {
        self.limiter.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[cfg(test)]
mod tests {
    use super::{Duration, Limiter, Rate};

    const SECOND: Duration = Duration::from_secs(1);
    const RATE: Rate = Rate { interval: SECOND, burst: 3 };

    #[test]
    fn a_burst_is_allowed_and_then_one_use_an_interval() {
        let mut limiter = Limiter::default();
        let mut take = |party, seconds| limiter.take(party, RATE, SECOND * seconds);
        assert_eq!(
            [take('a', 0), take('a', 0), take('a', 0), take('a', 0)],
            [Ok(()), Ok(()), Ok(()), Err(SECOND)]
        );
        assert_eq!(take('b', 0), Ok(()));
        assert_eq!([take('a', 1), take('a', 1)], [Ok(()), Err(SECOND)]);
    }

    #[test]
    fn a_charge_can_overdraw_the_allowance_by_one_burst() {
        let mut limiter = Limiter::default();
        limiter.charge('a', RATE, 3, Duration::ZERO);
        assert_eq!(limiter.check(&'a', RATE, Duration::ZERO), Ok(()));
        limiter.charge('a', RATE, 1000, Duration::ZERO);
        assert_eq!(limiter.check(&'a', RATE, SECOND), Err(2 * SECOND));
        assert_eq!(limiter.check(&'a', RATE, 3 * SECOND), Ok(()));
    }

    #[test]
    fn parties_that_have_gone_quiet_are_forgotten() {
        let mut limiter = Limiter::default();
        for party in 0..10_000 {
            limiter.take(party, RATE, SECOND * party).unwrap();
        }
        assert!(limiter.full_at.len() < 16);
    }
}
