//! Joins a game's stream and its lane of commands to the conductor, and tells the roster what it needs.

use std::mem;
use std::sync::Arc;
use std::time::Duration;

use tracing::{Span, info_span, warn};

use super::afterword::Afterwords;
use super::backlog::Backlog;
use super::conductor::Conductor;
use super::facts::Facts;
use super::lane::{CommandLane, Outcome};
use super::loader::{Loaded, Loader};
use super::stream::GameStream;
use super::view::is_sandbagging;
use crate::bot::context::Context;
use crate::bot::lobby::Seat;
use crate::bot::outbox::LineId;
use crate::bot::rota::Standing;
use crate::bot::time::{next_after, seconds};
use crate::bot::traffic::Need;
use crate::bot::{
    Action, Failure, GameCommand, GameStatus, OpponentProfile, Record, Reply, Request, RequestId,
    ResignReason, Settings, StreamEvent, Time,
};
use crate::engine::Report;
use crate::wire::{Account, GameEvent, GameId, PastChatLine, Status};

/// After this much silence from the opponent, a game without a running clock counts against no limit.
const IDLE_AFTER: Duration = seconds(60);
/// After this much, it is looked at less often, and may be closed if there are too many.
const DORMANT_AFTER: Duration = seconds(3600);

/// How the bot came to follow a game.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    /// This run accepted or sent its challenge.
    Challenge,
    /// The server announced it as it started, or listed it.
    Announced,
    /// It was already running when the event stream opened.
    Running,
    /// An earlier run stored it.
    Record,
}

enum Stage {
    Loading,
    Playing(Box<Conductor>),
    /// Not a game that we can play. It is resigned, and watched until it ends.
    Unplayable {
        resigned: bool,
    },
    /// Over, with the status that the stream showed; without one it has been given up.
    Done {
        status: Option<Status>,
    },
}

pub struct LiveGame {
    id: GameId,
    account: Arc<Account>,
    loader: Loader,
    seat: Seat,
    stage: Stage,
    stream: GameStream,
    lane: CommandLane,
    /// The last command was sent while the stream was closed, so its echo says nothing about the lag.
    sent_without_stream: bool,
    backlog: Backlog,
    /// When the bot's flag may fall, as far as is known before the stream has told.
    flag_at: Option<Time>,
    /// When the opponent last said something.
    chatted_at: Option<Time>,
    /// Why the game is to be ended as soon as it has been loaded.
    departure: Option<ResignReason>,
    /// Taken once the lobby has been shown the loaded game.
    origin: Option<Origin>,
    /// What was known of the game at its end, if it may still be asked about.
    afterword: Option<Box<Facts>>,
    span: Span,
    /// When the game next wants to be advanced.
    pub alarm: Option<Time>,
}

impl LiveGame {
    pub fn new(
        id: GameId,
        (seat, origin): (Seat, Origin),
        stored: Option<Record>,
        account: Arc<Account>,
        settings: Arc<Settings>,
        context: &mut Context,
    ) -> Self {
        let is_joining = matches!(origin, Origin::Running | Origin::Record) || context.may_have_rival;
        Self {
            id,
            loader: Loader::new(id, stored, Arc::clone(&account), settings),
            account,
            seat,
            stage: Stage::Loading,
            stream: GameStream::new(id, is_joining, context),
            lane: CommandLane::new(id, context),
            sent_without_stream: false,
            backlog: Backlog::default(),
            flag_at: None,
            chatted_at: None,
            departure: None,
            origin: Some(origin),
            afterword: None,
            span: info_span!(parent: None, "game", %id),
            alarm: None,
        }
    }

    pub fn span(&self) -> Span {
        self.span.clone()
    }

    fn conductor(&self) -> Option<&Conductor> {
        if let Stage::Playing(conductor) = &self.stage { Some(conductor) } else { None }
    }

    /// Gives the bot's clock as a listing or a record has it, which bounds the waits for the first stream.
    pub fn expect_clock(&mut self, clock: Option<Duration>, now: Time) {
        self.flag_at = clock.map(|clock| now + clock);
    }

    fn clock_at_risk(&self, now: Time) -> Option<Duration> {
        match self.conductor() {
            Some(conductor) => conductor.clock_at_risk(now),
            None => self.flag_at.filter(|&flag| flag > now).map(|flag| flag - now),
        }
    }

    /// What the game counts against. One that cannot go on and cannot be ended counts against nothing.
    pub fn seat(&self, now: Time) -> Option<Seat> {
        let occupies = match &self.stage {
            Stage::Loading => true,
            Stage::Playing(conductor) => !conductor.is_parked(),
            Stage::Unplayable { .. } | Stage::Done { .. } => false,
        };
        let idle = self.seat.idle || self.silence(now).is_some_and(|silence| silence >= IDLE_AFTER);
        (occupies && !self.stream.is_reported_over() && !self.stream.is_denied())
            .then_some(Seat { idle, ..self.seat })
    }

