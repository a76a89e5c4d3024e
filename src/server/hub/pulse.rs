//! The hub's sense of time: what falls due, and whether the server has stood still.
//!
//! The hub's time begins at the date of its start and then follows the monotonic clock, so setting the system's
//! clock flags nobody. After that, or after a suspend, it is no longer the date: use [`Pulse::date_of`].

use std::time::Duration;

use crate::server::domain::Moment;

/// How often absences and lapsed challenges are looked for. Flags fall on time regardless.
const ROUND: Duration = Duration::from_secs(1);

const KEEP_ALIVE: Duration = Duration::from_secs(5);

/// The heartbeat's interval while no real-time clock runs, which spares the disk.
const RESTING_HEARTBEAT: Duration = Duration::from_secs(30);

/// A round that is this late shows that the process was stopped, or the machine or its disk stalled.
const STALL: Duration = Duration::from_secs(1);

#[derive(Debug)]
pub struct Pulse {
    /// The time of the request or round in hand.
    now: Moment,
    /// The hub's time and the wall clock's, as they were last read together.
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

    /// Notes that the wall clock shows `date` at the hub's time `now`.
    pub fn read_wall_clock(&mut self, now: Moment, date: Moment) {
        self.reading = (now, date);
    }

    /// What the wall clock shows at one of the hub's moments, if it does not jump again.
    pub fn date_of(&self, moment: Moment) -> Moment {
        let (read_at, date) = self.reading;
        (date + moment).saturating_sub(read_at)
    }

    pub fn next_round(&self) -> Moment {
        self.next_round
    }

    /// Sets the time. Returns how much has passed, and whether the server stood still for it.
    pub fn advance(&mut self, now: Moment) -> (Duration, bool) {
        let stalled = now > self.next_round.max(self.now) + STALL;
        (now.saturating_sub(std::mem::replace(&mut self.now, now)), stalled)
    }

    /// Brings the next round forward, if need be.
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
