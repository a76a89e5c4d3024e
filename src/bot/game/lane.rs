//! A game's own lane: one command at a time, each followed until the stream shows what became of it.
//!
//! A move names no position, so the server applies it to whichever is current. Hence a command whose
//! fate is unknown is settled only by a `gameFull` from a stream opened after it. The lane never
//! repeats anything: it reports the outcome, and the conductor decides afresh from the state.

use std::time::Duration;

use tracing::{debug, warn};

use super::view::Change;
use crate::bot::context::Context;
use crate::bot::link::Link;
use crate::bot::time::{millis, next_after, seconds, share_of};
use crate::bot::traffic::{Need, Sender};
use crate::bot::{Backoff, Failure, GameCommand, Request, RequestId, Time};
use crate::wire::GameId;

/// How long the lane still waits for the reply to a move that the stream has already shown.
const LATE_REPLY: Duration = millis(200);

/// What became of a command.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Done,
    /// The server said yes or no, and nothing came of it.
    NoEffect,
    /// It did not reach the server, and may be sent again.
    Lost,
}

enum State {
    Free,
    Sent(RequestId),
    /// The server said yes, and the stream has yet to agree.
    Confirming {
        until: Time,
    },
    /// The stream must be reopened to learn more. The outcome stands unless it then shows the effect.
    Doubtful(Outcome),
    Refreshing(Outcome),
    Settled(Outcome),
}

pub struct CommandLane {
    game: GameId,
    state: State,
    command: Option<GameCommand>,
    sent: Time,
    shown: Option<Time>,
    not_before: Time,
    /// The end of a wait that the server asked for, which nothing cuts short.
    limited_until: Time,
    backoff: Backoff,
    clock: Option<Duration>,
}

impl CommandLane {
    pub fn new(game: GameId, context: &mut Context) -> Self {
        Self {
            game,
            state: State::Free,
            command: None,
            sent: context.now,
            shown: None,
            not_before: context.now,
            limited_until: context.now,
            backoff: Backoff::new(millis(250), seconds(60), context.random.u64(..)),
            clock: None,
        }
    }

    /// The bot's clock while it may be running. It bounds every wait that is ours to choose.
    pub fn set_clock(&mut self, clock: Option<Duration>) {
        self.clock = clock;
    }

    pub fn is_free(&self) -> bool {
        matches!(self.state, State::Free)
    }

    /// Asks leave to send one command now. If only the traffic is in the way, the game is put in line.
    pub fn request_turn(&self, need: Need, context: &mut Context) -> bool {
        self.is_free()
            && context.now >= self.not_before.max(self.limited_until)
            && context.traffic.request_turn(Sender::Commands(self.game), need, context.now)
    }

    pub fn send(&mut self, command: GameCommand, context: &mut Context) {
        debug!("sending {command}");
        let timeout = share_of(self.clock, 4, seconds(2), seconds(10));
        let request_id = context.send(Some(self.game), Request::Play(self.game, command.clone()), timeout);
        (self.state, self.command, self.sent, self.shown) =
            (State::Sent(request_id), Some(command), context.now, None);
    }

    pub fn answered(&mut self, request_id: RequestId, result: Result<(), Failure>, context: &mut Context) {
        if !matches!(self.state, State::Sent(sent) if sent == request_id) {
            return;
        }
        self.state = match result {
            _ if self.shown.is_some() => State::Settled(Outcome::Done),
            // The stream says nothing of a declined draw, or of an offer that came too soon.
            Ok(()) if matches!(self.command, Some(GameCommand::Draw(_))) => State::Settled(Outcome::Done),
            Ok(()) => {
                State::Confirming { until: context.now + share_of(self.clock, 8, seconds(1), seconds(3)) }
            }
            Err(failure) => self.failed(&failure, context),
        };
    }

