//! Keeps one stream open: notices that it has died, and decides when to reconnect.
//!
//! A stream is *live* once it has delivered data, which for a game means its `gameFull`. Every disconnection,
//! even a clean one, lengthens the next wait until a stream has stayed open for a while.

use std::collections::VecDeque;
use std::time::Duration;

use tracing::{debug, info, warn};

use crate::bot::context::Context;
use crate::bot::http::rate_limiter::{Priority, Requester};
use crate::bot::http::too_many_requests;
use crate::bot::time::{millis, seconds, share_of};
use crate::bot::{Action, Backoff, Metric, RequestId, Time};
use crate::wire::{GameId, RequestError};

/// A stream that is silent for this long is dead, since keep-alives come every seven seconds.
const SILENCE: Duration = seconds(20);
const SHORTEST_SILENCE: Duration = seconds(9);

/// Lichess allows 30 openings of the event stream in ten minutes. After the first twelve, the bot waits forty
/// seconds between openings, which makes at most 28.
const OPENING_WINDOW: Duration = seconds(600);
const FREE_OPENINGS: usize = 12;
const SLOW_OPENING: Duration = seconds(40);

/// A server that allows one stream for a game notices within seconds that the last one has closed. Until
/// then the stream is requested at this interval, since the bot's clock may be running.
const BUSY_RETRY: Duration = millis(300);
/// After this long, a stream that is still busy counts as a failure like any other.
const BUSY_WAIT: Duration = seconds(10);

/// The state of a stream's connection.
enum ConnectionState {
    Waiting {
        until: Time,
    },
    Opening {
        request_id: RequestId,
        since: Time,
    },
    Live {
        request_id: RequestId,
        since: Time,
        heard: Time,
    },
    /// Closed to save requests. Once woken, it is reopened, but not before `until`.
    Parked {
        until: Time,
    },
    Closed,
}

/// Opens one stream, and reopens it with backoff when it fails or goes silent.
pub struct Reconnector {
    game: Option<GameId>,
    state: ConnectionState,
    backoff: Backoff,
    /// The bot's clock while it may be running. Timeouts and backoffs shrink with the clock.
    clock: Option<Duration>,
    /// The times at which the event stream was recently opened.
    openings: VecDeque<Time>,
    problem: Option<String>,
    /// The stream has failed since it was last live or woken.
    failing: bool,
    /// Since when the server has refused the stream because an earlier one is open.
    busy_since: Option<Time>,
}

impl Reconnector {
    /// The stream of `game`, or else the event stream. It opens at the first `advance`.
    pub fn new(game: Option<GameId>, context: &mut Context) -> Self {
        // A game's stream is retried within a second, since the opponent may claim the win if the bot stays
        // away.
        let (first, cap) =
            if game.is_some() { (millis(200), seconds(30)) } else { (seconds(1), seconds(60)) };
        Self {
            game,
            state: ConnectionState::Waiting { until: context.now },
            backoff: Backoff::new(first, cap, context.random.u64(..)),
            clock: None,
            openings: VecDeque::new(),
            problem: None,
            failing: false,
            busy_since: None,
        }
    }

    pub fn is_live(&self) -> bool {
        matches!(self.state, ConnectionState::Live { .. })
    }

    /// Why the stream is down.
    pub fn problem(&self) -> Option<&str> {
        self.problem.as_deref()
    }

    pub fn is_parked(&self) -> bool {
        matches!(self.state, ConnectionState::Parked { .. })
    }

    pub fn is_failing(&self) -> bool {
        self.failing
    }

    pub fn live_since(&self) -> Option<Time> {
        if let ConnectionState::Live { since, .. } = self.state { Some(since) } else { None }
    }

    /// When the request was sent for a stream that is not live yet.
    pub fn opening_since(&self) -> Option<Time> {
        if let ConnectionState::Opening { since, .. } = self.state { Some(since) } else { None }
    }

    pub fn busy_since(&self) -> Option<Time> {
        self.busy_since
    }

    /// Puts off the next attempt to open the stream until `moment`.
    pub fn postpone(&mut self, moment: Time) {
        if let ConnectionState::Waiting { until } = &mut self.state {
            *until = moment.max(*until);
        }
    }

    fn request_id(&self) -> Option<RequestId> {
        match self.state {
            ConnectionState::Opening { request_id, .. } | ConnectionState::Live { request_id, .. } => {
                Some(request_id)
            }
            ConnectionState::Waiting { .. } | ConnectionState::Parked { .. } | ConnectionState::Closed => {
                None
            }
        }
    }

    /// Returns whether `request_id` is the current stream, and if so records that it is alive.
    pub fn is_current(&mut self, request_id: RequestId, now: Time) -> bool {
        let current = self.request_id() == Some(request_id);
        if current && let ConnectionState::Live { heard, .. } = &mut self.state {
            *heard = now;
        }
        current
    }

    pub fn go_live(&mut self, context: &mut Context) {
        if let ConnectionState::Opening { request_id, .. } = self.state {
            self.state = ConnectionState::Live { request_id, since: context.now, heard: context.now };
            self.failing = false;
            self.busy_since = None;
            context.rate_limiter.record_outcome(self.game, Ok(()));
            if self.problem.take().is_some() {
                info!("{} is back", self.name());
            }
        }
    }

