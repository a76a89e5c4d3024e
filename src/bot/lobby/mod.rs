//! Whom the bot plays: challenges to it and from it, and the operator's say in both.
//!
//! | Part | Decides |
//! |---|---|
//! | `policy` | Whether the settings want a challenge at all |
//! | `incoming`, `throttle` | Whether it is accepted now, queued, or put off |
//! | `matchmaker`, `outgoing` | When and whom to challenge, and what became of that |
//! | `slots` | Whether there is room, in slots and in the budget of requests |
//!
//! What must outlast a restart goes through the [`Journal`].

mod incoming;
mod matchmaker;
mod outgoing;
mod policy;
mod slots;
mod throttle;

use std::mem;
use std::time::Duration;

use tracing::info;

use self::incoming::{BOT_CAP, Incoming, decline};
use self::matchmaker::Matchmaker;
use self::outgoing::Outgoing;
pub(super) use self::slots::{SPARE_GAMES, Seat, Slots, most_clockless_games};
use super::context::Context;
use super::journal::{CREDITS_A_DAY, Journal};
use super::outbox::Finished;
use super::time::{next_after, seconds};
use super::{Action, Answer, Invitation, LobbyState, Record, Reply, Request, Settings, Time};
use crate::wire::{Challenge, DeclineReason, GameId, GameInfo, Player, UserId};

const BLOCKED: (DeclineReason, &str) = (DeclineReason::Generic, "blocked by the operator");
const PAUSED: (DeclineReason, &str) = (DeclineReason::Later, "paused");
const CLOSED: (DeclineReason, &str) = (DeclineReason::Later, "shutting down");
const CAPPED: (DeclineReason, &str) = (DeclineReason::Later, BOT_CAP);

/// Why the bot sends no challenges on some servers.
pub const NO_OUTGOING_CHALLENGES: &str = "this server does not let bots send challenges";

pub(super) struct Lobby {
    account: UserId,
    pub slots: Slots,
    incoming: Incoming,
    outgoing: Outgoing,
    matchmaker: Matchmaker,
    journal: Journal,
    paused: bool,
    closed: bool,
}

impl Lobby {
    pub fn new(account: UserId, seed: u64) -> Self {
        Self {
            account,
            slots: Slots::default(),
            incoming: Incoming::default(),
            outgoing: Outgoing::default(),
            matchmaker: Matchmaker::new(seed),
            journal: Journal::default(),
            paused: false,
            closed: false,
        }
    }

    pub fn restore(&mut self, state: LobbyState, unix_time: Duration, now: Time) {
        self.journal = Journal::restore(state, unix_time, now);
    }

    /// Takes up a stored state that has come too late for [`Lobby::restore`].
    pub fn recover(&mut self, stored: LobbyState, context: &mut Context) {
        info!("the stored blocks and counts could be read at last, and now apply");
        self.journal.recover(stored, context.now);
        let blocked = self.journal.blocked().clone();
        self.turn_away(|seat| seat.opponent.is_some_and(|user| blocked.contains(&user)), BLOCKED, context);
    }

    pub fn queued(&self) -> usize {
        self.incoming.queued()
    }

    pub fn is_paused(&self) -> bool {
        self.paused
    }

    pub fn blocked(&self) -> usize {
        self.journal.blocked().len()
    }

    /// The event stream tells of a challenge, as it does of every pending one whenever it is opened.
    pub fn challenged(&mut self, challenge: &Challenge, settings: &Settings, context: &mut Context) {
        if self.is_ours(challenge) {
            return self.outgoing.created(challenge, &mut self.slots, &mut self.journal, context);
        }
        let (id, seat) = (challenge.id, Seat::of_challenge(challenge));
        if self.slots.holds(id) || self.incoming.heard_again(id, context.now) {
            return;
        }
        self.incoming.drop_replaced(challenge, &mut self.slots, context);
        match self.objection(challenge, settings, context.now) {
            Some((reason, why)) => decline(id, seat, reason, why, context),
            None => self.incoming.admit(challenge, &mut self.slots, settings, context),
        }
    }

    /// Why a game that has just been loaded should be aborted. That is only on a server that starts a rematch
    /// without asking, and whose challenges leave out the starting position.
    pub fn objection_to_game(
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
        let objection = self.objection(&challenge, settings, context.now).map(|(_, why)| why);
        objection.or(is_full.then_some("no slot within challenges.max_games"))
    }

