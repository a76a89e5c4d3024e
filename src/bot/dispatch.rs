//! The bot as a whole: routes each event to the part that it concerns, and advances the parts in order.

use std::mem;
use std::sync::Arc;
use std::time::Duration;

use tracing::{info, warn};

use super::context::Context;
use super::control::{Endings, Progress};
use super::feed::{Feed, News};
use super::game::LiveGame;
use super::lobby::{Lobby, NO_OUTGOING_CHALLENGES};
use super::outbox::Finished;
use super::preference::Preference;
use super::roster::{Roster, Surroundings};
use super::shutdown::Phase;
use super::time::{next_after, seconds};
use super::traffic::Sender;
use super::{
    Action, Answer, Control, Event, GameStatus, LobbyState, Record, Reply, Request, RequestId, ResignReason,
    Settings, Status, Time,
};
use crate::engine::Report;
use crate::wire::{self, Account, Capabilities, GameId};

/// The requests that the shell makes to log in and to test the token, which count against the budget.
const LOGIN_REQUESTS: u32 = 2;

pub struct Bot {
    account: Arc<Account>,
    settings: Arc<Settings>,
    context: Context,
    feed: Feed,
    lobby: Lobby,
    roster: Roster,
    preference: Preference,
    endings: Endings,
    phase: Phase,
    alarm: Option<Time>,
}

impl Bot {
    /// A bot that starts at its first event, and resumes the `unfinished` games of an earlier run.
    pub fn new(
        account: &Account,
        server: Capabilities,
        settings: Settings,
        seed: u64,
        unfinished: Vec<Record>,
        now: Time,
    ) -> Self {
        let mut context = Context::new(server, seed, now);
        if !server.outgoing_challenges && !settings.matchmaking.opponents.is_empty() {
            warn!("matchmaking.opponents has no effect, because {NO_OUTGOING_CHALLENGES}");
        }
        context.traffic.set_limit(settings.requests_per_minute);
        (0..LOGIN_REQUESTS).for_each(|_| context.traffic.sent(now));
        let mut bot = Self {
            account: Arc::new(account.clone()),
            settings: Arc::new(settings),
            feed: Feed::new(&mut context),
            lobby: Lobby::new(account.id, seed),
            context,
            roster: Roster::new(now),
            preference: Preference::new(now),
            endings: Endings::default(),
            phase: Phase::Running,
            alarm: Some(now),
        };
        bot.with_roster(|roster, around| roster.resume(unfinished, around));
        bot
    }

    /// Gives the bot what it last asked to [keep](Action::SaveLobby), and the time since 1970. Call this before
    /// the first event, and again whenever the wall clock has jumped.
    pub fn restore(&mut self, state: LobbyState, unix_time: Duration) {
        self.context.unix_origin = unix_time.saturating_sub(self.context.now.0);
        self.lobby.restore(state, unix_time, self.context.now);
    }

    /// Takes one event and returns what to do about it. `now` must not run backwards.
    pub fn handle(&mut self, event: Event, now: Time) -> Vec<Action> {
        if self.phase == Phase::Gone {
            return Vec::new();
        }
        self.context.now = self.context.now.max(now);
        match event {
            Event::Tick => {}
            Event::Stream(request_id, news) => match request_id.game {
                Some(id) => self.visit(id, |game, context| game.hear(request_id, news, context)),
                None => match self.feed.hear(request_id, news, &mut self.context) {
                    Some(News::Line(line)) => self.read(line),
                    // It may have been a game's start, which the list will show.
                    Some(News::Garbled) => self.roster.list_by(self.context.now + seconds(5)),
                    None => {}
                },
            },
            Event::Answered(request_id, result) => {
                self.context.traffic.heard(request_id.game, result.as_ref().map(drop));
                match request_id.game {
                    Some(id) => self.visit(id, |game, context| game.answered(request_id, result, context)),
                    None => self.context.outbox_answered(request_id, result),
                }
            }
            Event::Searched(request_id, report) => self.searched(request_id, Some(&report)),
            Event::SearchFailed(request_id) => self.searched(request_id, None),
            Event::OpponentLoaded(request_id, memory) => {
                if let Some(id) = request_id.game {
                    self.visit(id, |game, context| game.recalled(request_id, memory, context));
                }
            }
            Event::Recovered(stored) => self.lobby.recover(*stored, &mut self.context),
            Event::Reload(settings) => {
                self.context.traffic.set_limit(settings.requests_per_minute);
                self.settings = Arc::from(settings);
            }
            Event::Control(order, control) => {
                let answer = self.obey(order, control);
                self.lobby.store(&mut self.context);
                self.context.actions.extend(answer.map(|answer| Action::Answer(order, answer)));
            }
            Event::Shutdown => self.shut_down(),
        }
        self.advance();
        mem::take(&mut self.context.actions)
    }

