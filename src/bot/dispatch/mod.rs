//! The bot as a whole: routes each event to the part that it concerns, and advances the parts in order.

mod games;

use std::mem;
use std::sync::Arc;
use std::time::Duration;

use tracing::{info, warn};

use self::games::Games;
use super::context::Context;
use super::control::{GameProgress, PendingEndCommands};
use super::http::outbox::FinishedRequest;
use super::http::rate_limiter::Requester;
use super::lobby::{Lobby, NO_OUTGOING_CHALLENGES};
use super::preference::TakebackPreference;
use super::shutdown::ShutdownPhase;
use super::streams::event_stream::{EventStream, EventStreamLine};
use super::time::{next_after, seconds};
use super::{
    Action, Answer, BotCommand, Event, GameStatus, LobbyState, Record, Reply, Request, RequestId,
    ResignReason, Settings, Status, Time,
};
use crate::engine::Report;
use crate::wire::{self, Account, Capabilities, GameId};

/// The requests that the daemon makes to log in and to test the token. They count against the rate limit.
const LOGIN_REQUESTS: u32 = 2;

/// The bot's state machine for one account: events go in, and actions come out.
pub struct Bot {
    account: Arc<Account>,
    settings: Arc<Settings>,
    context: Context,
    event_stream: EventStream,
    lobby: Lobby,
    games: Games,
    preference: TakebackPreference,
    endings: PendingEndCommands,
    phase: ShutdownPhase,
    wake_at: Option<Time>,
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
        context.rate_limiter.set_limit(settings.requests_per_minute);
        (0..LOGIN_REQUESTS).for_each(|_| context.rate_limiter.sent(now));
        let mut bot = Self {
            account: Arc::new(account.clone()),
            settings: Arc::new(settings),
            event_stream: EventStream::new(&mut context),
            lobby: Lobby::new(account.id, seed),
            context,
            games: Games::new(now),
            preference: TakebackPreference::new(now),
            endings: PendingEndCommands::default(),
            phase: ShutdownPhase::Running,
            wake_at: Some(now),
        };
        bot.resume_games(unfinished);
        bot
    }

    /// Gives the bot its [saved](Action::SaveLobby) lobby state and the Unix time. Call this before the first
    /// event, and again whenever the wall clock has jumped.
    pub fn restore(&mut self, state: LobbyState, unix_time: Duration) {
        self.context.unix_origin = unix_time.saturating_sub(self.context.now.0);
        self.lobby.restore(state, unix_time, self.context.now);
    }

    /// Takes one event and returns what to do about it. `now` must not run backwards.
    pub fn handle(&mut self, event: Event, now: Time) -> Vec<Action> {
        if self.phase == ShutdownPhase::Exited {
            return Vec::new();
        }
        self.context.now = self.context.now.max(now);
        match event {
            Event::Tick => {}
            Event::Stream(request_id, event) => match request_id.game {
                Some(id) => self.update_game(id, |game, context| game.receive(request_id, event, context)),
                None => match self.event_stream.receive(request_id, event, &mut self.context) {
                    Some(EventStreamLine::Line(line)) => self.read(line),
                    // The unreadable line may have announced a game, which the server's list of games will show.
                    Some(EventStreamLine::Unreadable) => self.games.list_by(self.context.now + seconds(5)),
                    None => {}
                },
            },
            Event::Answered(request_id, result) => {
                self.context.rate_limiter.record_outcome(request_id.game, result.as_ref().map(drop));
                match request_id.game {
                    Some(id) => {
                        self.update_game(id, |game, context| game.answered(request_id, result, context))
                    }
                    None => self.context.outbox_answered(request_id, result),
                }
            }
            Event::Searched(request_id, report) => self.searched(request_id, Some(&report)),
            Event::SearchFailed(request_id) => self.searched(request_id, None),
            Event::Reviewed(request_id, lessons) => {
                let lessons = lessons.map(|lessons| *lessons);
                match request_id.game {
                    Some(id) => self.update_game(id, |game, context| game.reviewed(lessons, context)),
                    None => self.games.post_game_chat.reviewed(request_id, lessons, &mut self.context),
                }
            }
            Event::OpponentLoaded(request_id, profile) => {
                if let Some(id) = request_id.game {
                    self.update_game(id, |game, context| game.profile_loaded(request_id, profile, context));
                }
            }
            Event::Recovered(stored) => self.lobby.recover(*stored, &mut self.context),
            Event::Reload(settings) => {
                self.context.rate_limiter.set_limit(settings.requests_per_minute);
                self.settings = Arc::from(settings);
            }
            Event::Control(control_id, control) => {
                let answer = self.execute_control(control_id, control);
                self.lobby.store(&mut self.context);
                self.context.actions.extend(answer.map(|answer| Action::Answer(control_id, answer)));
            }
            Event::Shutdown => self.shut_down(),
        }
        self.advance();
        mem::take(&mut self.context.actions)
    }

    /// When to send [`Event::Tick`], unless another event comes first.
    pub fn next_deadline(&self) -> Option<Time> {
        self.wake_at.filter(|_| self.phase != ShutdownPhase::Exited)
    }

    pub fn status(&self) -> Status {
        Status {
            connected: self.event_stream.is_connected(),
            since: self.event_stream.since(),
            problem: self.event_stream.problem().map(str::to_owned),
            rival_suspected: self.event_stream.suspects_rival(),
            outage: self.context.rate_limiter.has_outage(),
            takebacks_off: self.context.takebacks_off,
            paused: self.lobby.is_paused(),
            blocked: self.lobby.blocked(),
            draining: self.phase != ShutdownPhase::Running,
            games: self.games.len(),
            queued: self.lobby.queued(),
            lag: self.context.is_lag_measured.then(|| self.context.lag.usual()),
        }
    }

    /// The name of the opponent in a game that has been loaded, in lower case.
    pub fn opponent(&self, id: GameId) -> Option<String> {
        Some(self.games.status_of(id, self.context.now)?.opponent.to_lowercase())
    }

    /// The games that have been loaded, by id.
    pub fn games(&self, now: Time) -> Vec<GameStatus> {
        self.games.statuses(now)
    }

    fn read(&mut self, line: wire::Event) {
        let context = &mut self.context;
        match line {
            wire::Event::GameStart { game } => {
                // A new opponent is about to be told that takebacks are off, so check that they still are.
                if context.takebacks_off && !self.games.has(game.game_id) {
                    self.preference.recheck_soon();
                }
                let opened = self.event_stream.opened();
                self.game_announced(&game, opened);
            }
            wire::Event::GameFinish { game } => {
                self.lobby.finished(game.game_id, context);
                self.update_game(game.game_id, |game, context| game.reported_over(context.now));
            }
            wire::Event::Challenge { challenge, .. } if self.games.has(challenge.id) => {}
            wire::Event::Challenge { challenge, .. } => {
                self.lobby.challenged(&challenge, &self.settings, context)
            }
            wire::Event::ChallengeCanceled { challenge } => self.lobby.ended(&challenge, false, context),
            wire::Event::ChallengeDeclined { challenge } => self.lobby.ended(&challenge, true, context),
            wire::Event::TrapChat { game_id, line } => {
                self.games.post_game_chat.answer(game_id, &line, &self.settings, &mut self.context)
            }
            wire::Event::Unknown => {}
        }
    }

    /// Passes the result of an outbox request to the part that queued it.
    fn deliver(&mut self, finished: &FinishedRequest) {
        match (&finished.request, &finished.result, finished.line) {
            (Request::Chat { game, .. }, result, Some(line)) => {
                let taken = result.is_ok() || finished.in_doubt;
                self.update_game(*game, |game, context| game.chat_line_finished(line, taken, context));
            }
            (Request::ChatHistory(game), Ok(Reply::Chat(history)), _) => {
                self.update_game(*game, |game, context| game.catch_up(history, context));
            }
            (Request::ListGames, Ok(Reply::Games(listing)), _) => {
                self.reconcile_games(listing);
            }
            (Request::Preferences, result, _) => self.preference.answered(result, &mut self.context),
            _ => self.lobby.answered(finished, &self.settings, &mut self.context),
        }
    }

    fn searched(&mut self, request_id: RequestId, report: Option<&Report>) {
        if let Some(id) = request_id.game {
            self.update_game(id, |game, context| game.searched(request_id, report, context));
        }
    }

    /// Carries out an operator's command, and returns the answer unless that has to wait for the server.
    fn execute_control(&mut self, control_id: u64, control: BotCommand) -> Option<Answer> {
        let (lobby, settings, context) = (&mut self.lobby, &self.settings, &mut self.context);
        match control {
            BotCommand::Pause => Some(lobby.set_paused(true, context)),
            BotCommand::Resume => Some(lobby.set_paused(false, context)),
            BotCommand::Block(user) => Some(lobby.block(user, context)),
            BotCommand::Unblock(user) => Some(lobby.unblock(user, settings)),
            BotCommand::Challenge(_) if !context.server.outgoing_challenges => {
                Some(Err(NO_OUTGOING_CHALLENGES.to_owned()))
            }
            BotCommand::Challenge(_) if !self.event_stream.is_connected() => {
                Some(Err("the bot is not connected to its server".to_owned()))
            }
            BotCommand::Challenge(invitation) => {
                lobby.challenge(invitation, Some(control_id), settings, context).err().map(Err)
            }
            BotCommand::End(id) if !self.games.has(id) => {
                Some(Err(format!("the bot is not playing a game {id}")))
            }
            BotCommand::End(id) if !self.games.may_resign(id) => Some(Err(format!(
                "game {id} is rated, and resigning within its first ten moves would count as sandbagging"
            ))),
            BotCommand::End(id) => {
                self.endings.expect(control_id, id, context.now);
                self.update_game(id, |game, _| game.end(ResignReason::Operator));
                None
            }
        }
    }

    fn shut_down(&mut self) {
        let now = self.context.now;
        if self.phase != ShutdownPhase::Running {
            self.phase = ShutdownPhase::Leaving { until: now };
            return;
        }
        let (games, drain) = (self.lobby.slots.real_time(), self.settings.shutdown.drain);
        self.lobby.close(&mut self.context);
        self.phase = ShutdownPhase::Draining { until: now + drain };
        if games > 0 && !drain.is_zero() {
            let time = humantime::format_duration(drain);
            info!(games, "playing on for up to {time}; a second signal stops at once");
            self.warn_opponents(drain);
        }
    }

    fn warn_opponents(&mut self, left: Duration) {
        for id in self.games.ids() {
            self.update_game(id, |game, context| game.shutdown(left, context));
        }
    }

    /// Does everything that is due. One part may make work for another, so this loops until no part has any
    /// left.
    fn advance(&mut self) {
        if matches!(self.phase, ShutdownPhase::Draining { .. }) && self.games.is_taken_over() {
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
            self.games.deadline(now),
            self.event_stream.deadline(context),
            self.lobby.deadline(&self.settings, now),
            self.preference.deadline(),
            self.endings.deadline(),
            self.phase.deadline(),
            context.outbox.deadline(now),
            context.rate_limiter.deadline(now),
        ];
        self.wake_at = next_after(now, deadlines);
    }

    /// Does one thing that is due, games first, and says whether there was any.
    fn step(&mut self) -> bool {
        if self.step_games() {
            return true;
        }
        if let Some(finished) = self.context.outbox.next_finished(self.context.now) {
            self.deliver(&finished);
            return true;
        }
        match self.context.rate_limiter.next_turn(self.context.now) {
            Some(Requester::Stream(Some(id)) | Requester::Commands(id)) => self.advance_game(id),
            Some(Requester::Stream(None)) => self.event_stream.advance(&mut self.context),
            Some(Requester::Outbox) => self.context.advance_outbox(),
            None => return false,
        }
        true
    }

    fn advance_account(&mut self) {
        // On a server with no list of games, only opening the game's stream shows that we missed its start.
        if !self.context.server.tracks_games {
            for (id, slot) in self.lobby.overdue_games(self.context.now) {
                self.assume_started(id, slot);
            }
        }
        let context = &mut self.context;
        if let Some(opened) =
            self.event_stream.take_replay(context.now).filter(|_| context.server.replaces_streams)
        {
            self.lobby.replayed(opened);
        }
        self.event_stream.advance(context);
        let connected = self.event_stream.is_connected();
        self.lobby.advance(connected, &self.settings, context);
        self.games.advance(connected, context);
        self.preference.advance(connected, context);
        context.advance_outbox();
        self.answer_endings(false);
    }

    fn answer_endings(&mut self, leaving: bool) {
        let progress = |id| match self.games.ending_of(id) {
            Some(status) => GameProgress::Over(status),
            None if self.games.has(id) => GameProgress::Running,
            None => GameProgress::Lost,
        };
        let answers = self.endings.settle(progress, leaving, self.context.now);
        self.context
            .actions
            .extend(answers.into_iter().map(|(control_id, answer)| Action::Answer(control_id, answer)));
    }

    /// Enters the next shutdown phase if that is due. Returns true if the new phase has work to do.
    fn advance_shutdown(&mut self) -> bool {
        let unsent = || !self.context.outbox.is_idle() || self.games.awaits_an_ending();
        let Some(phase) = self.phase.next(self.lobby.slots.real_time() > 0, unsent, self.context.now) else {
            return false;
        };
        self.phase = phase;
        if phase == ShutdownPhase::Exited {
            self.exit();
        } else {
            self.warn_opponents(Duration::ZERO);
        }
        phase != ShutdownPhase::Exited
    }

    fn exit(&mut self) {
        self.phase = ShutdownPhase::Exited;
        self.answer_endings(true);
        self.lobby.abandon(&mut self.context);
        self.context.actions.push(Action::Exit);
    }
}
