//! Challenges: which to accept, which to keep waiting and which to decline.
//!
//! A slot is reserved when a challenge is accepted, not when its game starts, so a burst cannot pass
//! a limit. A reservation whose game never starts lapses.

mod policy;
mod slots;

use std::collections::VecDeque;
use std::time::Duration;

use tracing::{info, warn};

pub(super) use self::slots::{Seat, Slots};
use super::context::Context;
use super::outbox::Finished;
use super::settings::Challenges;
use super::time::seconds;
use super::{Observation, Request, Settings, Time};
use crate::wire::{Challenge, DeclineReason, GameId};

/// How long after the answer to an accept its game may take to start.
const RESERVATION: Duration = seconds(15);
/// How long bots are turned away after a 429 that names no time.
const BOT_CAP_PAUSE: Duration = seconds(600);
const BOT_CAP: &str = "the server limits games against bots";

struct Waiting {
    id: GameId,
    seat: Seat,
    since: Time,
}

struct Reservation {
    id: GameId,
    seat: Seat,
    /// `None` until the accept has been answered.
    lapses: Option<Time>,
}

#[derive(Default)]
pub(super) struct Lobby {
    pub slots: Slots,
    queue: VecDeque<Waiting>,
    reservations: Vec<Reservation>,
    no_bots_until: Time,
    closed: bool,
}

impl Lobby {
    pub fn queued(&self) -> usize {
        self.queue.len()
    }

    pub fn challenged(&mut self, challenge: &Challenge, settings: &Settings, context: &mut Context) {
        let id = challenge.id;
        // Pending challenges are repeated whenever the event stream is opened.
        if self.slots.holds(id) || self.queue.iter().any(|waiting| waiting.id == id) {
            return;
        }
        let (limits, seat) = (&settings.challenges, Seat::of_challenge(challenge));
        let waiting = self.queue.iter().filter(|waiting| waiting.seat.opponent == seat.opponent).count();
        // A rematch may overtake the news that the game before it is over.
        let playing = self.slots.games_of(seat.opponent).saturating_sub(challenge.rematch_of.iter().count());
        if let Err((reason, why)) = policy::judge(challenge, settings) {
            decline(id, seat, reason, why, context);
        } else if self.closed {
            decline(id, seat, DeclineReason::Later, "shutting down", context);
        } else if seat.bot && context.now < self.no_bots_until {
            decline(id, seat, DeclineReason::Later, BOT_CAP, context);
        } else if playing + waiting >= limits.max_games_per_opponent {
            decline(id, seat, DeclineReason::Later, "challenges.max_games_per_opponent", context);
        } else if self.slots.has_room_for(seat, limits) {
            self.accept(id, seat, context);
        } else if self.queue.len() < limits.queue {
            info!(challenge = %id, from = seat.name(), "challenge queued");
            self.queue.push_back(Waiting { id, seat, since: context.now });
        } else {
            decline(id, seat, DeclineReason::Later, "no slot, and the queue is full", context);
        }
    }

    /// The challenge was cancelled, or declined by somebody else who holds the account.
    pub fn withdrawn(&mut self, id: GameId, context: &mut Context) {
        self.queue.retain(|waiting| waiting.id != id);
        context.outbox.withdraw(&Request::Accept(id));
        self.release(id);
    }

    /// The game now looks after its own seat.
    pub fn started(&mut self, id: GameId) {
        self.queue.retain(|waiting| waiting.id != id);
        self.reservations.retain(|reservation| reservation.id != id);
    }

    pub fn accept_answered(&mut self, id: GameId, finished: &Finished, context: &mut Context) {
        let limit = finished.result.as_ref().err().filter(|failure| failure.is_rate_limit());
        let reservation = self.reservations.iter_mut().find(|reservation| reservation.id == id);
        match (limit, reservation) {
            // Lichess caps the games between bots for the day, which must not hold up people.
            (Some(limit), Some(reservation)) if reservation.seat.bot => {
                context.outbox.hold(context.now, None);
                self.no_bots_until = context.now + limit.retry_after().unwrap_or(BOT_CAP_PAUSE);
                decline(id, reservation.seat, DeclineReason::Later, BOT_CAP, context);
                self.release(id);
            }
            (Some(limit), reservation) => {
                context.outbox.hold(context.now, limit.retry_after());
                if reservation.is_some() {
                    context.outbox.push(Request::Accept(id), context.now);
                }
            }
            (None, Some(reservation)) if finished.result.is_ok() || finished.in_doubt => {
                reservation.lapses = Some(context.now + RESERVATION);
            }
            (None, _) => self.release(id),
        }
    }

    /// Turns away every challenge not yet accepted, and all that follow.
    pub fn close(&mut self, context: &mut Context) {
        self.closed = true;
        for Waiting { id, seat, .. } in self.queue.drain(..) {
            decline(id, seat, DeclineReason::Later, "shutting down", context);
        }
        let reserved: Vec<GameId> = self.reservations.iter().map(|reservation| reservation.id).collect();
        for id in reserved {
            if context.outbox.withdraw(&Request::Accept(id)) {
                context.outbox.push(Request::Decline(id, DeclineReason::Later), context.now);
                self.release(id);
            }
        }
    }

    /// Nothing is accepted while `connected` is false, since the game's start would go unheard.
    pub fn advance(&mut self, limits: &Challenges, connected: bool, context: &mut Context) {
        let lapsed = |reservation: &Reservation| reservation.lapses.is_some_and(|end| context.reached(end));
        if let Some(index) = self.reservations.iter().position(lapsed) {
            let id = self.reservations[index].id;
            warn!(challenge = %id, "an accepted challenge never became a game; its slot is free again");
            self.release(id);
            context.outbox.push(Request::ListGames, context.now);
            return self.advance(limits, connected, context);
        }
        for _ in 0..self.queue.len() {
            let Some(waiting) = self.queue.pop_front() else { break };
            if connected && self.slots.has_room_for(waiting.seat, limits) {
                self.accept(waiting.id, waiting.seat, context);
            } else if context.reached(waiting.since + limits.queue_wait) {
                decline(waiting.id, waiting.seat, DeclineReason::Later, "no slot came free", context);
            } else {
                self.queue.push_back(waiting);
            }
        }
    }

    fn accept(&mut self, id: GameId, seat: Seat, context: &mut Context) {
        info!(challenge = %id, from = seat.name(), "challenge accepted");
        self.slots.set(id, Some(seat));
        self.reservations.push(Reservation { id, seat, lapses: None });
        context.outbox.push(Request::Accept(id), context.now);
        context.observe(Observation::ChallengeAccepted);
    }

    fn release(&mut self, id: GameId) {
        if let Some(index) = self.reservations.iter().position(|reservation| reservation.id == id) {
            self.reservations.swap_remove(index);
            self.slots.set(id, None);
        }
    }
}

fn decline(id: GameId, seat: Seat, reason: DeclineReason, why: &str, context: &mut Context) {
    info!(challenge = %id, from = seat.name(), reason = reason.key(), "challenge declined: {why}");
    context.outbox.push(Request::Decline(id, reason), context.now);
    context.observe(Observation::ChallengeDeclined(reason));
}
