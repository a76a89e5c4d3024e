//! The bot's own challenges, from the request to the game, the refusal or the lapse.
//!
//! Each holds a slot from the moment it is queued, under a made-up id until the server has given it one.
//! The event stream may tell of it before the reply does. It is never sent twice, which would cost credits
//! and could start two games.

use std::time::Duration;

use tracing::info;

use super::slots::{Seat, Slots};
use crate::bot::context::Context;
use crate::bot::journal::Journal;
use crate::bot::outbox::Finished;
use crate::bot::time::{next_after, seconds};
use crate::bot::{Action, Answer, Failure, Invitation, Reply, Request, Time};
use crate::wire::{Challenge, DeclineReason, GameId, Player, TimeControl, UserId};

/// How long a request may wait in the outbox.
const SENDING: Duration = seconds(15);
/// A real-time challenge is withdrawn after this. Left alone, it could be accepted hours later.
const REAL_TIME: Duration = seconds(20);
const HOUR: Duration = seconds(3600);
const DAY: Duration = seconds(24 * 3600);
/// How long somebody is left alone who asked us to come back later.
const LATER: Duration = seconds(600);

/// Lichess's price for a challenge, whether it is taken or not.
pub fn cost(to_a_bot: bool) -> u32 {
    if to_a_bot { 1 } else { 5 }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    /// The id is made up.
    Sending,
    /// The request's fate is unknown, and the id still made up.
    InDoubt,
    Open,
    Cancelling,
}

struct Pending {
    id: GameId,
    opponent: UserId,
    seat: Seat,
    request: Request,
    stage: Stage,
    /// The end of the stage.
    until: Time,
    /// It is to be cancelled as soon as it has an id.
    unwanted: bool,
    /// The operator's order, until it has been answered.
    order: Option<u64>,
}

impl Pending {
    fn answer(&mut self, answer: Answer, context: &mut Context) {
        let (Ok(sentence) | Err(sentence)) = &answer;
        info!("{sentence}");
        context.actions.extend(self.order.take().map(|order| Action::Answer(order, answer)));
    }

    fn is_unnamed(&self) -> bool {
        matches!(self.stage, Stage::Sending | Stage::InDoubt)
    }
}

#[derive(Default)]
pub struct Outgoing {
    pending: Vec<Pending>,
    /// Those to whom a request is queued or under way, whatever the event stream has said of it.
    unanswered: Vec<UserId>,
    sent: u64,
}

impl Outgoing {
    pub fn is_idle(&self) -> bool {
        self.pending.is_empty() && self.unanswered.is_empty()
    }

    pub fn awaits(&self, opponent: UserId) -> bool {
        self.unanswered.contains(&opponent) || self.pending.iter().any(|pending| pending.opponent == opponent)
    }

    /// The credits of the challenges that have not been charged yet.
    pub fn uncharged(&self) -> u32 {
        let sending = self.pending.iter().filter(|pending| pending.stage == Stage::Sending);
        sending.map(|pending| cost(pending.seat.bot)).sum()
    }

    pub fn send(
        &mut self,
        (invitation, time_control): (Invitation, TimeControl),
        seat: Seat,
        order: Option<u64>,
        slots: &mut Slots,
        context: &mut Context,
    ) {
        self.sent += 1;
        let id = format!("-{}", self.sent % 1_000_000).parse().expect("a hyphen and digits make an id");
        let Invitation { opponent, color, .. } = invitation;
        let request = Request::Challenge { opponent, time_control, color };
        slots.set(id, Some(seat));
        context.outbox.push(request.clone(), context.now);
        self.unanswered.push(opponent);
        let (stage, until) = (Stage::Sending, context.now + SENDING);
        self.pending.push(Pending { id, opponent, seat, request, stage, until, unwanted: false, order });
    }

    /// The server has described a challenge of ours, in a reply or on the event stream.
    pub fn created(
        &mut self,
        challenge: &Challenge,
        slots: &mut Slots,
        journal: &mut Journal,
        context: &mut Context,
    ) {
        if let Some(opponent) = self.addressee(challenge) {
            self.name(opponent, challenge, slots, journal, context);
        }
    }

    fn addressee(&self, challenge: &Challenge) -> Option<UserId> {
        let player = challenge.dest_user.as_ref()?;
        self.pending.iter().map(|pending| pending.opponent).find(|&opponent| player.is(opponent))
    }

    fn name(
        &mut self,
        opponent: UserId,
        challenge: &Challenge,
        slots: &mut Slots,
        journal: &mut Journal,
        context: &mut Context,
    ) {
        let is_theirs = |pending: &Pending| pending.opponent == opponent && pending.is_unnamed();
        let Some(index) = self.pending.iter().position(is_theirs) else { return };
        let (id, now, pending) = (challenge.id, context.now, &mut self.pending[index]);
        pending.seat.bot |= challenge.dest_user.as_ref().is_some_and(Player::is_bot);
        if pending.stage == Stage::Sending {
            journal.charge(cost(pending.seat.bot), now);
        }
        slots.set(pending.id, None);
        if slots.holds(id) {
            pending.answer(Ok(format!("challenged {opponent}, who has accepted: game {id}")), context);
            return drop(self.pending.remove(index));
        }
        slots.set(id, Some(pending.seat));
        let (lifetime, words) =
            if pending.seat.real_time { (REAL_TIME, "20 seconds") } else { (DAY, "a day") };
        (pending.id, pending.stage, pending.until) = (id, Stage::Open, now + lifetime);
        pending.answer(Ok(format!("challenged {opponent}, who has {words} to accept: game {id}")), context);
    }

