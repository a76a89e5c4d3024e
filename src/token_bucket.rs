//! The token bucket behind the bot's request limit and the server's rate limits.
//!
//! This is the generic cell rate algorithm (GCRA): the only state is the time at which the bucket will be full
//! again. Times are durations since any origin, so the bucket reads no clock.

use std::time::Duration;

/// One token every `interval`, with up to `burst` saved up.
#[derive(Debug, Clone, Copy)]
pub struct Rate {
    pub interval: Duration,
    pub burst: u32,
}

/// A bucket that starts full.
#[derive(Debug, Clone, Copy, Default)]
pub struct TokenBucket {
    full_at: Duration,
}

impl TokenBucket {
    /// The earliest time at which the bucket holds `tokens`. With 0, that is when it is no longer overdrawn.
    pub fn ready_at(self, rate: Rate, tokens: u32) -> Duration {
        self.full_at.saturating_sub(rate.interval * rate.burst.saturating_sub(tokens))
    }

    pub fn is_full(self, now: Duration) -> bool {
        self.full_at <= now
    }

    /// Takes `tokens`, whether or not the bucket holds them. It is overdrawn by at most `max_debt` tokens.
    pub fn spend(&mut self, rate: Rate, tokens: u32, max_debt: u32, now: Duration) {
        let latest = now + rate.interval * (rate.burst + max_debt);
        self.full_at = latest.min(self.full_at.max(now) + rate.interval * tokens);
    }

    /// Puts one token back.
    pub fn refund(&mut self, rate: Rate) {
        self.full_at = self.full_at.saturating_sub(rate.interval);
    }
}
