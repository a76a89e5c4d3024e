//! Rate limits: how often each of many parties may do something.
//!
//! Each party has one number, the time at which its allowance will be full again (the "generic cell
//! rate algorithm"). Parties whose allowance is full are forgotten, so the table holds recent ones only.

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
    /// Takes one use from the party's allowance, or says how long it has to wait.
    pub fn take(&mut self, party: Party, rate: Rate, now: Duration) -> Result<(), Duration> {
        if self.full_at.len() == self.full_at.capacity() {
            self.full_at.retain(|_, full_at| *full_at > now);
            self.full_at.reserve(self.full_at.len());
        }
        let full_at = self.full_at.entry(party).or_default();
        let after = now.max(*full_at) + rate.interval;
        let wait = after.saturating_sub(now + rate.interval * rate.burst);
        if !wait.is_zero() {
            return Err(wait);
        }
        *full_at = after;
        Ok(())
    }

    /// Returns a use that turned out not to count.
    pub fn give_back(&mut self, party: &Party, rate: Rate) {
        if let Some(full_at) = self.full_at.get_mut(party) {
            *full_at = full_at.saturating_sub(rate.interval);
        }
    }
}

/// A limiter that requests share, on the system's clock.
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
    fn parties_that_have_gone_quiet_are_forgotten() {
        let mut limiter = Limiter::default();
        for party in 0..10_000 {
            limiter.take(party, RATE, SECOND * party).unwrap();
        }
        assert!(limiter.full_at.len() < 16);
    }
}
