//! The challenges that the bot sends, from the request until they are accepted, declined or expired.
//!
//! Each holds a slot from the moment it is queued, under a placeholder id until the server has assigned one. The
//! event stream may report the challenge before the HTTP reply does. A challenge is never sent twice, which
//! would cost credits and could start two games.

use std::time::Duration;

use tracing::info;

use super::slots::{SlotUsage, Slots};
use crate::bot::context::Context;
use crate::bot::http::outbox::FinishedRequest;
use crate::bot::http::too_many_requests;
use crate::bot::lobby_store::LobbyStore;
use crate::bot::time::{next_after, seconds};
use crate::bot::{Action, Answer, Invitation, Reply, Request, Time};
use crate::wire::{Challenge, DeclineReason, GameId, Player, RequestError, TimeControl, UserId};

/// How long a request may wait in the outbox.
const SENDING: Duration = seconds(15);
/// A real-time challenge is withdrawn after this. Left alone, it could be accepted hours later.
const REAL_TIME: Duration = seconds(20);
const HOUR: Duration = seconds(3600);
const DAY: Duration = seconds(24 * 3600);
/// How long matchmaking skips a bot that declined with the reason "later".
const LATER: Duration = seconds(600);

/// The credits that Lichess charges for a challenge, whether it is accepted or not.
pub fn cost(to_a_bot: bool) -> u32 {
    if to_a_bot { 1 } else { 5 }
}

/// How far an outgoing challenge has got.
#[derive(Clone, Copy, PartialEq, Eq)]
enum ChallengeStage {
    /// The request is queued or in flight, and the id is a placeholder.
    Sending,
    /// The request may or may not have reached the server, and the id is still a placeholder.
    InDoubt,
    Open,
    Cancelling,
}

/// An outgoing challenge that has been neither accepted nor declined.
struct SentChallenge {
    id: GameId,
    opponent: UserId,
    slot: SlotUsage,
    request: Request,
    stage: ChallengeStage,
    /// When the current stage times out.
    until: Time,
    /// The challenge is to be cancelled as soon as it has a real id.
    unwanted: bool,
    /// The number of the operator's command that asked for the challenge, until it has been answered.
    control_id: Option<u64>,
}

impl SentChallenge {
    fn answer(&mut self, answer: Answer, context: &mut Context) {
        let (Ok(sentence) | Err(sentence)) = &answer;
        info!("{sentence}");
        context.actions.extend(self.control_id.take().map(|control_id| Action::Answer(control_id, answer)));
    }

    fn has_placeholder_id(&self) -> bool {
        matches!(self.stage, ChallengeStage::Sending | ChallengeStage::InDoubt)
    }
}

/// The challenges that the bot has sent.
#[derive(Default)]
pub struct OutgoingChallenges {
    pending: Vec<SentChallenge>,
    /// The opponents whose challenge request is queued or in flight, whatever the event stream has said about
    /// it.
    unanswered: Vec<UserId>,
    sent: u64,
}

impl OutgoingChallenges {
    pub fn is_idle(&self) -> bool {
        self.pending.is_empty() && self.unanswered.is_empty()
    }

    pub fn awaits(&self, opponent: UserId) -> bool {
        self.unanswered.contains(&opponent) || self.pending.iter().any(|pending| pending.opponent == opponent)
    }

    /// The credits of the challenges that have not been charged yet.
    pub fn uncharged(&self) -> u32 {
        let sending = self.pending.iter().filter(|pending| pending.stage == ChallengeStage::Sending);
        sending.map(|pending| cost(pending.slot.bot)).sum()
    }

    pub fn send(
        &mut self,
        (invitation, time_control): (Invitation, TimeControl),
        slot: SlotUsage,
        control_id: Option<u64>,
        slots: &mut Slots,
        context: &mut Context,
    ) {
        self.sent += 1;
        let id = format!("-{}", self.sent % 1_000_000).parse().expect("a hyphen and digits make an id");
        let Invitation { opponent, color, .. } = invitation;
        let request = Request::Challenge { opponent, time_control, color };
        slots.set(id, Some(slot));
        context.outbox.push(request.clone(), context.now);
        self.unanswered.push(opponent);
        let (stage, until) = (ChallengeStage::Sending, context.now + SENDING);
        self.pending.push(SentChallenge {
            id,
            opponent,
            slot,
            request,
            stage,
            until,
            unwanted: false,
            control_id,
        });
    }

