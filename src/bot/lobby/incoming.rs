//! Challenges to the bot that it is willing to play: accepted at once, or queued for a slot.
//!
//! A slot is reserved when a challenge is accepted, not when its game starts, so a burst of challenges cannot
//! exceed a limit. A reservation expires if its game never starts.

use std::collections::VecDeque;
use std::mem;
use std::time::Duration;

use tracing::{debug, info, warn};

use super::policy::reason_for;
use super::slots::{SlotUsage, Slots};
use super::throttle::AbortThrottle;
use crate::bot::context::Context;
use crate::bot::http::outbox::FinishedRequest;
use crate::bot::http::too_many_requests;
use crate::bot::time::{next_after, seconds};
use crate::bot::{Action, Metric, Request, Settings, Time};
use crate::wire::{Challenge, DeclineReason, GameId, RequestError, UserId};

/// How long a game may take to start after the server has answered our accept.
const RESERVATION: Duration = seconds(15);
pub const BOT_CAP: &str = "the server limits games against bots";

/// A challenge that is waiting for a free slot.
struct QueuedChallenge {
    id: GameId,
    slot: SlotUsage,
    since: Time,
    /// When the event stream last mentioned the challenge.
    heard: Time,
    /// A new event stream does not repeat a rematch offer.
    is_rematch: bool,
}

/// The slot held for an accepted challenge whose game has not started yet.
struct Reservation {
    id: GameId,
    slot: SlotUsage,
    /// When the reservation expires. `None` until the server has answered our accept.
    expires: Option<Time>,
}

impl Reservation {
    fn has_expired(&self, now: Time) -> bool {
        self.expires.is_some_and(|end| now >= end)
    }
}

/// The challenges to the bot that are queued, or accepted but not yet started.
#[derive(Default)]
pub struct IncomingChallenges {
    queue: VecDeque<QueuedChallenge>,
    reservations: Vec<Reservation>,
    throttle: AbortThrottle,
}

impl IncomingChallenges {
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

