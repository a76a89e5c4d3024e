//! The hub's clock: schedules ticks, keep-alives and heartbeats, and detects when the server has stalled.
//!
//! The hub's time starts at the wall-clock time and then follows the monotonic clock, so changing the system
//! clock makes nobody lose on time. After such a change, or after a suspend, the hub's time differs from the
//! wall clock: convert it with [`Timers::date_of`].

use std::time::Duration;

use crate::server::domain::Moment;

/// How often the hub checks for absent players and expired challenges. A game's deadline brings the next tick
/// forward, so losses on time are not delayed.
const ROUND: Duration = Duration::from_secs(1);

const KEEP_ALIVE: Duration = Duration::from_secs(5);

/// The interval between heartbeats while no real-time game is running. It is long, to avoid needless disk
/// writes.
const RESTING_HEARTBEAT: Duration = Duration::from_secs(30);

/// A tick that is this late shows that the process was stopped, or that the machine or its disk stalled.
const STALL: Duration = Duration::from_secs(1);

#[derive(Debug)]
pub struct Pulse {
    /// The hub's time for the current request or tick.
    now: Moment,
    /// The hub's time and the wall-clock time, as they were last read together.
    reading: (Moment, Moment),
    next_round: Moment,
    last_keep_alive: Moment,
    last_heartbeat: Moment,
}

impl Pulse {
    pub fn new(now: Moment) -> Self {
        Self { now, reading: (now, now), next_round: now + ROUND, last_keep_alive: now, last_heartbeat: now }
    }

    pub fn now(&self) -> Moment {
        self.now
    }

    /// Records that the wall clock shows `date` when the hub's time is `now`.
    pub fn read_wall_clock(&mut self, now: Moment, date: Moment) {
        self.reading = (now, date);
    }

    /// Converts the hub's time to wall-clock time, assuming that the wall clock does not jump again.
    pub fn date_of(&self, moment: Moment) -> Moment {
        let (read_at, date) = self.reading;
        (date + moment).saturating_sub(read_at)
    }

    pub fn next_round(&self) -> Moment {
        self.next_round
    }

    /// Sets the time. Returns how much time has passed, and whether the server was stalled during it.
    pub fn advance(&mut self, now: Moment) -> (Duration, bool) {
        let stalled = now > self.next_round.max(self.now) + STALL;
        (now.saturating_sub(std::mem::replace(&mut self.now, now)), stalled)
    }

    /// Makes sure that the next tick runs no later than `deadline`.
    pub fn wake_by(&mut self, deadline: Moment) {
        self.next_round = self.next_round.min(deadline);
    }

    pub fn begins_round(&mut self) -> bool {
        let due = self.now >= self.next_round;
        if due {
            self.next_round = self.now + ROUND;
        }
        due
    }

    pub fn begins_keep_alive(&mut self) -> bool {
        is_due(&mut self.last_keep_alive, KEEP_ALIVE, self.now)
    }

    pub fn begins_heartbeat(&mut self, ticking: bool) -> bool {
        is_due(&mut self.last_heartbeat, if ticking { ROUND } else { RESTING_HEARTBEAT }, self.now)
    }
}

fn is_due(last: &mut Moment, interval: Duration, now: Moment) -> bool {
    let due = now >= *last + interval;
    if due {
        *last = now;
    }
    due
}