    /// When to send [`Event::Tick`], unless another event comes first.
    pub fn next_deadline(&self) -> Option<Time> {
        self.alarm.filter(|_| self.phase != Phase::Gone)
    }

    pub fn status(&self) -> Status {
        Status {
            connected: self.feed.is_connected(),
            since: self.feed.since(),
            problem: self.feed.problem().map(str::to_owned),
            rival_suspected: self.feed.suspects_rival(),
            outage: self.context.traffic.has_outage(),
            takebacks_off: self.context.takebacks_off,
            paused: self.lobby.is_paused(),
            blocked: self.lobby.blocked(),
            draining: self.phase != Phase::Running,
            games: self.roster.len(),
            queued: self.lobby.queued(),
            lag: self.context.lag.usual(),
        }
    }

    /// The name of the opponent in a game that has been loaded, in lower case.
    pub fn opponent(&self, id: GameId) -> Option<String> {
        Some(self.roster.status_of(id, self.context.now)?.opponent.to_lowercase())
    }

    /// The games that have been loaded, by id.
    pub fn games(&self, now: Time) -> Vec<GameStatus> {
        self.roster.statuses(now)
    }

    fn read(&mut self, line: wire::Event) {
        let context = &mut self.context;
        match line {
            wire::Event::GameStart { game } => {
                // A new opponent is about to be told that takebacks are off, which must still be true.
                if context.takebacks_off && !self.roster.has(game.game_id) {
                    self.preference.doubt();
                }
                let opened = self.feed.opened();
                self.with_roster(|roster, around| roster.announced(&game, opened, around));
            }
            wire::Event::GameFinish { game } => {
                self.lobby.finished(game.game_id, context);
                self.visit(game.game_id, |game, context| game.reported_over(context.now));
            }
            wire::Event::Challenge { challenge, .. } if self.roster.has(challenge.id) => {}
            wire::Event::Challenge { challenge, .. } => {
                self.lobby.challenged(&challenge, &self.settings, context)
            }
            wire::Event::ChallengeCanceled { challenge } => self.lobby.ended(&challenge, false, context),
            wire::Event::ChallengeDeclined { challenge } => self.lobby.ended(&challenge, true, context),
            wire::Event::TrapChat { game_id, line } => {
                self.roster.afterwords.answer(game_id, &line, &mut self.context)
            }
            wire::Event::Unknown => {}
        }
    }

    /// Tells whoever queued a request what became of it.
    fn deliver(&mut self, finished: &Finished) {
        match (&finished.request, &finished.result, finished.line) {
            (Request::Chat { game, .. }, result, Some(line)) => {
                let taken = result.is_ok() || finished.in_doubt;
                self.visit(*game, |game, context| game.spoken(line, taken, context));
            }
            (Request::ChatHistory(game), Ok(Reply::Chat(history)), _) => {
                self.visit(*game, |game, context| game.catch_up(history, context));
            }
            (Request::ListGames, Ok(Reply::Games(listing)), _) => {
                self.with_roster(|roster, around| roster.reconcile(listing, around));
            }
            (Request::Preferences, result, _) => self.preference.answered(result, &mut self.context),
            _ => self.lobby.answered(finished, &self.settings, &mut self.context),
        }
    }

    fn searched(&mut self, request_id: RequestId, report: Option<&Report>) {
        if let Some(id) = request_id.game {
            self.visit(id, |game, context| game.searched(request_id, report, context));
        }
    }

    /// Carries out an order, and gives the answer unless that has to wait for the server.
    fn obey(&mut self, order: u64, control: Control) -> Option<Answer> {
        let (lobby, settings, context) = (&mut self.lobby, &self.settings, &mut self.context);
        match control {
            Control::Pause => Some(lobby.set_paused(true, context)),
            Control::Resume => Some(lobby.set_paused(false, context)),
            Control::Block(user) => Some(lobby.block(user, context)),
            Control::Unblock(user) => Some(lobby.unblock(user, settings)),
            Control::Challenge(_) if !context.server.outgoing_challenges => {
                Some(Err(NO_OUTGOING_CHALLENGES.to_owned()))
            }
            Control::Challenge(_) if !self.feed.is_connected() => {
                Some(Err("the bot is not connected to its server".to_owned()))
            }
            Control::Challenge(invitation) => {
                lobby.challenge(invitation, Some(order), settings, context).err().map(Err)
            }
            Control::End(id) if !self.roster.has(id) => {
                Some(Err(format!("the bot is not playing a game {id}")))
            }
            Control::End(id) if !self.roster.may_resign(id) => Some(Err(format!(
                "game {id} is rated, and resigning within its first ten moves would count as sandbagging"
            ))),
            Control::End(id) => {
                self.endings.expect(order, id, context.now);
                self.visit(id, |game, _| game.end(ResignReason::Operator));
                None
            }
        }
    }