    /// How long the opponent in a game without a running clock has neither moved nor chatted, if it is their turn.
    fn silence(&self, now: Time) -> Option<Duration> {
        let waiting = self.conductor().filter(|_| !self.seat.real_time)?.waiting_for(now)?;
        Some(self.chatted_at.map_or(waiting, |chatted| waiting.min(now - chatted)))
    }

    /// How long the opponent has been silent, if the game may be closed to make room for others.
    pub fn evictable_silence(&self, now: Time) -> Option<Duration> {
        self.conductor().filter(|conductor| conductor.may_be_evicted() && self.seat(now).is_some())?;
        self.silence(now).filter(|&silence| silence >= DORMANT_AFTER)
    }

    pub fn evict(&mut self, _context: &mut Context) {
        if let Stage::Playing(conductor) = &mut self.stage {
            conductor.evict();
        }
    }

    pub fn is_evicted(&self) -> bool {
        self.conductor().is_some_and(Conductor::is_evicted)
    }

    pub fn may_resign(&self) -> bool {
        self.conductor().is_none_or(Conductor::may_resign)
    }

    /// Whether another instance seems to have this game's stream now.
    pub fn is_taken_over(&self) -> bool {
        self.stream.handover.is_taken_over()
    }

    /// The record and origin of a game that has just been loaded. They are given once.
    pub fn take_loaded(&mut self) -> Option<(&Record, Origin)> {
        let Stage::Playing(conductor) = &self.stage else { return None };
        Some((conductor.record(), self.origin.take()?))
    }

    /// The deadline of a game without a running clock, while it has thinking to do.
    pub fn slot_needed_by(&self) -> Option<Time> {
        self.conductor().filter(|_| !self.stream.is_out_of_date())?.slot_needed_by()
    }

    /// The claim to a stream of a game without a clock.
    pub fn standing(&self, now: Time) -> Option<Standing> {
        if self.is_done() || self.seat.real_time && !self.stream.link.is_parked() {
            return None;
        }
        let has_work = match &self.stage {
            Stage::Playing(conductor) => conductor.needs_stream(now),
            Stage::Unplayable { resigned } => !resigned,
            Stage::Loading | Stage::Done { .. } => true,
        };
        Some(Standing {
            stream: self.stream.state(),
            busy: (has_work || self.is_ending() || !self.lane.is_free()) && !self.stream.link.is_failing(),
            open_case: self.conductor().is_some_and(Conductor::has_open_case),
            dormant: self.silence(now).is_some_and(|silence| silence >= DORMANT_AFTER),
            last_activity: self
                .conductor()
                .map_or(Time::default(), Conductor::last_activity)
                .max(self.chatted_at.unwrap_or_default()),
        })
    }

    pub fn status(&self, now: Time) -> Option<GameStatus> {
        Some(self.conductor()?.status(self.stream.link.is_live(), now))
    }

    pub fn is_real_time(&self) -> bool {
        self.seat.real_time
    }

    /// Whether both sides have moved.
    pub fn is_under_way(&self) -> bool {
        self.conductor().is_some_and(|conductor| conductor.record().plies.len() >= 2)
    }

    pub fn is_ending(&self) -> bool {
        self.stream.is_reported_over()
    }

    pub fn is_done(&self) -> bool {
        matches!(self.stage, Stage::Done { .. })
    }

    /// Lets go of a game that is done. Gives how it ended, if its stream has shown that.
    pub fn retire(self, afterwords: &mut Afterwords) -> Option<Status> {
        if let Some(facts) = self.afterword {
            afterwords.keep(*facts);
        }
        if let Stage::Done { status } = self.stage { status } else { None }
    }

    pub fn reported_over(&mut self, now: Time) {
        self.stream.report_over(now);
    }

    /// Asks the game's own stream how the game stands.
    pub fn check(&mut self, context: &mut Context) {
        self.stream.check(context);
    }

    /// Closes the stream for now. No command is sent until the game has been woken and seen afresh.
    pub fn park(&mut self, context: &mut Context) {
        self.stream.park(context);
    }

    pub fn wake(&mut self) {
        self.stream.link.wake();
    }

