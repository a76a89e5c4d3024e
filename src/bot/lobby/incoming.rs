//! Challenges to the bot that it is willing to play: accepted at once, or queued for a slot.
//!
//! A slot is reserved when a challenge is accepted, not when its game starts, so a burst cannot pass
//! a limit. A reservation whose game never starts lapses.

use std::collections::VecDeque;
use std::mem;
use std::time::Duration;

use tracing::{debug, info, warn};

use super::slots::{Seat, Slots};
use super::throttle::Throttle;
use crate::bot::context::Context;
use crate::bot::outbox::Finished;
use crate::bot::time::{next_after, seconds};
use crate::bot::{Failure, Metric, Request, Settings, Time};
use crate::wire::{Challenge, DeclineReason, GameId, UserId};

/// How long after the answer to an accept its game may take to start.
const RESERVATION: Duration = seconds(15);
/// How long bots are turned away after a 429 that names no time.
const BOT_CAP_PAUSE: Duration = seconds(600);
pub const BOT_CAP: &str = "the server limits games against bots";

struct Waiting {
    id: GameId,
    seat: Seat,
    since: Time,
    /// When the event stream last mentioned it.
    heard: Time,
    /// A new event stream does not repeat a rematch offer.
    is_rematch: bool,
}

struct Reservation {
    id: GameId,
    seat: Seat,
    /// `None` until the accept has been answered.
    lapses: Option<Time>,
}

impl Reservation {
    fn has_lapsed(&self, now: Time) -> bool {
        self.lapses.is_some_and(|end| now >= end)
    }
}

#[derive(Default)]
pub struct Incoming {
    queue: VecDeque<Waiting>,
    reservations: Vec<Reservation>,
    throttle: Throttle,
}

impl Incoming {
    pub fn queued(&self) -> usize {
        self.queue.len()
    }

    /// Notes that a challenge is still pending, and says whether it is in the queue.
    pub fn heard_again(&mut self, id: GameId, now: Time) -> bool {
        self.queue.iter_mut().find(|waiting| waiting.id == id).map(|waiting| waiting.heard = now).is_some()
    }

    /// Drops the challenges that were not mentioned since `moment`, whose cancellation we must have missed.
    pub fn forget_unheard(&mut self, moment: Time) {
        self.queue.retain(|waiting| {
            let is_gone = waiting.heard < moment && !waiting.is_rematch;
            if is_gone {
                debug!(challenge = %waiting.id, "the challenge is gone");
            }
            !is_gone
        });
    }

    /// Drops the challenge that `challenge` replaces. Lichess cancels a player's earlier challenge without
    /// saying so, and on pychess they have left its page. Our own server keeps both.
    pub fn drop_replaced(&mut self, challenge: &Challenge, slots: &mut Slots, context: &mut Context) {
        let Some(player) = replacing_player(challenge) else { return };
        self.queue.retain(|waiting| {
            let is_replaced = waiting.seat.opponent == Some(player) && !waiting.is_rematch;
            if is_replaced {
                info!(challenge = %waiting.id, from = %player, "challenge replaced by a newer one");
            }
            !is_replaced
        });
        let unsent = self.reservations.extract_if(.., |reservation| {
            reservation.seat.opponent == Some(player)
                && reservation.lapses.is_none()
                && context.outbox.withdraw(&Request::Accept(reservation.id))
        });
        for Reservation { id, .. } in unsent {
            self.throttle.excuse(id);
            slots.set(id, None);
        }
    }