    /// Resets the backoff. Call when the stream has delivered a move, which proves that it works.
    pub fn reset_backoff(&mut self) {
        self.backoff.reset();
    }

    pub fn set_clock(&mut self, clock: Option<Duration>) {
        self.clock = clock;
    }

    /// Replaces the stream, so that the next `gameFull` shows the server's state as of now or later.
    pub fn refresh(&mut self, context: &mut Context) {
        if self.request_id().is_some() {
            debug!("reopening {} to check the state", self.name());
            let wait = self.give_up(context);
            let wait = if self.backoff.failures() == 1 { Duration::ZERO } else { wait };
            self.state = ConnectionState::Waiting { until: context.now + wait };
        }
    }

    /// Closes a stream that has ended, broken or sent nonsense, and schedules the next attempt.
    pub fn lose(&mut self, failure: &RequestError, context: &mut Context) {
        let is_busy = *failure == RequestError::StreamBusy;
        context.rate_limiter.record_outcome(self.game, if is_busy { Ok(()) } else { Err(failure) });
        if is_busy && context.now - *self.busy_since.get_or_insert(context.now) < BUSY_WAIT {
            self.close(context);
            self.state = ConnectionState::Waiting { until: context.now + BUSY_RETRY };
            return;
        }
        let mut wait = self.give_up(context);
        if failure.is_rate_limit() {
            context.rate_limited(failure);
            wait = too_many_requests::stream_wait(failure, self.clock, wait);
        } else if matches!(failure, RequestError::NotSent(_)) {
            // An attempt that reached nobody counts toward no limit.
            self.openings.pop_back();
            wait = if wait > seconds(15) { wait / 4 } else { wait };
        } else if self.openings.len() >= FREE_OPENINGS {
            wait = wait.max(SLOW_OPENING + wait / 4);
        }
        let problem = failure.to_string();
        // Warn once for an outage, not for every attempt.
        if self.problem.as_ref() == Some(&problem) {
            debug!("{} is still down: {problem}; next try in {wait:.1?}", self.name());
        } else {
            warn!("lost {}: {problem}; next try in {wait:.1?}", self.name());
        }
        self.problem = Some(problem);
        self.failing = true;
        self.state = ConnectionState::Waiting { until: context.now + wait };
        context.observe(Metric::Reconnect);
    }

    /// Drops the stream for good.
    pub fn close(&mut self, context: &mut Context) {
        context.actions.extend(self.request_id().map(Action::Close));
        self.state = ConnectionState::Closed;
    }

    /// Drops the stream until it is [woken](Reconnector::wake). A wait after a failure goes on meanwhile.
    pub fn park(&mut self, context: &mut Context) {
        let until = if let ConnectionState::Waiting { until } = self.state { until } else { context.now };
        if self.is_live() {
            self.reset_backoff();
        }
        self.close(context);
        self.state = ConnectionState::Parked { until };
    }

    pub fn wake(&mut self) {
        if let ConnectionState::Parked { until } = self.state {
            self.state = ConnectionState::Waiting { until };
            self.failing = false;
        }
    }

    pub fn advance(&mut self, priority: Priority, context: &mut Context) {
        let now = context.now;
        if self.request_id().is_some() && self.deadline().is_some_and(|deadline| now >= deadline) {
            self.lose(&RequestError::Interrupted("the server has gone silent".to_owned()), context);
        }
        if matches!(self.state, ConnectionState::Waiting { until } if now >= until)
            && context.rate_limiter.request_turn(Requester::Stream(self.game), priority, now)
        {
            self.open(context);
        }
    }

    /// When the stream is to be opened, or given up as silent.
    pub fn deadline(&self) -> Option<Time> {
        match self.state {
            ConnectionState::Waiting { until } => Some(until),
            ConnectionState::Opening { since, .. } => {
                Some(since + share_of(self.clock, 8, seconds(3), SILENCE))
            }
            ConnectionState::Live { heard, .. } => {
                Some(heard + share_of(self.clock, 4, SHORTEST_SILENCE, SILENCE))
            }
            ConnectionState::Parked { .. } | ConnectionState::Closed => None,
        }
    }

    fn open(&mut self, context: &mut Context) {
        if self.game.is_none() {
            self.openings.retain(|&opened| context.now - opened < OPENING_WINDOW);
            self.openings.push_back(context.now);
        }
        self.state = ConnectionState::Opening { request_id: context.open(self.game), since: context.now };
    }

    /// Closes the stream, counts a failure, and returns the backoff before the next attempt.
    fn give_up(&mut self, context: &mut Context) -> Duration {
        let lasting = if self.game.is_some() { seconds(5) } else { seconds(60) };
        if self.live_since().is_some_and(|since| context.now - since >= lasting) {
            self.backoff.reset();
        }
        self.close(context);
        self.backoff.next_wait_within(share_of(self.clock, 16, millis(400), Duration::MAX))
    }

    fn name(&self) -> &'static str {
        if self.game.is_some() { "the game's stream" } else { "the event stream" }
    }
}