    /// Why a challenge is declined, however much room there is.
    fn objection(
        &self,
        challenge: &Challenge,
        settings: &Settings,
        now: Time,
    ) -> Option<(DeclineReason, &'static str)> {
        let challenger = challenge.challenger.as_ref();
        let blocked = challenger.is_some_and(|from| from.is_among(self.journal.blocked()));
        (blocked.then_some(BLOCKED))
            .or_else(|| policy::judge(challenge, settings).err())
            .or(self.closed.then_some(CLOSED))
            .or(self.paused.then_some(PAUSED))
            .or((challenger.is_some_and(Player::is_bot) && self.journal.is_capped(now)).then_some(CAPPED))
    }

    /// A challenge, to the bot or from it, was cancelled or `declined`.
    pub fn ended(&mut self, challenge: &Challenge, declined: bool, context: &mut Context) {
        if self.is_ours(challenge) {
            self.outgoing.ended(challenge, declined, &mut self.slots, &mut self.journal, context);
        } else {
            self.incoming.withdrawn(challenge.id, &mut self.slots, context);
        }
    }

    /// The event stream, opened at `opened`, has repeated every pending challenge.
    pub fn replayed(&mut self, opened: Time) {
        self.incoming.forget_unheard(opened);
    }

    /// The game now looks after its own seat. Returns the one held for it; `seat` is a guess at it.
    pub fn started(
        &mut self,
        id: GameId,
        seat: Seat,
        settings: &Settings,
        context: &mut Context,
    ) -> Option<Seat> {
        let held = self.incoming.started(id).or_else(|| self.outgoing.started(id, context));
        // A game that no seat was held for is a resumed one, unless it has overtaken our challenge's reply.
        let is_new = held.is_some() || seat.opponent.is_some_and(|opponent| self.outgoing.awaits(opponent));
        if is_new && held.unwrap_or(seat).bot && !settings.matchmaking.opponents.is_empty() {
            self.journal.count_bot_game(context.now);
        }
        held
    }

    /// The accepted challenges whose games should have been announced by now.
    pub fn overdue_games(&self, now: Time) -> Vec<(GameId, Seat)> {
        self.incoming.overdue(now)
    }

    /// The server has told of a game for the first time. Matchmaking alternates colours, whoever challenged.
    pub fn note_color(&mut self, game: &GameInfo, settings: &Settings, now: Time) {
        if let Some((opponent, color)) = game.opponent.id.zip(game.color) {
            self.journal.note_color(opponent, color, &settings.matchmaking.opponents, now);
        }
    }

    /// Both sides have moved.
    pub fn under_way(&mut self, id: GameId) {
        self.incoming.under_way(id);
    }

    /// A game is over, perhaps one whose start went unheard.
    pub fn finished(&mut self, id: GameId, context: &mut Context) {
        self.incoming.withdrawn(id, &mut self.slots, context);
        if self.outgoing.started(id, context).is_some() {
            self.slots.set(id, None);
        }
    }

    /// Takes the outcome of one of the lobby's requests.
    pub fn answered(&mut self, finished: &Finished, settings: &Settings, context: &mut Context) {
        let now = context.now;
        match finished.request {
            Request::Accept(id) => {
                if let Some(wait) = self.incoming.accept_answered(id, finished, &mut self.slots, context) {
                    self.journal.cap(wait, now);
                }
            }
            Request::Challenge { opponent, .. } => {
                self.outgoing.answered(opponent, finished, &mut self.slots, &mut self.journal, context);
                if let Some(limit) = finished.result.as_ref().err().filter(|failure| failure.is_rate_limit())
                {
                    self.matchmaker.rest(now + limit.retry_after().unwrap_or(seconds(3600)));
                }
            }
            Request::Cancel(id) => self.outgoing.cancel_answered(id, finished, &mut self.slots, context),
            Request::OnlineBots(_) => {
                let online = if let Ok(Reply::Bots(online)) = &finished.result { &online[..] } else { &[] };
                return self.make_match(online, settings, context);
            }
            _ => return,
        }
        if self.journal.is_capped(now) {
            self.incoming.turn_away(|seat| seat.bot, CAPPED, &mut self.slots, context);
        }
    }