    fn failed(&mut self, failure: &Failure, context: &mut Context) -> State {
        if let Some(command) = &self.command {
            warn!("{command} failed: {failure}");
        }
        if failure.is_rate_limit() {
            context.rate_limited(failure.retry_after());
            let cap = share_of(self.clock, 8, millis(500), Duration::MAX);
            let wait = failure.retry_after().unwrap_or_else(|| match self.clock {
                Some(_) => (self.backoff.next_wait() * 8).min(cap),
                None => seconds(60),
            });
            self.limited_until = context.now + wait.max(millis(250));
            State::Settled(Outcome::Lost)
        } else if failure.is_final() {
            State::Doubtful(Outcome::NoEffect)
        } else if failure.may_have_acted() {
            State::Doubtful(Outcome::Lost)
        } else {
            self.back_off(context.now);
            State::Settled(Outcome::Lost)
        }
    }

    /// Takes news from the stream. Returns the lag if it shows a move that took the ordinary way.
    pub fn observe(&mut self, change: Change, now: Time) -> Option<Duration> {
        let command = self.command.as_ref().filter(|_| self.shown.is_none())?;
        let shows = match command {
            GameCommand::Move { .. } => change.moved,
            GameCommand::Takeback(true) => change.taken_back || change.we_propose,
            GameCommand::Takeback(false) => change.taken_back || !(change.we_propose || change.they_propose),
            // These show as the end of the game.
            GameCommand::Draw(_) | GameCommand::Abort | GameCommand::Resign | GameCommand::ClaimVictory => {
                false
            }
        };
        self.shown = shows.then_some(now);
        (shows && matches!(command, GameCommand::Move { .. }) && !change.taken_back).then(|| now - self.sent)
    }

    /// A `gameFull` has been observed.
    pub fn refreshed(&mut self) {
        if let State::Refreshing(outcome) = self.state {
            self.state = State::Settled(outcome);
        }
    }

    /// The position has changed, so earlier failures no longer count.
    pub fn start_afresh(&mut self) {
        self.backoff.reset();
        self.not_before = Time::default();
    }

    /// Returns the last command and its outcome as soon as that is known.
    pub fn advance(&mut self, link: &mut Link, context: &mut Context) -> Option<(GameCommand, Outcome)> {
        let is_move = matches!(self.command, Some(GameCommand::Move { .. }));
        let outcome = match (&self.state, self.shown) {
            (State::Free, _) => return None,
            (State::Sent(_), Some(shown)) if is_move && context.now >= shown + LATE_REPLY => Outcome::Done,
            (State::Sent(_), _) => return None,
            (_, Some(_)) => Outcome::Done,
            (&State::Settled(outcome), None) => outcome,
            (&State::Confirming { until }, None) if context.now >= until => {
                return self.refresh(Outcome::NoEffect, link, context);
            }
            (&State::Doubtful(outcome), None) => return self.refresh(outcome, link, context),
            (State::Confirming { .. } | State::Refreshing(_), None) => return None,
        };
        self.state = State::Free;
        self.command.take().map(|command| (command, outcome))
    }

    /// When a wait ends, for a reply, for the stream, or before the next command.
    pub fn deadline(&self, now: Time) -> Option<Time> {
        let moment = match self.state {
            State::Free => Some(self.not_before.max(self.limited_until)),
            State::Sent(_) => self.shown.map(|shown| shown + LATE_REPLY),
            State::Confirming { until } => Some(until),
            State::Doubtful(_) | State::Refreshing(_) | State::Settled(_) => None,
        };
        next_after(now, [moment])
    }

    fn refresh(
        &mut self,
        outcome: Outcome,
        link: &mut Link,
        context: &mut Context,
    ) -> Option<(GameCommand, Outcome)> {
        link.refresh(context);
        self.back_off(context.now);
        self.state = State::Refreshing(outcome);
        None
    }

    fn back_off(&mut self, now: Time) {
        self.not_before =
            now + self.backoff.next_wait_within(share_of(self.clock, 16, millis(250), Duration::MAX));
    }
}
