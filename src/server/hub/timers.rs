//! The hub's clock: schedules ticks, keep-alives and heartbeats, and detects when the server has stalled.
//!
//! The hub's time starts at the wall-clock time and then follows the monotonic clock, so changing the system
//! clock makes nobody lose on time. After such a change, or after a suspend, the hub's time differs from the
//! wall clock: convert it with [`Timers::date_of`].

use std::time::Duration;

use crate::server::domain::Timestamp;

/// How often the hub checks for absent players and expired challenges. A game's deadline brings the next tick
/// forward, so losses on time are not delayed.
const TICK: Duration = Duration::from_secs(1);

const KEEP_ALIVE: Duration = Duration::from_secs(5);

/// The interval between heartbeats while no real-time game is running. It is long, to avoid needless disk
/// writes.
const IDLE_HEARTBEAT: Duration = Duration::from_secs(30);

/// A tick that is this late shows that the process was stopped, or that the machine or its disk stalled.
const STALL: Duration = Duration::from_secs(1);

#[derive(Debug)]
pub struct Timers {
    /// The hub's time for the current request or tick.
    now: Timestamp,
    /// The hub's time and the wall-clock time, as they were last read together.
    reading: (Timestamp, Timestamp),
    next_tick: Timestamp,
    last_keep_alive: Timestamp,
    last_heartbeat: Timestamp,
}

impl Timers {
    pub fn new(now: Timestamp) -> Self {
        Self { now, reading: (now, now), next_tick: now + TICK, last_keep_alive: now, last_heartbeat: now }
    }

    pub fn now(&self) -> Timestamp {
        self.now
    }

    /// Records that the wall clock shows `date` when the hub's time is `now`.
    pub fn read_wall_clock(&mut self, now: Timestamp, date: Timestamp) {
        self.reading = (now, date);
    }

    /// Converts the hub's time to wall-clock time, assuming that the wall clock does not jump again.
    pub fn date_of(&self, moment: Timestamp) -> Timestamp {
        let (read_at, date) = self.reading;
        (date + moment).saturating_sub(read_at)
    }

    pub fn next_tick(&self) -> Timestamp {
        self.next_tick
    }

    /// Sets the time. Returns how much time has passed, and whether the server was stalled during it.
    pub fn advance(&mut self, now: Timestamp) -> (Duration, bool) {
        let stalled = now > self.next_tick.max(self.now) + STALL;
        let passed = now.saturating_sub(self.now);
        self.now = now;
        (passed, stalled)
    }

    /// Makes sure that the next tick runs no later than `deadline`.
    pub fn wake_by(&mut self, deadline: Timestamp) {
        self.next_tick = self.next_tick.min(deadline);
    }

    pub fn take_due_tick(&mut self) -> bool {
        let due = self.now >= self.next_tick;
        if due {
            self.next_tick = self.now + TICK;
        }
        due
    }

    pub fn take_due_keep_alive(&mut self) -> bool {
        is_due(&mut self.last_keep_alive, KEEP_ALIVE, self.now)
    }

    pub fn take_due_heartbeat(&mut self, ticking: bool) -> bool {
        is_due(&mut self.last_heartbeat, if ticking { TICK } else { IDLE_HEARTBEAT }, self.now)
    }
}

fn is_due(last: &mut Timestamp, interval: Duration, now: Timestamp) -> bool {
    let due = now >= *last + interval;
    if due {
        *last = now;
    }
    due
}