    /// Takes the reply to the request that challenges `opponent`.
    pub fn answered(
        &mut self,
        opponent: UserId,
        finished: &Finished,
        slots: &mut Slots,
        journal: &mut Journal,
        context: &mut Context,
    ) {
        let now = context.now;
        self.unanswered.retain(|&other| other != opponent);
        let failure = match &finished.result {
            Ok(Reply::Challenge(challenge)) => {
                return self.name(opponent, challenge, slots, journal, context);
            }
            Ok(_) => &Failure::Unknown("the reply names no challenge".to_owned()),
            Err(failure) => failure,
        };
        if failure.is_rate_limit() {
            // The time that it names may be that of the day's credits, which concern nothing else.
            context.outbox.hold(now, None);
        }
        let is_theirs = |pending: &Pending| pending.opponent == opponent && pending.is_unnamed();
        let Some(index) = self.pending.iter().position(is_theirs) else { return };
        let pending = &mut self.pending[index];
        if !matches!(failure, Failure::NotSent(_)) {
            journal.charge(cost(pending.seat.bot), now);
        }
        if failure.may_have_acted() {
            (pending.stage, pending.until) = (Stage::InDoubt, now + REAL_TIME);
            return pending
                .answer(Err(format!("the challenge may not have reached {opponent}: {failure}")), context);
        }
        match *failure {
            Failure::BotCap { ours: true, wait } => journal.cap(wait, now),
            Failure::BotCap { ours: false, wait } => journal.leave_alone(opponent, wait, now),
            Failure::Refused { .. } => journal.leave_alone(opponent, HOUR, now),
            Failure::NotSent(_) | Failure::Unknown(_) | Failure::StreamBusy => {}
        }
        pending.answer(Err(format!("could not challenge {opponent}: {failure}")), context);
        slots.set(self.pending.remove(index).id, None);
    }

    /// The event stream says that a challenge of ours was declined or cancelled.
    pub fn ended(
        &mut self,
        challenge: &Challenge,
        declined: bool,
        slots: &mut Slots,
        journal: &mut Journal,
        context: &mut Context,
    ) {
        self.created(challenge, slots, journal, context);
        let Some(Pending { id, opponent, .. }) = self.take(challenge.id, context) else { return };
        slots.set(id, None);
        if declined {
            let reason = DeclineReason::from_key(challenge.decline_reason_key.as_deref().unwrap_or_default());
            info!(challenge = %id, reason = reason.key(), "{opponent} declined our challenge");
            journal.leave_alone(
                opponent,
                if reason == DeclineReason::Later { LATER } else { DAY },
                context.now,
            );
        }
    }

    /// The game now looks after its own seat. Returns the one that was held for it.
    pub fn started(&mut self, id: GameId, context: &mut Context) -> Option<Seat> {
        self.take(id, context).map(|pending| pending.seat)
    }

    pub fn cancel_answered(
        &mut self,
        id: GameId,
        finished: &Finished,
        slots: &mut Slots,
        context: &mut Context,
    ) {
        if self.take(id, context).is_some() {
            slots.set(id, None);
            // The game may have begun unheard.
            if finished.result.as_ref().is_err_and(|failure| failure.status() != Some(404)) {
                context.list_games();
            }
        }
    }

    /// Withdraws every challenge that `picks`.
    pub fn withdraw(&mut self, picks: impl Fn(&Seat) -> bool) {
        self.pending.iter_mut().for_each(|pending| pending.unwanted |= picks(&pending.seat));
    }

    pub fn advance(&mut self, slots: &mut Slots, journal: &mut Journal, context: &mut Context) {
        let now = context.now;
        self.pending.retain_mut(|pending| {
            let (opponent, expired) = (pending.opponent, now >= pending.until);
            match pending.stage {
                Stage::Sending
                    if (expired || pending.unwanted) && context.outbox.withdraw(&pending.request) =>
                {
                    let why = if expired { "requests are being held back" } else { "it was withdrawn" };
                    pending.answer(Err(format!("the challenge to {opponent} was not sent: {why}")), context);
                    self.unanswered.retain(|&other| other != opponent);
                }
                Stage::InDoubt if expired => {}
                Stage::Open if expired || pending.unwanted => {
                    info!(challenge = %pending.id, "withdrawing our challenge to {opponent}");
                    if expired {
                        journal.leave_alone(opponent, HOUR, now);
                    }
                    pending.stage = Stage::Cancelling;
                    context.outbox.push(Request::Cancel(pending.id), now);
                    return true;
                }
                _ => return true,
            }
            slots.set(pending.id, None);
            false
        });
    }

    /// Answers the orders that are still open, since nothing will follow.
    pub fn abandon(&mut self, context: &mut Context) {
        for pending in self.pending.iter_mut().filter(|pending| pending.order.is_some()) {
            pending.answer(Err("the bot stopped before the server had answered".to_owned()), context);
        }
    }

    pub fn deadline(&self, now: Time) -> Option<Time> {
        next_after(now, self.pending.iter().map(|pending| Some(pending.until)))
    }

    /// A cancellation that is still queued must not go out, for it would abort the game.
    fn take(&mut self, id: GameId, context: &mut Context) -> Option<Pending> {
        let index = self.pending.iter().position(|pending| pending.id == id)?;
        context.outbox.withdraw(&Request::Cancel(id));
        Some(self.pending.remove(index))
    }
}