    pub fn hear(&mut self, request_id: RequestId, news: StreamEvent, context: &mut Context) {
        if !self.stream.link.hears(request_id, context.now) {
            return;
        }
        match news {
            StreamEvent::Opened | StreamEvent::KeepAlive | StreamEvent::Account(_) => {}
            StreamEvent::Game(line @ GameEvent::GameFull(_)) => {
                let was_parked = self.stream.go_live(self.clock_at_risk(context.now), context);
                let before = self.conductor().map(Conductor::last_activity);
                self.read(line, context);
                let moved = before != self.conductor().map(Conductor::last_activity);
                let talks = !self.seat.bot && self.seat.opponent.is_some() && !self.is_done();
                if was_parked && before.is_some() && talks && self.backlog.take_turn(moved, context.now) {
                    context.outbox.push(Request::ChatHistory(self.id), context.now);
                }
            }
            StreamEvent::Game(line) if self.stream.link.is_live() => self.read(line, context),
            StreamEvent::Game(_) => {}
            // It may have been a move.
            StreamEvent::Unreadable => self.stream.lose("it sent a line that cannot be read", context),
            StreamEvent::Ended => self.stream.closed(self.clock_at_risk(context.now), context),
            StreamEvent::Failed(failure) => {
                let at_risk =
                    self.conductor().is_some_and(|conductor| conductor.clock_at_risk(context.now).is_some());
                if self.stream.fail(&failure, at_risk, context) {
                    warn!("giving the game up, since the server denies it: {failure}");
                    self.abandon(None, context);
                }
            }
        }
        if let (Stage::Playing(conductor), true) = (&mut self.stage, self.stream.link.is_live()) {
            conductor.stream_spoke(context);
        }
    }

    /// Takes the chat's history, for what was said while the game was parked.
    pub fn catch_up(&mut self, history: &[PastChatLine], context: &mut Context) {
        let Stage::Playing(conductor) = &mut self.stage else { return };
        for line in self.backlog.missed(history, &self.account.username, self.seat.name()) {
            self.chatted_at = Some(context.now);
            conductor.chatted(&line, context);
        }
    }

    pub fn answered(&mut self, request_id: RequestId, result: Result<Reply, Failure>, context: &mut Context) {
        self.lane.answered(request_id, result.map(drop), context);
    }

    /// Takes the news that the server has, or may have, `taken` a line of chat, or never will.
    pub fn spoken(&mut self, line: LineId, taken: bool, context: &mut Context) {
        let listening = self.stream.link.is_live() && context.outbox.has_heard_echo();
        if let Stage::Playing(conductor) = &mut self.stage {
            conductor.spoken(line, taken, listening, context);
        }
    }

    /// Resigns or aborts as soon as the game has been loaded.
    pub fn end(&mut self, reason: ResignReason) {
        self.departure = Some(reason);
    }

    /// Tells the opponent that the bot stops when the time that is `left` has passed.
    pub fn shutdown(&mut self, left: Duration, context: &mut Context) {
        if let Stage::Playing(conductor) = &mut self.stage {
            conductor.shutdown(left, context);
        }
    }

    pub fn searched(&mut self, request_id: RequestId, report: Option<&Report>, context: &mut Context) {
        if let Stage::Playing(conductor) = &mut self.stage {
            conductor.searched(request_id, report, context);
        }
    }

    pub fn recalled(&mut self, request_id: RequestId, memory: OpponentProfile, context: &mut Context) {
        let loaded = self.loader.recalled(request_id, memory, context);
        self.begin(loaded, context);
    }

    /// Does whatever is due. `has_slot` lets a game without a running clock think.
    pub fn advance(&mut self, has_slot: bool, context: &mut Context) {
        let now = context.now;
        let loaded = self.loader.advance(context);
        self.begin(loaded, context);
        let clock = self.clock_at_risk(now);
        let need = clock.map_or(if self.seat.real_time { Need::Prompt } else { Need::Patient }, Need::Clock);
        self.stream.link.set_clock(clock);
        self.lane.set_clock(clock);
        let settled = self.lane.advance(&mut self.stream.link, context);
        let ready = self.stream.allows_commands(now) && self.lane.request_turn(need, context);
        let command = match &mut self.stage {
            Stage::Playing(conductor) => {
                if let Some((command, outcome)) = settled {
                    conductor.settled(&command, outcome, context);
                }
                if let Some(reason) = self.departure.take() {
                    conductor.end(reason, context);
                }
                if conductor.check_stream(self.stream.link.is_live(), now) {
                    self.stream.check(context);
                }
                conductor.advance(ready, has_slot, context)
            }
            Stage::Unplayable { resigned } => {
                *resigned |= settled.is_some_and(|(_, outcome)| outcome != Outcome::Lost);
                (ready && !*resigned).then_some(GameCommand::Resign)
            }
            Stage::Loading | Stage::Done { .. } => None,
        };
        if let Some(command) = command {
            self.sent_without_stream = !self.stream.link.is_live();
            self.lane.send(command, context);
        }
        self.stream.advance(need, context);
        let conductor = self.conductor().and_then(|conductor| conductor.deadline(now));
        let silence = self.silence(now);
        let [idle, dormant] =
            [IDLE_AFTER, DORMANT_AFTER].map(|limit| Some(now + limit.checked_sub(silence?)?));
        self.alarm = next_after(
            now,
            [
                conductor,
                self.loader.deadline(),
                self.lane.deadline(now),
                self.stream.deadline(now),
                idle,
                dormant,
            ],
        );
    }

