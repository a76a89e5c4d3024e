//! What every part of the bot has at hand while it handles an event.

use std::time::Duration;

use super::lag::Lag;
use super::outbox::Outbox;
use super::{Action, Observation, Request, Ticket, Time};
use crate::wire::GameId;

pub(super) struct Context {
    pub now: Time,
    pub actions: Vec<Action>,
    pub outbox: Outbox,
    /// The lag over all games, from which a new game starts.
    pub lag: Lag,
    /// The account's own preference is known to forbid takebacks.
    #[allow(dead_code, reason = "the referee is about to use it")]
    pub takebacks_off: bool,
    /// A proposal of ours never showed, so the preference deserves another look.
    #[allow(dead_code, reason = "the referee is about to use it")]
    pub takeback_blocked: bool,
    pub random: fastrand::Rng,
    /// The earliest moment asked for since the last [`Context::take_alarm`].
    alarm: Option<Time>,
    serial: u64,
}

impl Context {
    pub fn new(seed: u64, now: Time) -> Self {
        let mut random = fastrand::Rng::with_seed(seed);
        let outbox = Outbox::new(random.u64(..));
        Self {
            now,
            actions: Vec::new(),
            outbox,
            takebacks_off: false,
            takeback_blocked: false,
            lag: Lag::default(),
            random,
            alarm: None,
            serial: 0,
        }
    }

    /// Whether `moment` has come. If not, the caller will be advanced again when it does, so a part
    /// keeps no list of timers: the deadlines that it last asked about are its timers.
    pub fn reached(&mut self, moment: Time) -> bool {
        if moment > self.now {
            self.alarm = Some(self.alarm.map_or(moment, |alarm| alarm.min(moment)));
        }
        moment <= self.now
    }

    pub fn take_alarm(&mut self) -> Option<Time> {
        self.alarm.take()
    }

    pub fn ticket(&mut self, game: Option<GameId>) -> Ticket {
        self.serial += 1;
        Ticket { game, serial: self.serial }
    }

    pub fn send(&mut self, game: Option<GameId>, request: Request, timeout: Duration) -> Ticket {
        let ticket = self.ticket(game);
        self.actions.push(Action::Send { ticket, request, timeout });
        ticket
    }

    pub fn observe(&mut self, observation: Observation) {
        self.actions.push(Action::Observe(observation));
    }

    /// After any 429, whatever can wait does, which leaves the allowance to the moves.
    pub fn rate_limited(&mut self, retry_after: Option<Duration>) {
        self.outbox.hold(self.now, retry_after);
        self.observe(Observation::RateLimited);
    }
}
