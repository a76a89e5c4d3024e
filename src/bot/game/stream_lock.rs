//! Keeps two instances of the bot on one account from both moving in the same turn, as in a rolling deploy.
//!
//! The server gives a game's stream to whoever opened it last, and closes the older one cleanly. So the stream
//! serves as a lock. An instance that has lost the stream sends no commands. An instance that may have taken the
//! stream from another waits until the other's last move, if any, has had time to appear. And an instance whose
//! stream is taken back straight away stays away for a while, which leaves the game to the other.

use std::time::Duration;

use crate::bot::Time;
use crate::bot::time::{millis, seconds, share_of};

/// How long after losing the stream another instance is assumed to exist.
const RIVAL_ASSUMED_FOR: Duration = seconds(60);
/// Added to the network's delay, for the time that the server and the other instance take to react.
const MARGIN: Duration = millis(100);
/// An instance that loses a stream reopens it within this time.
const QUICK_RETURN: Duration = seconds(1);
/// A stream closed this soon after opening was not taken by another instance, which would back off first.
const IMMEDIATE: Duration = millis(50);
/// If this many streams in a row are closed at once and nobody else moves, the server is closing them.
const SERVER_FAULT: u32 = 4;

/// Uses a game's stream as a lock between instances of the bot.
#[derive(Default)]
pub struct StreamLock {
    /// The next stream may be taken from another instance, although we have not lost one.
    is_joining: bool,
    /// When the server last closed the stream of the running game.
    lost_at: Option<Time>,
    /// The stream has not been reopened since `lost_at`.
    is_lost: bool,
    /// The stream was closed again right after we reopened it, which a proxy restart would not cause.
    is_contested: bool,
    opened_at: Time,
    /// No command is sent before this.
    safe_from: Time,
    /// How many streams in a row were closed just after they had opened.
    short_streams: u32,
    /// A move for our side has appeared that we did not send.
    has_seen_rival: bool,
}

impl StreamLock {
    /// `is_joining` says that another instance may be playing the game.
    pub fn new(is_joining: bool) -> Self {
        Self { is_joining, ..Self::default() }
    }

    /// Call when a new stream has sent its `gameFull`. `round_trip` is the longest expected network delay.
    pub fn opened(&mut self, round_trip: Duration, clock: Option<Duration>, now: Time) {
        let limit = share_of(clock, 8, Duration::ZERO, seconds(3));
        let wait = if self.needs_lock(now) { (round_trip + MARGIN).min(limit) } else { Duration::ZERO };
        self.opened_at = now;
        self.safe_from = now + wait;
        self.is_joining = false;
        self.is_lost = false;
    }

    /// Call when the server has closed the stream cleanly. `may_have_rival` says that it closed the event stream
    /// too. Returns the longest time to stay away, or `None` to reopen the stream at once.
    pub fn lost(&mut self, may_have_rival: bool, clock: Option<Duration>, now: Time) -> Option<Duration> {
        let was_short = self.is_lost || now < self.safe_from + QUICK_RETURN;
        let was_immediate = self.is_lost || now < self.opened_at + IMMEDIATE;
        let suggests_fault = if may_have_rival { was_immediate } else { was_short };
        self.short_streams = if suggests_fault { self.short_streams + 1 } else { 0 };
        self.is_contested =
            was_short && self.lost_at.is_some_and(|earlier| now - earlier < RIVAL_ASSUMED_FOR);
        self.lost_at = Some(now);
        self.is_lost = true;
        let stays_away = self.is_contested && !self.is_server_fault();
        let affordable = share_of(clock, 4, Duration::ZERO, Duration::MAX);
        stays_away.then(|| share_of(clock, 16, seconds(4), seconds(16)).min(affordable))
    }

    pub fn saw_rival_move(&mut self) {
        self.has_seen_rival = true;
    }

    /// Whether another instance has the stream now.
    pub fn is_taken_over(&self) -> bool {
        self.is_lost && (self.is_contested || self.has_seen_rival) && !self.is_server_fault()
    }

    pub fn allows_commands(&self, stream_is_live: bool, now: Time) -> bool {
        now >= self.safe_from && (stream_is_live || !self.needs_lock(now))
    }

    pub fn deadline(&self) -> Time {
        self.safe_from
    }

    fn needs_lock(&self, now: Time) -> bool {
        let was_lost_lately = self.is_lost || self.lost_at.is_some_and(|lost| now - lost < RIVAL_ASSUMED_FOR);
        (self.is_joining || was_lost_lately) && !self.is_server_fault()
    }

    fn is_server_fault(&self) -> bool {
        self.short_streams >= SERVER_FAULT && !self.has_seen_rival
    }
}
