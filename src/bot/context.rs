//! What every part of the bot has at hand while it handles an event.

use std::time::Duration;

use super::lag::Lag;
use super::outbox::{self, Outbox};
use super::traffic::{Need, Sender, Traffic};
use super::{Action, Failure, Metric, Reply, Request, RequestId, Time};
use crate::wire::{Capabilities, GameId};

pub(super) struct Context {
    pub now: Time,
    /// The time since 1970 at the origin of [`Time`].
    pub unix_origin: Duration,
    pub server: Capabilities,
    pub actions: Vec<Action>,
    pub outbox: Outbox,
    pub traffic: Traffic,
    /// The lag over all games, from which a new game starts.
    pub lag: Lag,
    /// The account's own preference is known to forbid takebacks.
    pub takebacks_off: bool,
    /// That preference is known to forbid them in rated games only.
    pub rated_takebacks_off: bool,
    /// The server has closed the event stream lately, as it does when another instance connects.
    pub may_have_rival: bool,
    /// A proposal of ours never showed, so the preference deserves another look.
    pub takeback_blocked: bool,
    pub random: fastrand::Rng,
    serial: u64,
}

impl Context {
    pub fn new(server: Capabilities, seed: u64, now: Time) -> Self {
        let mut random = fastrand::Rng::with_seed(seed);
        Self {
            now,
            unix_origin: Duration::ZERO,
            server,
            actions: Vec::new(),
            outbox: Outbox::new(random.u64(..)),
            traffic: Traffic::default(),
            lag: Lag::default(),
            takebacks_off: false,
            rated_takebacks_off: false,
            may_have_rival: false,
            takeback_blocked: false,
            random,
            serial: 0,
        }
    }

    /// The time since 1970.
    pub fn unix_time(&self) -> Duration {
        self.unix_origin + self.now.0
    }

    pub fn request_id(&mut self, game: Option<GameId>) -> RequestId {
        self.serial += 1;
        RequestId { game, serial: self.serial }
    }

    /// Opens the stream of `game`, or the event stream. The traffic must have granted it.
    pub fn open(&mut self, game: Option<GameId>) -> RequestId {
        let request_id = self.request_id(game);
        self.traffic.sent(self.now);
        self.actions.push(Action::Open(request_id));
        request_id
    }

    /// Sends a request, which the traffic must have granted.
    pub fn send(&mut self, game: Option<GameId>, request: Request, timeout: Duration) -> RequestId {
        let request_id = self.request_id(game);
        self.traffic.sent(self.now);
        self.actions.push(Action::Send { request_id, request, timeout });
        request_id
    }

    /// Sends the outbox's next request, if both it and the traffic are ready.
    pub fn advance_outbox(&mut self) {
        let Some((request, urgent)) = self.outbox.next(self.now) else { return };
        let need = if urgent { Need::Prompt } else { Need::Patient };
        if self.traffic.request_turn(Sender::Outbox, need, self.now) {
            let request = request.clone();
            let request_id = self.send(None, request, outbox::TIMEOUT);
            self.outbox.sent(request_id);
        }
    }

    pub fn outbox_answered(&mut self, request_id: RequestId, result: Result<Reply, Failure>) {
        if result.as_ref().is_err_and(Failure::is_rate_limit) {
            self.observe(Metric::RateLimited);
        }
        self.outbox.answered(request_id, result, self.now);
    }

    /// Asks for the list of running games, if the server has one.
    pub fn list_games(&mut self) {
        if self.server.tracks_games {
            self.outbox.push(Request::ListGames, self.now);
        }
    }

    pub fn observe(&mut self, metric: Metric) {
        self.actions.push(Action::Measure(metric));
    }

    /// After any 429, whatever can wait does, which leaves the allowance to the moves.
    pub fn rate_limited(&mut self, retry_after: Option<Duration>) {
        self.outbox.hold(self.now, retry_after);
        self.observe(Metric::RateLimited);
    }
}
