//! Whom the bot plays: incoming and outgoing challenges, and the operator's commands about them.
//!
//! | Part | Decides |
//! |---|---|
//! | `policy` | Whether the settings want a challenge at all |
//! | `incoming`, `throttle` | Whether it is accepted now, queued, or declined for now |
//! | `matchmaker`, `outgoing` | When and whom to challenge, and what became of that |
//! | `slots` | Whether there is room, in game slots and under the request limit |
//!
//! State that must survive a restart is kept in the [`LobbyStore`].

mod incoming;
mod matchmaker;
mod outgoing;
mod policy;
mod slots;
mod throttle;

use std::mem;
use std::time::Duration;

use tracing::info;

use self::incoming::{BOT_CAP, IncomingChallenges, decline};
use self::matchmaker::Matchmaker;
use self::outgoing::OutgoingChallenges;
pub(super) use self::slots::{SPARE_GAMES, SlotUsage, Slots, most_clockless_games};
use super::context::Context;
use super::http::outbox::FinishedRequest;
use super::http::too_many_requests;
use super::lobby_store::{CREDITS_A_DAY, LobbyStore};
use super::time::{next_after, seconds};
use super::{Action, Answer, Invitation, LobbyState, Record, Reply, Request, Settings, Time};
use crate::wire::{Challenge, DeclineReason, GameId, GameInfo, Player, UserId};

const BLOCKED: (DeclineReason, &str) = (DeclineReason::Generic, "blocked by the operator");
const PAUSED: (DeclineReason, &str) = (DeclineReason::Later, "paused");
const CLOSED: (DeclineReason, &str) = (DeclineReason::Later, "shutting down");
const CAPPED: (DeclineReason, &str) = (DeclineReason::Later, BOT_CAP);

/// Why the bot sends no challenges on some servers.
pub const NO_OUTGOING_CHALLENGES: &str = "this server does not let bots send challenges";

/// Decides which challenges the bot accepts and sends.
pub(super) struct Lobby {
    account: UserId,
    pub slots: Slots,
    incoming: IncomingChallenges,
    outgoing: OutgoingChallenges,
    matchmaker: Matchmaker,
    store: LobbyStore,
    paused: bool,
    closed: bool,
}

impl Lobby {
    pub fn new(account: UserId, seed: u64) -> Self {
        Self {
            account,
            slots: Slots::default(),
            incoming: IncomingChallenges::default(),
            outgoing: OutgoingChallenges::default(),
            matchmaker: Matchmaker::new(seed),
            store: LobbyStore::default(),
            paused: false,
            closed: false,
        }
    }

    pub fn restore(&mut self, state: LobbyState, unix_time: Duration, now: Time) {
        self.store = LobbyStore::restore(state, unix_time, now);
    }

    /// Merges in a stored state that arrived too late for [`Lobby::restore`].
    pub fn recover(&mut self, stored: LobbyState, context: &mut Context) {
        info!("bot.db can be read again, so its blocked players and challenge counts now apply");
        self.store.recover(stored, context.now);
        let blocked = self.store.blocked().clone();
        self.decline_all(|slot| slot.opponent.is_some_and(|user| blocked.contains(&user)), BLOCKED, context);
    }

    pub fn queued(&self) -> usize {
        self.incoming.queued()
    }

    pub fn is_paused(&self) -> bool {
        self.paused
    }

    pub fn blocked(&self) -> usize {
        self.store.blocked().len()
    }

    /// Handles a challenge from the event stream. A new stream repeats every pending challenge.
    pub fn challenged(&mut self, challenge: &Challenge, settings: &Settings, context: &mut Context) {
        if self.is_ours(challenge) {
            return self.outgoing.created(challenge, &mut self.slots, &mut self.store, context);
        }
        let (id, slot) = (challenge.id, SlotUsage::of_challenge(challenge));
        if self.slots.holds(id) || self.incoming.heard_again(id, context.now) {
            return;
        }
        self.incoming.drop_replaced(challenge, &mut self.slots, context);
        match self.decline_reason(challenge, settings, context.now) {
            Some((reason, why)) => decline(id, slot, reason, why, context),
            None => self.incoming.admit(challenge, &mut self.slots, settings, context),
        }
    }

