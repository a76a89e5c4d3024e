//! Sends a game's commands one at a time, and tracks each until the stream shows its outcome.
//!
//! A move request names no position, so the server applies it to whichever position is current. Hence a command
//! with an unknown outcome is settled only by a `gameFull` from a stream opened after it. The sender never
//! retries: it reports the outcome, and the controller decides again from the current state.

use std::time::Duration;

use tracing::{debug, warn};

use super::view::StateDiff;
use crate::bot::context::Context;
use crate::bot::http::rate_limiter::{Priority, Requester};
use crate::bot::http::too_many_requests;
use crate::bot::streams::reconnector::Reconnector;
use crate::bot::time::{millis, next_after, seconds, share_of};
use crate::bot::{Backoff, GameCommand, Request, RequestId, Time};
use crate::wire::{GameId, RequestError};

/// How long to keep waiting for the HTTP reply to a move that the stream has already shown.
const LATE_REPLY: Duration = millis(200);

/// What became of a command.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CommandOutcome {
    Done,
    /// The server answered, with success or an error, but the game did not change.
    NoEffect,
    /// The command did not reach the server, and may be sent again.
    Lost,
}

/// How far the command in flight has got.
enum CommandState {
    Free,
    Sent(RequestId),
    /// The server answered 200, and the stream has yet to show the effect.
    Confirming {
        until: Time,
    },
    /// The stream must be reopened to learn more. This outcome applies unless the new stream shows the effect.
    NeedsRefresh(CommandOutcome),
    Refreshing(CommandOutcome),
    Settled(CommandOutcome),
}

/// Holds the one command that a game may have in flight.
pub struct CommandSender {
    game: GameId,
    state: CommandState,
    command: Option<GameCommand>,
    sent: Time,
    shown: Option<Time>,
    not_before: Time,
    /// The end of the wait after a 429. Unlike the backoff, a new position does not reset it.
    limited_until: Time,
    backoff: Backoff,
    clock: Option<Duration>,
}

impl CommandSender {
    pub fn new(game: GameId, context: &mut Context) -> Self {
        Self {
            game,
            state: CommandState::Free,
            command: None,
            sent: context.now,
            shown: None,
            not_before: context.now,
            limited_until: context.now,
            backoff: Backoff::new(millis(250), seconds(60), context.random.u64(..)),
            clock: None,
        }
    }

    /// Sets the bot's clock while it may be running. Timeouts and backoffs shrink with the clock.
    pub fn set_clock(&mut self, clock: Option<Duration>) {
        self.clock = clock;
    }

    pub fn is_free(&self) -> bool {
        matches!(self.state, CommandState::Free)
    }

    /// Whether a command may be sent now. If only the rate limit prevents it, the game joins the rate limiter's
    /// queue.
    pub fn request_turn(&self, priority: Priority, context: &mut Context) -> bool {
        self.is_free()
            && context.now >= self.not_before.max(self.limited_until)
            && context.rate_limiter.request_turn(Requester::Commands(self.game), priority, context.now)
    }

    pub fn send(&mut self, command: GameCommand, context: &mut Context) {
        debug!("sending {command}");
        let timeout = share_of(self.clock, 4, seconds(2), seconds(10));
        let request_id = context.send(Some(self.game), Request::Play(self.game, command.clone()), timeout);
        self.state = CommandState::Sent(request_id);
        self.command = Some(command);
        self.sent = context.now;
        self.shown = None;
    }

    pub fn answered(
        &mut self,
        request_id: RequestId,
        result: Result<(), RequestError>,
        context: &mut Context,
    ) {
        if !matches!(self.state, CommandState::Sent(sent) if sent == request_id) {
            return;
        }
        self.state = match result {
            _ if self.shown.is_some() => CommandState::Settled(CommandOutcome::Done),
            // The stream says nothing of a declined draw, or of an offer that came too soon.
            Ok(()) if matches!(self.command, Some(GameCommand::Draw(_))) => {
                CommandState::Settled(CommandOutcome::Done)
            }
            Ok(()) => CommandState::Confirming {
                until: context.now + share_of(self.clock, 8, seconds(1), seconds(3)),
            },
            Err(failure) => self.failed(&failure, context),
        };
    }

