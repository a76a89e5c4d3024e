//! Whether a player is present in a game, which means that they have a stream of the game open.
//!
//! Presence is not stored: after a restart everybody's absence starts afresh.

use std::time::Duration;

use super::sides::Timestamp;
use crate::wire::OpponentGone;

/// An absence shorter than this, such as a reload, is not reported.
pub const ABSENCE_GRACE: Duration = Duration::from_secs(10);

const REMINDER: Duration = Duration::from_secs(5);

#[derive(Debug, Clone, Copy)]
pub struct Presence {
    last_seen: Timestamp,
    /// The last message that the opponent was sent about this absence, and when it was sent.
    reported: Option<(OpponentGone, Timestamp)>,
}

impl Presence {
    pub fn new(now: Timestamp) -> Self {
        Self { last_seen: now, reported: None }
    }

    /// Returns `limit` if the player has been away for at least that long.
    pub fn exceeded_absence(&self, limit: Option<Duration>, now: Timestamp) -> Option<Duration> {
        limit.filter(|&limit| now.saturating_sub(self.last_seen) >= limit)
    }

    /// The current absence message, for an opponent who has only just opened the game's stream.
    pub fn report(&self) -> Option<OpponentGone> {
        self.reported.map(|(message, _)| message)
    }

    /// Excludes a server pause from the length of the player's absence.
    pub fn postpone(&mut self, pause: Duration) {
        self.last_seen += pause;
    }

    /// Records that the player is present. Returns a message for the opponent if an absence had been
    /// reported.
    pub fn seen(&mut self, now: Timestamp) -> Option<OpponentGone> {
        self.last_seen = now;
        self.reported.take().map(|_| OpponentGone { gone: false, claim_win_in_seconds: None })
    }

    /// Records that the player is absent, and that the opponent may claim the game after `claim_delay`.
    /// Returns a message for the opponent if one is due. A countdown is repeated every few seconds, but an
    /// absence without a countdown, which may last for weeks, is reported only once.
    pub fn missed(&mut self, claim_delay: Option<Duration>, now: Timestamp) -> Option<OpponentGone> {
        let absence = now.saturating_sub(self.last_seen);
        let wait =
            claim_delay.map(|claim_delay| claim_delay.saturating_sub(absence).as_secs_f64().ceil() as u32);
        let message = OpponentGone { gone: true, claim_win_in_seconds: wait };
        let known = self.reported.is_some_and(|(last_message, at)| {
            now < at + REMINDER || wait.is_none() && last_message == message
        });
        if absence < ABSENCE_GRACE || known {
            return None;
        }
        self.reported = Some((message, now));
        Some(message)
    }
}