    pub fn set_paused(&mut self, paused: bool, context: &mut Context) -> Answer {
        if self.closed {
            return Err("the bot is shutting down, and takes no new games".to_owned());
        }
        if paused {
            self.turn_away(|_| true, PAUSED, context);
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
        if !self.journal.set_blocked(user, true) {
            return Ok(format!("{user} was blocked already"));
        }
        self.turn_away(|seat| seat.opponent == Some(user), BLOCKED, context);
        Ok(format!("blocked {user}: their challenges are declined, and any game already begun goes on"))
    }

    pub fn unblock(&mut self, user: UserId, settings: &Settings) -> Answer {
        match (self.journal.set_blocked(user, false), settings.challenges.block.contains(&user)) {
            (_, true) => Err(format!("{user} is in challenges.block; take the name out there, and reload")),
            (true, false) => Ok(format!("unblocked {user}")),
            (false, false) => Ok(format!("{user} was not blocked")),
        }
    }

    /// Sends a challenge, or says why not. An `order` is answered once the server has taken or refused it.
    pub fn challenge(
        &mut self,
        invitation: Invitation,
        order: Option<u64>,
        settings: &Settings,
        context: &mut Context,
    ) -> Result<(), String> {
        let (opponent, now) = (invitation.opponent, context.now);
        let time_control = invitation.time_control.unwrap_or(settings.matchmaking.clock);
        let seat =
            Seat::new(Some(opponent), settings.matchmaking.opponents.contains(&opponent), time_control);
        let cost = outgoing::cost(seat.bot) + self.outgoing.uncharged();
        let obstacle = (self.closed.then_some("the bot is shutting down"))
            .or((opponent == self.account).then_some("that is the bot itself"))
            .or(is_blocked(opponent, &self.journal, settings).then_some("they are blocked"))
            .or(self.outgoing.awaits(opponent).then_some("a challenge to them is still open"))
            .or((seat.bot && self.journal.is_capped(now)).then_some(BOT_CAP))
            .or((!self.journal.can_afford(cost, CREDITS_A_DAY, now))
                .then_some("the credits for challenges are spent: 25 a minute and 200 a day, 5 for a person"))
            .or_else(|| self.slots.obstacle(seat, settings));
        if let Some(why) = obstacle {
            return Err(format!("cannot challenge {opponent}: {why}"));
        }
        self.outgoing.send((invitation, time_control), seat, order, &mut self.slots, context);
        Ok(())
    }

    /// Turns away every challenge not yet accepted, and all that follow.
    pub fn close(&mut self, context: &mut Context) {
        self.closed = true;
        self.turn_away(|_| true, CLOSED, context);
    }

    /// The bot is about to exit.
    pub fn abandon(&mut self, context: &mut Context) {
        self.outgoing.abandon(context);
    }

    pub fn advance(&mut self, connected: bool, settings: &Settings, context: &mut Context) {
        self.outgoing.advance(&mut self.slots, &mut self.journal, context);
        self.incoming.advance(connected, &mut self.slots, settings, context);
        let busy = self.slots.real_time() > 0 || self.queued() > 0 || !self.outgoing.is_idle();
        let idle = connected && !(busy || self.paused || self.closed);
        self.matchmaker.advance(idle, &self.journal, settings, context);
        self.store(context);
    }

    /// Has the state stored if it has changed.
    pub fn store(&mut self, context: &mut Context) {
        context.actions.extend(self.journal.take_change().map(|state| Action::SaveLobby(Box::new(state))));
    }

    pub fn deadline(&self, settings: &Settings, now: Time) -> Option<Time> {
        let incoming = self.incoming.deadline(settings, now);
        next_after(now, [incoming, self.outgoing.deadline(now), self.matchmaker.deadline()])
    }

    fn make_match(&mut self, online: &[UserId], settings: &Settings, context: &mut Context) {
        let (account, journal) = (self.account, &self.journal);
        let is_eligible = |bot: UserId| bot != account && !is_blocked(bot, journal, settings);
        let Some(opponent) = self.matchmaker.choose(online, is_eligible, journal, settings, context) else {
            return;
        };
        let invitation = Invitation { opponent, time_control: None, color: journal.next_color(opponent) };
        if let Err(why) = self.challenge(invitation, None, settings, context) {
            info!("{why}");
            self.matchmaker.rest(context.now + seconds(600));
        }
    }

    fn turn_away(
        &mut self,
        picks: impl Fn(&Seat) -> bool,
        why: (DeclineReason, &str),
        context: &mut Context,
    ) {
        self.incoming.turn_away(&picks, why, &mut self.slots, context);
        self.outgoing.withdraw(picks);
    }

    fn is_ours(&self, challenge: &Challenge) -> bool {
        challenge.challenger.as_ref().is_some_and(|from| from.id == Some(self.account))
    }
}

fn is_blocked(user: UserId, journal: &Journal, settings: &Settings) -> bool {
    journal.blocked().contains(&user) || settings.challenges.block.contains(&user)
}