    fn failed(&mut self, failure: &RequestError, context: &mut Context) -> CommandState {
        if let Some(command) = &self.command {
            warn!("{command} failed: {failure}");
        }
        if failure.is_rate_limit() {
            context.rate_limited(failure);
            self.limited_until =
                context.now + too_many_requests::command_wait(failure, self.clock, &mut self.backoff);
            CommandState::Settled(CommandOutcome::Lost)
        } else if failure.is_final() {
            CommandState::NeedsRefresh(CommandOutcome::NoEffect)
        } else if failure.may_have_acted() {
            CommandState::NeedsRefresh(CommandOutcome::Lost)
        } else {
            self.back_off(context.now);
            CommandState::Settled(CommandOutcome::Lost)
        }
    }

    /// Checks whether a new state shows the command's effect. Returns the network lag if it shows our move being
    /// played.
    pub fn observe(&mut self, change: StateDiff, now: Time) -> Option<Duration> {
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

    /// Call after a `gameFull` has been passed to [`Self::observe`].
    pub fn refreshed(&mut self) {
        if let CommandState::Refreshing(outcome) = self.state {
            self.state = CommandState::Settled(outcome);
        }
    }

    /// Resets the backoff, because the position has changed.
    pub fn reset_backoff(&mut self) {
        self.backoff.reset();
        self.not_before = Time::default();
    }

    /// Returns the last command and its outcome as soon as that is known.
    pub fn advance(
        &mut self,
        reconnector: &mut Reconnector,
        context: &mut Context,
    ) -> Option<(GameCommand, CommandOutcome)> {
        let is_move = matches!(self.command, Some(GameCommand::Move { .. }));
        let outcome = match (&self.state, self.shown) {
            (CommandState::Free, _) => return None,
            (CommandState::Sent(_), Some(shown)) if is_move && context.now >= shown + LATE_REPLY => {
                CommandOutcome::Done
            }
            (CommandState::Sent(_), _) => return None,
            (_, Some(_)) => CommandOutcome::Done,
            (&CommandState::Settled(outcome), None) => outcome,
            (&CommandState::Confirming { until }, None) if context.now >= until => {
                return self.refresh(CommandOutcome::NoEffect, reconnector, context);
            }
            (&CommandState::NeedsRefresh(outcome), None) => {
                return self.refresh(outcome, reconnector, context);
            }
            (CommandState::Confirming { .. } | CommandState::Refreshing(_), None) => return None,
        };
        self.state = CommandState::Free;
        self.command.take().map(|command| (command, outcome))
    }

    /// When the current wait ends: for a reply, for the stream, or before the next command.
    pub fn deadline(&self, now: Time) -> Option<Time> {
        let moment = match self.state {
            CommandState::Free => Some(self.not_before.max(self.limited_until)),
            CommandState::Sent(_) => self.shown.map(|shown| shown + LATE_REPLY),
            CommandState::Confirming { until } => Some(until),
            CommandState::NeedsRefresh(_) | CommandState::Refreshing(_) | CommandState::Settled(_) => None,
        };
        next_after(now, [moment])
    }

    fn refresh(
        &mut self,
        outcome: CommandOutcome,
        reconnector: &mut Reconnector,
        context: &mut Context,
    ) -> Option<(GameCommand, CommandOutcome)> {
        reconnector.refresh(context);
        self.back_off(context.now);
        self.state = CommandState::Refreshing(outcome);
        None
    }

    fn back_off(&mut self, now: Time) {
        self.not_before =
            now + self.backoff.next_wait_within(share_of(self.clock, 16, millis(250), Duration::MAX));
    }
}