    fn read(&mut self, line: GameEvent, context: &mut Context) {
        let state = match &line {
            GameEvent::GameFull(full) => Some(&full.state),
            GameEvent::GameState(state) => Some(state),
            _ => None,
        };
        let last = state.map(|state| state.status).filter(|status| status.is_over());
        let must_not_resign = matches!(&line, GameEvent::GameFull(full) if full.trap_rules.is_none()
            && is_sandbagging(full.rated, full.state.moves.split_whitespace().count()));
        match (&mut self.stage, line) {
            (Stage::Loading, line) => match self.loader.read(line, context) {
                Ok(loaded) => self.begin(loaded, context),
                Err(reason) => {
                    warn!("cannot play this game: {reason}");
                    self.stage = Stage::Unplayable { resigned: must_not_resign };
                }
            },
            (Stage::Playing(_), line) => self.relay(line, context),
            (Stage::Unplayable { .. }, GameEvent::GameFull(_)) => self.lane.refreshed(),
            _ => {}
        }
        match self.stage {
            Stage::Done { .. } => {}
            Stage::Loading if last.is_some() => self.stream.link.close(context),
            _ if last.is_some() => self.abandon(last, context),
            _ => {}
        }
    }

    /// Passes a line on to the conductor, and what it changed to the lane.
    fn relay(&mut self, line: GameEvent, context: &mut Context) {
        let Stage::Playing(conductor) = &mut self.stage else { return };
        let (state, is_full) = match line {
            GameEvent::GameFull(full) => (full.state, true),
            GameEvent::GameState(state) => (state, false),
            GameEvent::ChatLine(line) => {
                if line.username.eq_ignore_ascii_case(&self.account.username) {
                    context.outbox.echoed(self.id, line.room, &line.text);
                } else if line.username.eq_ignore_ascii_case(self.seat.name()) {
                    self.chatted_at = Some(context.now);
                }
                self.backlog.hear(&line, &self.account.username, self.seat.name());
                return conductor.chatted(&line, context);
            }
            GameEvent::OpponentGone(news) => {
                self.seat.idle = news.gone && !self.seat.real_time;
                return conductor.opponent_gone(news, context.now);
            }
            GameEvent::TrapHint { ply, uci } => return conductor.hinted(ply, &uci),
            GameEvent::Unknown => return,
        };
        if !is_full && conductor.doubt(&state) {
            return self.stream.link.refresh(context);
        }
        // First, since this stream will echo the lines that its own state gives rise to.
        if is_full {
            conductor.stream_reopened(context);
        }
        let change = match conductor.follow(state, context) {
            Ok(change) => change,
            Err(error) => return self.stream.lose(&format!("its moves cannot be played: {error}"), context),
        };
        if change.we_moved && is_full && self.lane.is_free() {
            self.stream.handover.saw_rival_move();
        }
        if let Some(lag) = self.lane.observe(change, context.now) {
            conductor.move_shown(if self.sent_without_stream { context.lag.usual() } else { lag }, context);
        }
        if change.moved {
            self.stream.link.trust();
            self.lane.start_afresh();
        }
        if is_full {
            self.lane.refreshed();
            // The server says so again if they are still away.
            self.seat.idle = false;
        }
        if conductor.is_over() {
            conductor.finish(context);
            self.stream.link.close(context);
            let done = Stage::Done { status: Some(conductor.record().status) };
            if let Stage::Playing(conductor) = mem::replace(&mut self.stage, done) {
                self.afterword = conductor.into_afterword();
            }
        }
    }

    fn begin(&mut self, loaded: Option<Loaded>, context: &mut Context) {
        let Some(Loaded { conductor, first: (state, since), held }) = loaded else { return };
        self.seat = Seat::of_record(conductor.record());
        self.stage = Stage::Playing(Box::new(conductor));
        self.read(state, context);
        if let Stage::Playing(conductor) = &mut self.stage {
            conductor.backdate(since);
        }
        for line in held {
            self.read(line, context);
        }
    }

    /// Ends a game whose last moves we cannot know, so that its record is not resumed for ever.
    fn abandon(&mut self, status: Option<Status>, context: &mut Context) {
        self.stream.link.close(context);
        let record = match mem::replace(&mut self.stage, Stage::Done { status }) {
            Stage::Playing(conductor) => Some(conductor.abandon(context)),
            _ => self.loader.abandon(),
        };
        let record = record.map(|record| Record { status: Status::UnknownFinish, ..record });
        context.actions.extend(record.map(|record| Action::Save(Box::new(record))));
    }
}
