//! The limits past which Lichess answers 429.

use std::collections::VecDeque;
use std::time::Duration;

use super::call::Refused;

const MINUTE: Duration = Duration::from_secs(60);
const DAY: Duration = Duration::from_secs(86_400);

/// A sliding-window counter for one rate limit.
#[derive(Clone, Debug)]
pub struct Window {
    span: Duration,
    /// The most that the window allows.
    pub most: usize,
    /// The highest count that the window has reached.
    pub peak: usize,
    times: VecDeque<Duration>,
}

impl Window {
    pub fn new(most: usize, span: Duration) -> Self {
        Self { span, most, peak: 0, times: VecDeque::new() }
    }

    pub fn count(&mut self, now: Duration) -> usize {
        while self.times.pop_front_if(|time| now.saturating_sub(*time) >= self.span).is_some() {}
        self.times.len()
    }

    /// Adds `cost` to the count, even if that exceeds the limit.
    pub fn spend(&mut self, cost: usize, now: Duration) -> Result<(), Refused> {
        self.times.extend(std::iter::repeat_n(now, cost));
        let count = self.count(now);
        self.peak = self.peak.max(count);
        (count <= self.most).then_some(()).ok_or(Refused::TOO_MANY)
    }

    /// If the window is full, how long until it has room.
    pub fn full_for(&mut self, now: Duration) -> Option<Duration> {
        (self.count(now) >= self.most).then(|| *self.times.front().unwrap_or(&now) + self.span - now)
    }
}

/// The model's rate limits.
#[derive(Clone, Debug)]
pub struct Limits {
    /// Every request from the bot's address, moves and streams included. The figure dates from 2020.
    pub address: Window,
    pub account_reads: Window,
    pub event_streams: Window,
    /// The credits for the challenges that the bot sends.
    pub credits_a_minute: Window,
    pub credits_a_day: Window,
    pub games_against_bots: Window,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            address: Window::new(180, MINUTE),
            account_reads: Window::new(30, 5 * MINUTE),
            event_streams: Window::new(30, 10 * MINUTE),
            credits_a_minute: Window::new(25, MINUTE),
            credits_a_day: Window::new(200, DAY),
            games_against_bots: Window::new(100, DAY),
        }
    }
}

impl Limits {
    pub(super) fn allow_game_against_bot(&mut self, now: Duration) -> Result<(), Refused> {
        let capped_for = self.games_against_bots.full_for(now);
        capped_for.map_or(Ok(()), |_| {
            Err(Refused { capped_for, ..Refused::new(429, "You played 100 games against other bots today") })
        })
    }
}