    /// The server has described a challenge of ours, in a reply or on the event stream.
    pub fn created(
        &mut self,
        challenge: &Challenge,
        slots: &mut Slots,
        store: &mut LobbyStore,
        context: &mut Context,
    ) {
        if let Some(opponent) = self.addressee(challenge) {
            self.name(opponent, challenge, slots, store, context);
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
        store: &mut LobbyStore,
        context: &mut Context,
    ) {
        let is_theirs =
            |pending: &SentChallenge| pending.opponent == opponent && pending.has_placeholder_id();
        let Some(index) = self.pending.iter().position(is_theirs) else { return };
        let (id, now, pending) = (challenge.id, context.now, &mut self.pending[index]);
        pending.slot.bot |= challenge.dest_user.as_ref().is_some_and(Player::is_bot);
        if pending.stage == ChallengeStage::Sending {
            store.charge(cost(pending.slot.bot), now);
        }
        slots.set(pending.id, None);
        if slots.holds(id) {
            pending.answer(Ok(format!("challenged {opponent}, who has accepted: game {id}")), context);
            return drop(self.pending.remove(index));
        }
        slots.set(id, Some(pending.slot));
        let (lifetime, words) =
            if pending.slot.real_time { (REAL_TIME, "20 seconds") } else { (DAY, "a day") };
        pending.id = id;
        pending.stage = ChallengeStage::Open;
        pending.until = now + lifetime;
        pending.answer(Ok(format!("challenged {opponent}, who has {words} to accept: game {id}")), context);
    }

    /// Takes the reply to the request that challenges `opponent`.
    pub fn answered(
        &mut self,
        opponent: UserId,
        finished: &FinishedRequest,
        slots: &mut Slots,
        store: &mut LobbyStore,
        context: &mut Context,
    ) {
        let now = context.now;
        self.unanswered.retain(|&other| other != opponent);
        let failure = match &finished.result {
            Ok(Reply::Challenge(challenge)) => {
                return self.name(opponent, challenge, slots, store, context);
            }
            Ok(_) => &RequestError::Interrupted("the reply names no challenge".to_owned()),
            Err(failure) => failure,
        };
        if failure.is_rate_limit() {
            // Its `Retry-After` may be about the daily challenge credits, so it must not pause other requests.
            context.outbox.pause(too_many_requests::PAUSE, now);
        }
        let is_theirs =
            |pending: &SentChallenge| pending.opponent == opponent && pending.has_placeholder_id();
        let Some(index) = self.pending.iter().position(is_theirs) else { return };
        let pending = &mut self.pending[index];
        if !matches!(failure, RequestError::NotSent(_)) {
            store.charge(cost(pending.slot.bot), now);
        }
        if failure.may_have_acted() {
            pending.stage = ChallengeStage::InDoubt;
            pending.until = now + REAL_TIME;
            return pending
                .answer(Err(format!("the challenge may not have reached {opponent}: {failure}")), context);
        }
        match *failure {
            RequestError::BotCap { ours: true, wait } => store.cap(wait, now),
            RequestError::BotCap { ours: false, wait } => store.skip_for(opponent, wait, now),
            RequestError::Refused { .. } => store.skip_for(opponent, HOUR, now),
            _ => {}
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
        store: &mut LobbyStore,
        context: &mut Context,
    ) {
        self.created(challenge, slots, store, context);
        let Some(SentChallenge { id, opponent, .. }) = self.take(challenge.id, context) else { return };
        slots.set(id, None);
        if declined {
            let reason = DeclineReason::from_key(challenge.decline_reason_key.as_deref().unwrap_or_default());
            info!(challenge = %id, reason = reason.key(), "{opponent} declined our challenge");
            store.skip_for(opponent, if reason == DeclineReason::Later { LATER } else { DAY }, context.now);
        }
    }

    /// Forgets a challenge whose game has started, and returns the slot that was reserved for it.
    pub fn started(&mut self, id: GameId, context: &mut Context) -> Option<SlotUsage> {
        self.take(id, context).map(|pending| pending.slot)
    }

    pub fn cancel_answered(
        &mut self,
        id: GameId,
        finished: &FinishedRequest,
        slots: &mut Slots,
        context: &mut Context,
    ) {
        if self.take(id, context).is_some() {
            slots.set(id, None);
            // The game may have started without our noticing.
            if finished.result.as_ref().is_err_and(|failure| failure.status() != Some(404)) {
                context.list_games();
            }
        }
    }

    /// Marks for withdrawal every challenge for which `picks` is true.
    pub fn withdraw(&mut self, picks: impl Fn(&SlotUsage) -> bool) {
        self.pending.iter_mut().for_each(|pending| pending.unwanted |= picks(&pending.slot));
    }

    pub fn advance(&mut self, slots: &mut Slots, store: &mut LobbyStore, context: &mut Context) {
        let now = context.now;
        self.pending.retain_mut(|pending| {
            let (opponent, expired) = (pending.opponent, now >= pending.until);
            match pending.stage {
                ChallengeStage::Sending
                    if (expired || pending.unwanted) && context.outbox.withdraw(&pending.request) =>
                {
                    let why =
                        if expired { "it waited too long in the request queue" } else { "it was withdrawn" };
                    pending.answer(Err(format!("the challenge to {opponent} was not sent: {why}")), context);
                    self.unanswered.retain(|&other| other != opponent);
                }
                ChallengeStage::InDoubt if expired => {}
                ChallengeStage::Open if expired || pending.unwanted => {
                    info!(challenge = %pending.id, "withdrawing our challenge to {opponent}");
                    if expired {
                        store.skip_for(opponent, HOUR, now);
                    }
                    pending.stage = ChallengeStage::Cancelling;
                    context.outbox.push(Request::Cancel(pending.id), now);
                    return true;
                }
                _ => return true,
            }
            slots.set(pending.id, None);
            false
        });
    }

    /// Answers the operator's pending commands, since the bot is about to exit.
    pub fn abandon(&mut self, context: &mut Context) {
        for pending in self.pending.iter_mut().filter(|pending| pending.control_id.is_some()) {
            pending.answer(Err("the bot stopped before the server had answered".to_owned()), context);
        }
    }

    pub fn deadline(&self, now: Time) -> Option<Time> {
        next_after(now, self.pending.iter().map(|pending| Some(pending.until)))
    }

    /// Removes a challenge, with any cancellation that is still queued, since that would abort the game.
    fn take(&mut self, id: GameId, context: &mut Context) -> Option<SentChallenge> {
        let index = self.pending.iter().position(|pending| pending.id == id)?;
        context.outbox.withdraw(&Request::Cancel(id));
        Some(self.pending.remove(index))
    }
}