    /// The reason to abort a game that has just been loaded, if any. This applies only on a server that starts
    /// rematches without asking, and whose challenges leave out the starting position.
    pub fn abort_reason(
        &self,
        record: &Record,
        was_accepted: bool,
        settings: &Settings,
        context: &Context,
    ) -> Option<&'static str> {
        if context.server.always_challenges || record.plies.len() >= 2 {
            return None;
        }
        let challenge = Challenge {
            challenger: Some(record.opponent.clone()),
            initial_fen: record.fen.clone(),
            // The earlier game is not known, and its id does not matter.
            rematch_of: Some(record.id),
            ..Challenge::new(record.id, record.time_control())
        };
        if was_accepted {
            return policy::judge_position(&challenge, settings).err().map(|(_, why)| why);
        }
        let is_full =
            self.slots.real_time_of_others(record.opponent.id, record.id) >= settings.challenges.max_games;
        let decline_reason = self.decline_reason(&challenge, settings, context.now).map(|(_, why)| why);
        decline_reason.or(is_full.then_some("no slot within challenges.max_games"))
    }

    /// The reason to decline a challenge even if there is a free slot, if any.
    fn decline_reason(
        &self,
        challenge: &Challenge,
        settings: &Settings,
        now: Time,
    ) -> Option<(DeclineReason, &'static str)> {
        let challenger = challenge.challenger.as_ref();
        let blocked = challenger.is_some_and(|from| from.is_among(self.store.blocked()));
        (blocked.then_some(BLOCKED))
            .or_else(|| policy::judge(challenge, settings).err())
            .or(self.closed.then_some(CLOSED))
            .or(self.paused.then_some(PAUSED))
            .or((challenger.is_some_and(Player::is_bot) && self.store.is_capped(now)).then_some(CAPPED))
    }

    /// Handles a challenge, to the bot or from it, that was cancelled or `declined`.
    pub fn ended(&mut self, challenge: &Challenge, declined: bool, context: &mut Context) {
        if self.is_ours(challenge) {
            self.outgoing.ended(challenge, declined, &mut self.slots, &mut self.store, context);
        } else {
            self.incoming.withdrawn(challenge.id, &mut self.slots, context);
        }
    }

    /// Call when the event stream, opened at `opened`, has replayed every pending challenge.
    pub fn replayed(&mut self, opened: Time) {
        self.incoming.forget_unheard(opened);
    }

    /// Call when a game starts. Returns the slot that was reserved for it, if any; `slot` is the caller's
    /// estimate.
    pub fn started(
        &mut self,
        id: GameId,
        slot: SlotUsage,
        settings: &Settings,
        context: &mut Context,
    ) -> Option<SlotUsage> {
        let held = self.incoming.started(id).or_else(|| self.outgoing.started(id, context));
        // A game with no reserved slot is a resumed one, unless its start arrived before the reply to our
        // challenge.
        let is_new = held.is_some() || slot.opponent.is_some_and(|opponent| self.outgoing.awaits(opponent));
        if is_new && held.unwrap_or(slot).bot && !settings.matchmaking.opponents.is_empty() {
            self.store.count_bot_game(context.now);
        }
        held
    }

    /// The accepted challenges whose games should have been announced by now.
    pub fn overdue_games(&self, now: Time) -> Vec<(GameId, SlotUsage)> {
        self.incoming.overdue(now)
    }

    /// Records the bot's colour in a newly announced game. Matchmaking alternates colours, whoever challenged.
    pub fn note_color(&mut self, game: &GameInfo, settings: &Settings, now: Time) {
        if let Some((opponent, color)) = game.opponent.id.zip(game.color) {
            self.store.note_color(opponent, color, &settings.matchmaking.opponents, now);
        }
    }

    /// Call when both sides have moved in the game, which then no longer counts as aborted.
    pub fn under_way(&mut self, id: GameId) {
        self.incoming.under_way(id);
    }

    /// Frees any slot still reserved for a finished game, whose start the bot may have missed.
    pub fn finished(&mut self, id: GameId, context: &mut Context) {
        self.incoming.withdrawn(id, &mut self.slots, context);
        if self.outgoing.started(id, context).is_some() {
            self.slots.set(id, None);
        }
    }

    /// Takes the outcome of one of the lobby's requests.
    pub fn answered(&mut self, finished: &FinishedRequest, settings: &Settings, context: &mut Context) {
        let now = context.now;
        match finished.request {
            Request::Accept(id) => {
                if let Some(wait) = self.incoming.accept_answered(id, finished, &mut self.slots, context) {
                    self.store.cap(wait, now);
                }
            }
            Request::Challenge { opponent, .. } => {
                self.outgoing.answered(opponent, finished, &mut self.slots, &mut self.store, context);
                if let Some(limit) = finished.result.as_ref().err().filter(|failure| failure.is_rate_limit())
                {
                    self.matchmaker.rest(now + too_many_requests::matchmaking_pause(limit));
                }
            }
            Request::Cancel(id) => self.outgoing.cancel_answered(id, finished, &mut self.slots, context),
            Request::OnlineBots(_) => {
                let online = if let Ok(Reply::Bots(online)) = &finished.result { &online[..] } else { &[] };
                return self.make_match(online, settings, context);
            }
            _ => return,
        }
        if self.store.is_capped(now) {
            self.incoming.decline_all(|slot| slot.bot, CAPPED, &mut self.slots, context);
        }
    }

    pub fn set_paused(&mut self, paused: bool, context: &mut Context) -> Answer {
        if self.closed {
            return Err("the bot is shutting down, and takes no new games".to_owned());
        }
        if paused {
            self.decline_all(|_| true, PAUSED, context);
        }
        Ok(match (mem::replace(&mut self.paused, paused), paused) {
            (false, true) => {
                "paused: running games go on, and no new ones are taken until a resume or a restart"
            }
            (true, true) => "the bot was paused already",
            (true, false) => "resumed: the bot takes challenges again",
            (false, false) => "the bot was not paused",
        }
        .to_owned())
    }

    pub fn block(&mut self, user: UserId, context: &mut Context) -> Answer {
        if !self.store.set_blocked(user, true) {
            return Ok(format!("{user} was blocked already"));
        }
        self.decline_all(|slot| slot.opponent == Some(user), BLOCKED, context);
        Ok(format!("blocked {user}: their challenges are declined, and any game already begun goes on"))
    }

    pub fn unblock(&mut self, user: UserId, settings: &Settings) -> Answer {
        match (self.store.set_blocked(user, false), settings.challenges.block.contains(&user)) {
            (_, true) => Err(format!("{user} is in challenges.block; take the name out there, and reload")),
            (true, false) => Ok(format!("unblocked {user}")),
            (false, false) => Ok(format!("{user} was not blocked")),
        }
    }

    /// Sends a challenge, or says why not. The operator's command `control_id` is answered once the server has
    /// replied.
    pub fn challenge(
        &mut self,
        invitation: Invitation,
        control_id: Option<u64>,
        settings: &Settings,
        context: &mut Context,
    ) -> Result<(), String> {
        let (opponent, now) = (invitation.opponent, context.now);
        let time_control = invitation.time_control.unwrap_or(settings.matchmaking.clock);
        let slot =
            SlotUsage::new(Some(opponent), settings.matchmaking.opponents.contains(&opponent), time_control);
        let cost = outgoing::cost(slot.bot) + self.outgoing.uncharged();
        let blocking_limit = (self.closed.then_some("the bot is shutting down"))
            .or((opponent == self.account).then_some("that is the bot itself"))
            .or(is_blocked(opponent, &self.store, settings).then_some("they are blocked"))
            .or(self.outgoing.awaits(opponent).then_some("a challenge to them is still open"))
            .or((slot.bot && self.store.is_capped(now)).then_some(BOT_CAP))
            .or((!self.store.can_afford(cost, CREDITS_A_DAY, now)).then_some(
                "the bot has used up its challenge credits (25 a minute and 200 a day; challenging a \
                 person costs 5); try again later",
            ))
            .or_else(|| self.slots.blocking_limit(slot, settings));
        if let Some(why) = blocking_limit {
            return Err(format!("cannot challenge {opponent}: {why}"));
        }
        self.outgoing.send((invitation, time_control), slot, control_id, &mut self.slots, context);
        Ok(())
    }

    /// Declines every challenge not yet accepted, and all future ones.
    pub fn close(&mut self, context: &mut Context) {
        self.closed = true;
        self.decline_all(|_| true, CLOSED, context);
    }

    /// Answers the operator's pending commands, since the bot is about to exit.
    pub fn abandon(&mut self, context: &mut Context) {
        self.outgoing.abandon(context);
    }

    pub fn advance(&mut self, connected: bool, settings: &Settings, context: &mut Context) {
        self.outgoing.advance(&mut self.slots, &mut self.store, context);
        self.incoming.advance(connected, &mut self.slots, settings, context);
        let busy = self.slots.real_time() > 0 || self.queued() > 0 || !self.outgoing.is_idle();
        let idle = connected && !(busy || self.paused || self.closed);
        self.matchmaker.advance(idle, &self.store, settings, context);
        self.store.keep_declines_of(&settings.matchmaking.opponents, context.now);
        self.store(context);
    }

    /// Saves the lobby's state if it has changed.
    pub fn store(&mut self, context: &mut Context) {
        context.actions.extend(self.store.take_change().map(|state| Action::SaveLobby(Box::new(state))));
    }

    pub fn deadline(&self, settings: &Settings, now: Time) -> Option<Time> {
        let incoming = self.incoming.deadline(settings, now);
        next_after(now, [incoming, self.outgoing.deadline(now), self.matchmaker.deadline()])
    }

    fn make_match(&mut self, online: &[UserId], settings: &Settings, context: &mut Context) {
        let (account, store) = (self.account, &self.store);
        let is_eligible = |bot: UserId| bot != account && !is_blocked(bot, store, settings);
        let Some(opponent) = self.matchmaker.choose(online, is_eligible, store, settings, context) else {
            return;
        };
        let invitation = Invitation { opponent, time_control: None, color: store.next_color(opponent) };
        if let Err(why) = self.challenge(invitation, None, settings, context) {
            info!("{why}");
            self.matchmaker.rest(context.now + seconds(600));
        }
    }

    fn decline_all(
        &mut self,
        picks: impl Fn(&SlotUsage) -> bool,
        why: (DeclineReason, &str),
        context: &mut Context,
    ) {
        self.incoming.decline_all(&picks, why, &mut self.slots, context);
        self.outgoing.withdraw(picks);
    }

    fn is_ours(&self, challenge: &Challenge) -> bool {
        challenge.challenger.as_ref().is_some_and(|from| from.id == Some(self.account))
    }
}

fn is_blocked(user: UserId, store: &LobbyStore, settings: &Settings) -> bool {
    store.blocked().contains(&user) || settings.challenges.block.contains(&user)
}