    /// Drops the same player's earlier challenge. Lichess cancels it without saying so, and on pychess the
    /// player has left its page. The built-in server keeps both challenges.
    pub fn drop_replaced(&mut self, challenge: &Challenge, slots: &mut Slots, context: &mut Context) {
        let Some(player) = replacing_player(challenge) else { return };
        self.queue.retain(|waiting| {
            let is_replaced = waiting.slot.opponent == Some(player) && !waiting.is_rematch;
            if is_replaced {
                info!(challenge = %waiting.id, from = %player, "challenge replaced by a newer one");
            }
            !is_replaced
        });
        let unsent = self.reservations.extract_if(.., |reservation| {
            reservation.slot.opponent == Some(player)
                && reservation.expires.is_none()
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
        let (id, slot, now) = (challenge.id, SlotUsage::of_challenge(challenge), context.now);
        let waiting = self.queue.iter().filter(|waiting| waiting.slot.opponent == slot.opponent).count();
        let is_rematch = challenge.rematch_of.is_some();
        // This challenge may arrive before the news that the player's last game is over, or that it has replaced
        // a challenge that we are accepting. It then waits in the queue for that news.
        let is_accepting = |it: &Reservation| it.slot.opponent == slot.opponent && it.expires.is_none();
        let may_replace = replacing_player(challenge).is_some() && self.reservations.iter().any(is_accepting);
        let may_be_over = is_rematch || may_replace || !context.server.tracks_games;
        let playing = slots.games_of(slot.opponent).saturating_sub(may_be_over.into());
        if self.throttle.holds_back(slot.opponent, |game| slots.holds(game), now) {
            let reason = reason_for(challenge, DeclineReason::TooManyAborts);
            decline(id, slot, reason, "their last games were all aborted", context);
        } else if slots.has_left_too_many(slot, settings) {
            let reason = reason_for(challenge, DeclineReason::TooManyUnfinished);
            decline(id, slot, reason, "they have left too many games without a clock", context);
        } else if playing + waiting >= settings.challenges.max_games_per_opponent {
            let reason = reason_for(challenge, DeclineReason::AlreadyPlaying);
            decline(id, slot, reason, "challenges.max_games_per_opponent", context);
        } else {
            // A challenge that waits for its own player's game to end takes no place in the queue from others.
            let is_free = |it: &&QueuedChallenge| {
                slots.games_of(it.slot.opponent) < settings.challenges.max_games_per_opponent
            };
            let queued = self.queue.iter().filter(is_free).count();
            match slots.blocking_limit(slot, settings) {
                None => self.accept(id, slot, slots, context),
                Some(why) if queued < settings.challenges.queue => {
                    info!(challenge = %id, from = slot.name(), "challenge queued: {why}");
                    self.queue.push_back(QueuedChallenge { id, slot, since: now, heard: now, is_rematch });
                }
                Some(why) => {
                    decline(id, slot, DeclineReason::Later, &format!("{why}, and the queue is full"), context)
                }
            }
        }
    }

    /// Forgets a challenge that was cancelled, or declined by somebody else who uses the account.
    pub fn withdrawn(&mut self, id: GameId, slots: &mut Slots, context: &mut Context) {
        self.queue.retain(|waiting| waiting.id != id);
        context.outbox.withdraw(&Request::Accept(id));
        self.release(id, slots);
    }

    /// Forgets a challenge whose game has started, and returns the slot that was reserved for it.
    pub fn started(&mut self, id: GameId) -> Option<SlotUsage> {
        self.queue.retain(|waiting| waiting.id != id);
        self.take_reservation(id)
    }

    pub fn overdue(&self, now: Time) -> Vec<(GameId, SlotUsage)> {
        let overdue = self.reservations.iter().filter(|reservation| reservation.has_expired(now));
        overdue.map(|reservation| (reservation.id, reservation.slot)).collect()
    }

    /// Call when both sides have moved in the game, which then no longer counts as aborted.
    pub fn under_way(&mut self, id: GameId) {
        self.throttle.under_way(id);
    }

    /// Takes the answer to an accept. If it shows that the server allows no games against bots, returns for how
    /// long.
    pub fn accept_answered(
        &mut self,
        id: GameId,
        finished: &FinishedRequest,
        slots: &mut Slots,
        context: &mut Context,
    ) -> Option<Duration> {
        let failure = finished.result.as_ref().err();
        let limit = failure.filter(|failure| failure.is_rate_limit());
        let reservation = self.reservations.iter_mut().find(|reservation| reservation.id == id);
        // A 429 for a bot's challenge may mean the daily cap on bot games, whose long wait must not hold up
        // people.
        let of_a_bot = reservation.as_ref().is_some_and(|reservation| reservation.slot.bot);
        if let Some(limit) = limit {
            let pause =
                if of_a_bot { too_many_requests::PAUSE } else { too_many_requests::outbox_pause(limit) };
            context.outbox.pause(pause, context.now);
        }
        let reservation = reservation?;
        let cap = match (failure, limit) {
            (Some(&RequestError::BotCap { ours, wait }), _) => ours.then_some(wait),
            (_, Some(limit)) if of_a_bot => Some(too_many_requests::bot_games_pause(limit)),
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
                reservation.expires = Some(context.now + RESERVATION);
                return None;
            }
        };
        decline(id, reservation.slot, DeclineReason::Later, BOT_CAP, context);
        self.throttle.excuse(id);
        self.release(id, slots);
        cap
    }

    /// Declines every challenge for which `picks` is true, unless its accept has already been sent.
    pub fn decline_all(
        &mut self,
        picks: impl Fn(&SlotUsage) -> bool,
        (reason, why): (DeclineReason, &str),
        slots: &mut Slots,
        context: &mut Context,
    ) {
        for QueuedChallenge { id, slot, .. } in self.queue.iter().filter(|waiting| picks(&waiting.slot)) {
            decline(*id, *slot, reason, why, context);
        }
        self.queue.retain(|waiting| !picks(&waiting.slot));
        for reservation in mem::take(&mut self.reservations) {
            let Reservation { id, slot, .. } = reservation;
            if picks(&slot) && context.outbox.withdraw(&Request::Accept(id)) {
                decline(id, slot, reason, why, context);
                self.throttle.excuse(id);
                slots.set(id, None);
            } else {
                self.reservations.push(reservation);
            }
        }
    }

    /// Expires reservations, and accepts or declines queued challenges. Nothing is accepted unless `connected`,
    /// since the bot would miss the game's start.
    pub fn advance(
        &mut self,
        connected: bool,
        slots: &mut Slots,
        settings: &Settings,
        context: &mut Context,
    ) {
        let now = context.now;
        for Reservation { id, .. } in
            self.reservations.extract_if(.., |reservation| reservation.has_expired(now))
        {
            warn!(challenge = %id, "an accepted challenge never became a game; its slot is free again");
            slots.set(id, None);
            self.throttle.excuse(id);
            context.list_games();
        }
        for _ in 0..self.queue.len() {
            let Some(waiting) = self.queue.pop_front() else { break };
            let blocking_limit =
                slots.blocking_limit(waiting.slot, settings).or((!connected).then_some("not connected"));
            match blocking_limit {
                None => self.accept(waiting.id, waiting.slot, slots, context),
                Some(why) if now >= waiting.since + settings.challenges.queue_wait => {
                    decline(waiting.id, waiting.slot, DeclineReason::Later, why, context);
                }
                Some(_) => self.queue.push_back(waiting),
            }
        }
    }

    pub fn deadline(&self, settings: &Settings, now: Time) -> Option<Time> {
        let queue = self.queue.front().map(|waiting| waiting.since + settings.challenges.queue_wait);
        next_after(now, self.reservations.iter().map(|reservation| reservation.expires).chain([queue]))
    }

    fn accept(&mut self, id: GameId, slot: SlotUsage, slots: &mut Slots, context: &mut Context) {
        info!(challenge = %id, from = slot.name(), "challenge accepted");
        slots.set(id, Some(slot));
        self.reservations.push(Reservation { id, slot, expires: None });
        self.throttle.accepted(id, slot.opponent, context.now);
        context.outbox.push(Request::Accept(id), context.now);
        context.observe(Metric::ChallengeAccepted);
    }

    fn release(&mut self, id: GameId, slots: &mut Slots) {
        if self.take_reservation(id).is_some() {
            slots.set(id, None);
        }
    }

    fn take_reservation(&mut self, id: GameId) -> Option<SlotUsage> {
        let index = self.reservations.iter().position(|reservation| reservation.id == id)?;
        Some(self.reservations.remove(index).slot)
    }
}

/// The player whose earlier challenge, if they have one, is replaced by this one.
fn replacing_player(challenge: &Challenge) -> Option<UserId> {
    let replaces = challenge.trap_rules.is_none() && challenge.rematch_of.is_none();
    challenge.challenger.as_ref().filter(|_| replaces)?.id
}

pub fn decline(id: GameId, slot: SlotUsage, reason: DeclineReason, why: &str, context: &mut Context) {
    info!(challenge = %id, from = slot.name(), reason = reason.key(), "challenge declined: {why}");
    context.outbox.push(Request::Decline(id, reason), context.now);
    context.observe(Metric::ChallengeDeclined(reason.on_lichess()));
    context.actions.push(Action::CountDecline { reason: reason.on_lichess(), cause: why.to_owned() });
}
