//! The limit on requests a minute: how many have been sent, and how many a game will need.
//!
//! A quarter of the limit may be sent in a burst, and the rest is paced by a token bucket. So the count for a
//! minute seldom reaches the limit, and a wait is a fraction of a second rather than the rest of the minute.

use std::collections::VecDeque;
use std::time::Duration;

use crate::bot::Time;
use crate::bot::time::seconds;
use crate::token_bucket::{Rate, TokenBucket};

/// A minute with a second's margin, since the server counts requests by arrival and network delays vary.
const MINUTE: Duration = seconds(61);
/// The typical number of requests in one game, nearly all of them moves.
const REQUESTS_PER_GAME: u64 = 50;

/// How many of the `limit` requests a minute may be promised to games.
pub fn capacity(limit: u32) -> u32 {
    limit - limit / 4
}

/// The requests a minute that a game needs if the bot has `time` for all its moves and the opponent replies at
/// once. A game without a clock counts as one.
pub fn load_of(time: Option<Duration>) -> u32 {
    time.map_or(1, |time| 2 + (REQUESTS_PER_GAME * 60).div_ceil(time.as_secs().max(1)) as u32)
}

/// Paces requests with a token bucket, and also counts those of the last minute against the limit.
#[derive(Default)]
pub struct RequestLimit {
    limit: Option<u32>,
    /// The requests of the last minute, while there is a limit.
    sent: VecDeque<Time>,
    bucket: TokenBucket,
}

impl RequestLimit {
    pub fn set_limit(&mut self, limit: Option<u32>) {
        self.limit = limit;
    }

    pub fn spend(&mut self, now: Time) {
        let Some(limit) = self.limit else { return };
        while self.sent.pop_front_if(|sent| now - *sent >= MINUTE).is_some() {}
        self.sent.push_back(now);
        self.bucket.spend(rate(limit), 1, 0, now.0);
    }

    /// The earliest time at which a request keeps the last minute's count within the limit.
    pub fn room(&self) -> Time {
        self.room_leaving(0)
    }

    /// The earliest time at which the bucket has a token.
    pub fn paced(&self) -> Time {
        self.paced_leaving(0)
    }

    /// The earliest time at which a request also leaves a third of the burst for moves.
    pub fn spare(&self) -> Time {
        let reserve = self.limit.map_or(0, |limit| rate(limit).burst / 3);
        self.room_leaving(reserve).max(self.paced_leaving(reserve))
    }

    fn room_leaving(&self, reserve: u32) -> Time {
        let oldest = self.limit.and_then(|limit| self.sent.len().checked_sub((limit - reserve) as usize));
        oldest.and_then(|index| self.sent.get(index)).map_or(Time::default(), |&sent| sent + MINUTE)
    }

    fn paced_leaving(&self, reserve: u32) -> Time {
        self.limit.map_or(Time::default(), |limit| Time(self.bucket.ready_at(rate(limit), 1 + reserve)))
    }
}

fn rate(limit: u32) -> Rate {
    Rate { interval: MINUTE / capacity(limit).max(1), burst: (limit - capacity(limit)).max(1) }
}