    pub fn admit(
        &mut self,
        challenge: &Challenge,
        slots: &mut Slots,
        settings: &Settings,
        context: &mut Context,
    ) {
        let (id, seat, now) = (challenge.id, Seat::of_challenge(challenge), context.now);
        let waiting = self.queue.iter().filter(|waiting| waiting.seat.opponent == seat.opponent).count();
        let is_rematch = challenge.rematch_of.is_some();
        // The challenge may have overtaken the news that their last game is over, or that it has replaced one
        // that is being accepted. It then waits for that news in the queue.
        let is_accepting = |it: &Reservation| it.seat.opponent == seat.opponent && it.lapses.is_none();
        let may_replace = replacing_player(challenge).is_some() && self.reservations.iter().any(is_accepting);
        let may_be_over = is_rematch || may_replace || !context.server.tracks_games;
        let playing = slots.games_of(seat.opponent).saturating_sub(may_be_over.into());
        if self.throttle.holds_back(seat.opponent, |game| slots.holds(game), now) {
            decline(id, seat, DeclineReason::Later, "their last games were all aborted", context);
        } else if slots.has_left_too_many(seat, settings) {
            decline(id, seat, DeclineReason::Later, "they have left too many games without a clock", context);
        } else if playing + waiting >= settings.challenges.max_games_per_opponent {
            decline(id, seat, DeclineReason::Later, "challenges.max_games_per_opponent", context);
        } else {
            match slots.obstacle(seat, settings) {
                None => self.accept(id, seat, slots, context),
                Some(why) if self.queue.len() < settings.challenges.queue => {
                    info!(challenge = %id, from = seat.name(), "challenge queued: {why}");
                    self.queue.push_back(Waiting { id, seat, since: now, heard: now, is_rematch });
                }
                Some(why) => {
                    decline(id, seat, DeclineReason::Later, &format!("{why}, and the queue is full"), context)
                }
            }
        }
    }

    /// The challenge was cancelled, or declined by somebody else who holds the account.
    pub fn withdrawn(&mut self, id: GameId, slots: &mut Slots, context: &mut Context) {
        self.queue.retain(|waiting| waiting.id != id);
        context.outbox.withdraw(&Request::Accept(id));
        self.release(id, slots);
    }

    /// The game now looks after its own seat. Returns the one that was reserved for it.
    pub fn started(&mut self, id: GameId) -> Option<Seat> {
        self.queue.retain(|waiting| waiting.id != id);
        self.take_reservation(id)
    }

    pub fn overdue(&self, now: Time) -> Vec<(GameId, Seat)> {
        let overdue = self.reservations.iter().filter(|reservation| reservation.has_lapsed(now));
        overdue.map(|reservation| (reservation.id, reservation.seat)).collect()
    }

    /// Both sides have moved.
    pub fn under_way(&mut self, id: GameId) {
        self.throttle.under_way(id);
    }

    /// Takes the answer to an accept. Returns for how long, if it shows that no bot can be played.
    pub fn accept_answered(
        &mut self,
        id: GameId,
        finished: &Finished,
        slots: &mut Slots,
        context: &mut Context,
    ) -> Option<Duration> {
        let failure = finished.result.as_ref().err();
        let limit = failure.filter(|failure| failure.is_rate_limit());
        let reservation = self.reservations.iter_mut().find(|reservation| reservation.id == id);
        // A bare 429 about a bot may be the cap too, whose hours must not be waited out by people.
        let of_a_bot = reservation.as_ref().is_some_and(|reservation| reservation.seat.bot);
        if let Some(limit) = limit {
            context.outbox.hold(context.now, limit.retry_after().filter(|_| !of_a_bot));
        }
        let reservation = reservation?;
        let cap = match (failure, limit) {
            (Some(&Failure::BotCap { ours, wait }), _) => ours.then_some(wait),
            (_, Some(limit)) if of_a_bot => Some(limit.retry_after().unwrap_or(BOT_CAP_PAUSE)),
            (_, Some(_)) => {
                context.outbox.push(Request::Accept(id), context.now);
                return None;
            }
            (Some(failure), None) if !finished.in_doubt => {
                if failure.status() != Some(404) {
                    self.throttle.excuse(id);
                }
                self.release(id, slots);
                return None;
            }
            (_, None) => {
                reservation.lapses = Some(context.now + RESERVATION);
                return None;
            }
        };
        decline(id, reservation.seat, DeclineReason::Later, BOT_CAP, context);
        self.throttle.excuse(id);
        self.release(id, slots);
        cap
    }

