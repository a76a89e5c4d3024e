//! A game's own stream, and whether the game is denied by the server, reported over, or out of date.

use std::mem;
use std::time::Duration;

use super::stream_lock::StreamLock;
use crate::bot::Time;
use crate::bot::context::Context;
use crate::bot::http::rate_limiter::Priority;
use crate::bot::streams::reconnector::Reconnector;
use crate::bot::streams::scheduler::StreamState;
use crate::bot::time::{next_after, seconds};
use crate::wire::{GameId, RequestError};

/// How long the game's stream has to confirm an end that the event stream reported, before it is reopened.
const FINAL_STATE_TIMEOUT: Duration = seconds(2);
/// After the server has refused the game's stream this many times in a row, the game is dropped.
const DENIALS: u32 = 5;
/// How much longer a game with a running clock is retried, since a failing proxy refuses games too.
const DENIAL_GRACE: Duration = seconds(60);
/// How long the bot keeps retrying while the server says that another stream is open. This is long enough for
/// another instance to finish its games and exit. After that, the game is given up.
const LONGEST_BUSY: Duration = seconds(600);

pub struct GameStream {
    pub reconnector: Reconnector,
    pub stream_lock: StreamLock,
    denials: u32,
    /// When the number of denials reached `DENIALS`.
    denied_at: Option<Time>,
    /// When the event stream said that the game was over.
    reported_over: Option<Time>,
    /// Whether the stream has been reopened to check that report.
    report_checked: bool,
    /// The stream was closed to save requests, and no new one has sent the game's state since.
    out_of_date: bool,
}

impl GameStream {
    /// `is_joining` says that another instance may be playing the game.
    pub fn new(game: GameId, is_joining: bool, context: &mut Context) -> Self {
        Self {
            reconnector: Reconnector::new(Some(game), context),
            stream_lock: StreamLock::new(is_joining && context.server.replaces_streams),
            denials: 0,
            denied_at: None,
            reported_over: None,
            report_checked: false,
            out_of_date: false,
        }
    }

    pub fn state(&self) -> StreamState {
        match (self.reconnector.is_parked(), self.reconnector.is_live(), self.reconnector.is_failing()) {
            (true, ..) => StreamState::Parked,
            (_, true, _) => StreamState::Live,
            (.., true) => StreamState::Failing,
            _ => StreamState::Opening,
        }
    }

    pub fn is_out_of_date(&self) -> bool {
        self.out_of_date
    }

    pub fn is_reported_over(&self) -> bool {
        self.reported_over.is_some()
    }

    pub fn is_denied(&self) -> bool {
        self.denied_at.is_some()
    }

    pub fn report_over(&mut self, now: Time) {
        self.reported_over.get_or_insert(now);
    }

    /// Reopens a live stream to get the game's current state.
    pub fn check(&mut self, context: &mut Context) {
        if self.reconnector.is_live() {
            self.reconnector.refresh(context);
        }
    }

    pub fn park(&mut self, context: &mut Context) {
        self.reconnector.park(context);
        self.out_of_date = true;
    }

    /// Call when the stream has sent its `gameFull`. Returns whether the stream had been parked.
    pub fn go_live(&mut self, clock: Option<Duration>, context: &mut Context) -> bool {
        if let Some(requested) = self.reconnector.opening_since() {
            let round_trip = (context.now - requested).max(context.lag.worst());
            self.stream_lock.opened(round_trip, clock, context.now);
        }
        self.reconnector.go_live(context);
        self.denials = 0;
        self.denied_at = None;
        self.reported_over.take_if(|_| mem::take(&mut self.report_checked));
        mem::take(&mut self.out_of_date)
    }

    pub fn lose(&mut self, cause: &str, context: &mut Context) {
        self.reconnector.lose(&RequestError::Interrupted(cause.to_owned()), context);
    }

    /// Call when the server has closed the stream of a running game, as it does when another instance opens it.
    pub fn closed(&mut self, clock: Option<Duration>, context: &mut Context) {
        self.lose("the server closed it", context);
        if context.server.replaces_streams
            && let Some(longest) = self.stream_lock.lost(context.may_have_rival, clock, context.now)
        {
            self.reconnector.postpone(context.now + longest.mul_f64(0.5 + context.random.f64() / 2.0));
        }
    }

    pub fn allows_commands(&self, now: Time) -> bool {
        !self.is_reported_over()
            && !self.out_of_date
            && self.stream_lock.allows_commands(self.reconnector.is_live(), now)
    }

    /// Takes a failure, and says whether the server has now denied the game for too long.
    pub fn fail(&mut self, failure: &RequestError, clock_at_risk: bool, context: &mut Context) -> bool {
        let is_stuck = *failure == RequestError::StreamBusy
            && self.reconnector.busy_since().is_some_and(|since| context.now - since >= LONGEST_BUSY);
        self.denials = if failure.is_final() || is_stuck { self.denials + 1 } else { 0 };
        if self.denials >= DENIALS {
            let denied_at = *self.denied_at.get_or_insert(context.now);
            if !clock_at_risk || context.now >= denied_at + DENIAL_GRACE {
                return true;
            }
        }
        self.reconnector.lose(failure, context);
        false
    }

    pub fn advance(&mut self, priority: Priority, context: &mut Context) {
        if self.check_at().is_some_and(|moment| context.now >= moment) {
            self.report_checked = true;
            self.check(context);
        }
        self.reconnector.advance(priority, context);
    }

    pub fn deadline(&self, now: Time) -> Option<Time> {
        next_after(now, [self.reconnector.deadline(), self.check_at(), Some(self.stream_lock.deadline())])
    }

    fn check_at(&self) -> Option<Time> {
        self.reported_over.filter(|_| !self.report_checked).map(|reported| reported + FINAL_STATE_TIMEOUT)
    }
}