    fn shut_down(&mut self) {
        let now = self.context.now;
        if self.phase != Phase::Running {
            self.phase = Phase::Leaving { until: now };
            return;
        }
        let (games, drain) = (self.lobby.slots.real_time(), self.settings.shutdown.drain);
        self.lobby.close(&mut self.context);
        self.phase = Phase::Draining { until: now + drain };
        if games > 0 && !drain.is_zero() {
            let time = humantime::format_duration(drain);
            info!(games, "playing on for up to {time}; a second signal stops at once");
            self.warn_opponents(drain);
        }
    }

    fn warn_opponents(&mut self, left: Duration) {
        for id in self.roster.ids() {
            self.visit(id, |game, context| game.shutdown(left, context));
        }
    }

    /// Does everything that is due. One part may make work for another, so this ends when none has any.
    fn advance(&mut self) {
        if matches!(self.phase, Phase::Draining { .. }) && self.roster.is_taken_over() {
            info!("another instance has taken over the games, so this one stops now");
            return self.exit();
        }
        loop {
            while self.step() {}
            self.advance_account();
            if !self.step() && !self.advance_shutdown() {
                break;
            }
        }
        let (context, now) = (&self.context, self.context.now);
        let deadlines = [
            self.roster.deadline(now),
            self.feed.deadline(context),
            self.lobby.deadline(&self.settings, now),
            self.preference.deadline(),
            self.endings.deadline(),
            self.phase.deadline(),
            context.outbox.deadline(now),
            context.traffic.deadline(now),
        ];
        self.alarm = next_after(now, deadlines);
    }

    /// Does one thing that is due, games first, and says whether there was any.
    fn step(&mut self) -> bool {
        if self.with_roster(Roster::step) {
            return true;
        }
        if let Some(finished) = self.context.outbox.next_finished(self.context.now) {
            self.deliver(&finished);
            return true;
        }
        match self.context.traffic.next_turn(self.context.now) {
            Some(Sender::Stream(Some(id)) | Sender::Commands(id)) => self.visit(id, |_, _| {}),
            Some(Sender::Stream(None)) => self.feed.advance(&mut self.context),
            Some(Sender::Outbox) => self.context.advance_outbox(),
            None => return false,
        }
        true
    }

    fn advance_account(&mut self) {
        // Without a list of games, only the game's own stream can show that its start went unheard.
        if !self.context.server.tracks_games {
            for (id, seat) in self.lobby.overdue_games(self.context.now) {
                self.with_roster(|roster, around| roster.assume_started(id, seat, around));
            }
        }
        let context = &mut self.context;
        if let Some(opened) = self.feed.take_replay(context.now).filter(|_| context.server.replaces_streams) {
            self.lobby.replayed(opened);
        }
        self.feed.advance(context);
        let connected = self.feed.is_connected();
        self.lobby.advance(connected, &self.settings, context);
        self.roster.advance(connected, context);
        self.preference.advance(connected, context);
        context.advance_outbox();
        self.answer_endings(false);
    }

    fn answer_endings(&mut self, leaving: bool) {
        let fate = |id| match self.roster.ending_of(id) {
            Some(status) => Progress::Over(status),
            None if self.roster.has(id) => Progress::Running,
            None => Progress::Lost,
        };
        let answers = self.endings.settle(fate, leaving, self.context.now);
        self.context.actions.extend(answers.into_iter().map(|(order, answer)| Action::Answer(order, answer)));
    }

    /// Enters the next phase of stopping if that is due, and says whether there is more to do in it.
    fn advance_shutdown(&mut self) -> bool {
        let unsaid = || !self.context.outbox.is_idle() || self.roster.awaits_an_ending();
        let Some(phase) = self.phase.next(self.lobby.slots.real_time() > 0, unsaid, self.context.now) else {
            return false;
        };
        self.phase = phase;
        if phase == Phase::Gone {
            self.exit();
        } else {
            self.warn_opponents(Duration::ZERO);
        }
        phase != Phase::Gone
    }

    fn exit(&mut self) {
        self.phase = Phase::Gone;
        self.answer_endings(true);
        self.lobby.abandon(&mut self.context);
        self.context.actions.push(Action::Exit);
    }

    fn visit(&mut self, id: GameId, change: impl FnOnce(&mut LiveGame, &mut Context)) {
        self.with_roster(|roster, around| roster.visit(id, around, change));
    }

    fn with_roster<T>(&mut self, act: impl FnOnce(&mut Roster, &mut Surroundings) -> T) -> T {
        let Self { account, settings, lobby, context, roster, .. } = self;
        act(roster, &mut Surroundings { account, settings, lobby, context })
    }
}
