//! Whether a player is present in a game, which means that they have a stream of the game open.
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
    /// The last message that the opponent was sent about this absence, and when it was sent.
    reported: Option<(OpponentGone, Moment)>,
}

impl Presence {
    pub fn new(now: Moment) -> Self {
        Self { last_seen: now, reported: None }
    }

    /// Returns `limit` if the player has been away for at least that long.
    pub fn outstayed(&self, limit: Option<Duration>, now: Moment) -> Option<Duration> {
        limit.filter(|&limit| now.saturating_sub(self.last_seen) >= limit)
    }

    /// The current absence message, for an opponent who has only just opened the game's stream.
    pub fn report(&self) -> Option<OpponentGone> {
        self.reported.map(|(news, _)| news)
    }

    /// Excludes a server pause from the length of the player's absence.
    pub fn postpone(&mut self, pause: Duration) {
        self.last_seen += pause;
    }

    /// Records that the player is present. Returns a message for the opponent if an absence had been
    /// reported.
    pub fn seen(&mut self, now: Moment) -> Option<OpponentGone> {
        self.last_seen = now;
        self.reported.take().map(|_| OpponentGone { gone: false, claim_win_in_seconds: None })
    }

    /// Records that the player is absent, and that the opponent may claim the game after `claim_delay`.
    /// Returns a message for the opponent if one is due. A countdown is repeated every few seconds, but an
    /// absence without a countdown, which may last for weeks, is reported only once.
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