    /// Declines every challenge that `picks`, unless its acceptance has been sent.
    pub fn turn_away(
        &mut self,
        picks: impl Fn(&Seat) -> bool,
        (reason, why): (DeclineReason, &str),
        slots: &mut Slots,
        context: &mut Context,
    ) {
        for Waiting { id, seat, .. } in self.queue.iter().filter(|waiting| picks(&waiting.seat)) {
            decline(*id, *seat, reason, why, context);
        }
        self.queue.retain(|waiting| !picks(&waiting.seat));
        for reservation in mem::take(&mut self.reservations) {
            let Reservation { id, seat, .. } = reservation;
            if picks(&seat) && context.outbox.withdraw(&Request::Accept(id)) {
                decline(id, seat, reason, why, context);
                self.throttle.excuse(id);
                slots.set(id, None);
            } else {
                self.reservations.push(reservation);
            }
        }
    }

    /// Nothing is accepted while `connected` is false, since the game's start would go unheard.
    pub fn advance(
        &mut self,
        connected: bool,
        slots: &mut Slots,
        settings: &Settings,
        context: &mut Context,
    ) {
        let now = context.now;
        for Reservation { id, .. } in
            self.reservations.extract_if(.., |reservation| reservation.has_lapsed(now))
        {
            warn!(challenge = %id, "an accepted challenge never became a game; its slot is free again");
            slots.set(id, None);
            self.throttle.excuse(id);
            context.list_games();
        }
        for _ in 0..self.queue.len() {
            let Some(waiting) = self.queue.pop_front() else { break };
            let obstacle = slots.obstacle(waiting.seat, settings).or((!connected).then_some("not connected"));
            match obstacle {
                None => self.accept(waiting.id, waiting.seat, slots, context),
                Some(why) if now >= waiting.since + settings.challenges.queue_wait => {
                    decline(waiting.id, waiting.seat, DeclineReason::Later, why, context);
                }
                Some(_) => self.queue.push_back(waiting),
            }
        }
    }

    pub fn deadline(&self, settings: &Settings, now: Time) -> Option<Time> {
        let queue = self.queue.front().map(|waiting| waiting.since + settings.challenges.queue_wait);
        next_after(now, self.reservations.iter().map(|reservation| reservation.lapses).chain([queue]))
    }

    fn accept(&mut self, id: GameId, seat: Seat, slots: &mut Slots, context: &mut Context) {
        info!(challenge = %id, from = seat.name(), "challenge accepted");
        slots.set(id, Some(seat));
        self.reservations.push(Reservation { id, seat, lapses: None });
        self.throttle.accepted(id, seat.opponent, context.now);
        context.outbox.push(Request::Accept(id), context.now);
        context.observe(Metric::ChallengeAccepted);
    }

    fn release(&mut self, id: GameId, slots: &mut Slots) {
        if self.take_reservation(id).is_some() {
            slots.set(id, None);
        }
    }

    fn take_reservation(&mut self, id: GameId) -> Option<Seat> {
        let index = self.reservations.iter().position(|reservation| reservation.id == id)?;
        Some(self.reservations.remove(index).seat)
    }
}

/// The player whose earlier challenge, if they have one, is replaced by this one.
fn replacing_player(challenge: &Challenge) -> Option<UserId> {
    let replaces = challenge.trap_rules.is_none() && challenge.rematch_of.is_none();
    challenge.challenger.as_ref().filter(|_| replaces)?.id
}

pub fn decline(id: GameId, seat: Seat, reason: DeclineReason, why: &str, context: &mut Context) {
    info!(challenge = %id, from = seat.name(), reason = reason.key(), "challenge declined: {why}");
    context.outbox.push(Request::Decline(id, reason), context.now);
    context.observe(Metric::ChallengeDeclined(reason));
}
