//! The shared state that the lobby, the games and the streams use while the bot handles an event.

use std::time::Duration;

use super::http::outbox::{self, Outbox};
use super::http::rate_limiter::{Priority, RateLimiter, Requester};
use super::http::too_many_requests;
use super::time::lag::Lag;
use super::{Action, Metric, OpponentProfile, Reply, Request, RequestId, Time};
use crate::wire::{Capabilities, GameId, RequestError, UserId};

/// The current time, the output actions, and the request queue and rate limiter that all games share.
pub(super) struct Context {
    pub now: Time,
    /// The Unix time at which [`Time`] is zero.
    pub unix_origin: Duration,
    pub server: Capabilities,
    pub actions: Vec<Action>,
    pub outbox: Outbox,
    pub rate_limiter: RateLimiter,
    /// The network lag measured over all games. A new game starts from this estimate.
    pub lag: Lag,
    /// Whether any move has been timed. Until then, `lag` is a guess.
    pub is_lag_measured: bool,
    /// The account's own preference is known to forbid takebacks.
    pub takebacks_off: bool,
    /// The account's preference is known to forbid takebacks in rated games only.
    pub rated_takebacks_off: bool,
    /// The server has closed the event stream lately, as it does when another instance connects.
    pub may_have_rival: bool,
    /// The stream never showed a takeback proposal of ours, so the account's preference should be read again.
    pub takeback_blocked: bool,
    /// A profile that a game has just changed, which the opponent's other games must adopt.
    pub changed_profile: Option<(UserId, OpponentProfile)>,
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
            rate_limiter: RateLimiter::default(),
            lag: Lag::default(),
            is_lag_measured: false,
            takebacks_off: false,
            rated_takebacks_off: false,
            may_have_rival: false,
            takeback_blocked: false,
            changed_profile: None,
            random,
            serial: 0,
        }
    }

    /// The current Unix time.
    pub fn unix_time(&self) -> Duration {
        self.unix_origin + self.now.0
    }

    pub fn request_id(&mut self, game: Option<GameId>) -> RequestId {
        self.serial += 1;
        RequestId { game, serial: self.serial }
    }

    /// Opens the stream of `game`, or the event stream. The rate limiter must have allowed the request.
    pub fn open(&mut self, game: Option<GameId>) -> RequestId {
        let request_id = self.request_id(game);
        self.rate_limiter.sent(self.now);
        self.actions.push(Action::Open(request_id));
        request_id
    }

    /// Sends a request, which the rate limiter must have allowed.
    pub fn send(&mut self, game: Option<GameId>, request: Request, timeout: Duration) -> RequestId {
        let request_id = self.request_id(game);
        self.rate_limiter.sent(self.now);
        self.actions.push(Action::Send { request_id, request, timeout });
        request_id
    }

    /// Sends the outbox's next request, if the outbox is ready and the rate limiter allows it.
    pub fn advance_outbox(&mut self) {
        let Some((request, urgent)) = self.outbox.next(self.now) else { return };
        let priority = if urgent { Priority::High } else { Priority::Low };
        if self.rate_limiter.request_turn(Requester::Outbox, priority, self.now) {
            let request = request.clone();
            let request_id = self.send(None, request, outbox::TIMEOUT);
            self.outbox.sent(request_id);
        }
    }

    pub fn outbox_answered(&mut self, request_id: RequestId, result: Result<Reply, RequestError>) {
        if result.as_ref().is_err_and(RequestError::is_rate_limit) {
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

    /// Pauses the outbox after a 429, which leaves the server's remaining quota to moves.
    pub fn rate_limited(&mut self, failure: &RequestError) {
        self.outbox.pause(too_many_requests::outbox_pause(failure), self.now);
        self.observe(Metric::RateLimited);
    }
}
