//! Whether a player is at the board, which means having a stream of the game open.
//!
//! Presence is not stored: after a restart everybody's absence starts afresh.

use std::time::Duration;

use super::sides::Moment;
use crate::wire::OpponentGone;

/// An absence shorter than this, such as a reload, is not reported.
const GRACE: Duration = Duration::from_secs(10);

const REMINDER: Duration = Duration::from_secs(5);

#[derive(Debug, Clone, Copy)]
pub struct Presence {
    last_seen: Moment,
    /// What the opponent was last told of this absence, and when.
    reported: Option<(OpponentGone, Moment)>,
}

impl Presence {
    pub fn new(now: Moment) -> Self {
        Self { last_seen: now, reported: None }
    }

    /// The limit, if the player has been away for so long.
    pub fn outstayed(&self, limit: Option<Duration>, now: Moment) -> Option<Duration> {
        limit.filter(|&limit| now.saturating_sub(self.last_seen) >= limit)
    }

    /// What an opponent who has only now come to the board must be told.
    pub fn report(&self) -> Option<OpponentGone> {
        self.reported.map(|(news, _)| news)
    }

    /// Leaves a time in which the server stood still out of the absence.
    pub fn postpone(&mut self, pause: Duration) {
        self.last_seen += pause;
    }

    /// Notes that the player is here. Returns what to tell the opponent.
    pub fn seen(&mut self, now: Moment) -> Option<OpponentGone> {
        self.last_seen = now;
        self.reported.take().map(|_| OpponentGone { gone: false, claim_win_in_seconds: None })
    }

    /// Notes that the player is not here, and may be claimed against after `patience`. Returns what to
    /// tell the opponent: a countdown is repeated, but an absence that may last for weeks is told once.
    pub fn missed(&mut self, patience: Option<Duration>, now: Moment) -> Option<OpponentGone> {
        let absence = now.saturating_sub(self.last_seen);
        let wait = patience.map(|patience| patience.saturating_sub(absence).as_secs_f64().ceil() as u32);
        let news = OpponentGone { gone: true, claim_win_in_seconds: wait };
        let known =
            self.reported.is_some_and(|(told, at)| now < at + REMINDER || wait.is_none() && told == news);
        if absence < GRACE || known {
            return None;
        }
        self.reported = Some((news, now));
        Some(news)
    }
}
