//! One game, from its announcement to its end.
//!
//! [`LiveGame`] looks after the stream and the lane of commands. Once the stream has described the game
//! and the opponent has been looked up, a [`Conductor`] takes over the decisions. It keeps the `facts`,
//! shows each part a read-only `view` of them, and carries out the `decision`s that the part returns.
//! `docs/architecture.md` lists the parts.
//!
//! The stream is the truth: no command is believed to have worked until the stream shows it.

mod absence;
mod answers;
mod chat;
mod conductor;
mod decision;
mod ending;
mod facts;
mod greeting;
mod lane;
mod ledger;
mod offers;
mod proposals;
mod referee;
mod searches;
mod setup;
mod timing;
mod turn;
mod view;

use std::mem;
use std::sync::Arc;
use std::time::Duration;

use tracing::{Span, info_span, warn};

use self::conductor::Conductor;
use self::lane::{CommandLane, Outcome};
use self::setup::Setup;
use super::context::Context;
use super::link::Link;
use super::lobby::Seat;
use super::outbox::LineId;
use super::time::{millis, seconds};
use super::{
    Action, Command, Failure, GameStatus, Memory, Record, Reply, Settings, StreamEvent, Ticket, Time,
};
use crate::engine::Report;
use crate::wire::{Account, GameEvent, GameFull, GameId, Status};

/// How long the store has to recall an opponent. After that they are treated as a stranger.
const RECALL: Duration = millis(400);
const MOST_HELD_LINES: usize = 64;
/// How long the game's own stream has to confirm an end that the event stream reported.
const LAST_STATE: Duration = seconds(2);
/// How often in a row the server may deny that the game exists.
const DENIALS: u32 = 5;
/// How much longer a game with a running clock is tried, since a proxy in trouble denies games too.
const BENEFIT_OF_DOUBT: Duration = seconds(60);

enum Stage {
    /// Waiting for the first `gameFull`.
    Announced,
    /// Waiting for the opponent's memory, and holding back the lines that come meanwhile.
    Recalling {
        ticket: Ticket,
        since: Time,
        setup: Box<Setup>,
        held: Vec<GameEvent>,
    },
    Playing(Box<Conductor>),
    /// Not a game that we can play. It is resigned, and watched until it ends.
    Unplayable {
        resigned: bool,
    },
    Done {
        proved: bool,
    },
}

pub(super) struct LiveGame {
    id: GameId,
    account: Arc<Account>,
    settings: Arc<Settings>,
    /// The record from an earlier run, until the game is loaded.
    stored: Option<Record>,
    seat: Seat,
    stage: Stage,
    link: Link,
    lane: CommandLane,
    denials: u32,
    /// When the denials became too many.
    denied_at: Option<Time>,
    /// When the bot's flag may fall, as far as is known before the stream has told.
    flag_at: Option<Time>,
    /// When the event stream said that the game was over.
    reported_over: Option<Time>,
    /// Whether the stream has been reopened to check that report.
    report_checked: bool,
    span: Span,
    /// When the game next wants to be advanced.
    pub alarm: Option<Time>,
}

impl LiveGame {
    pub fn new(
        id: GameId,
        seat: Seat,
        stored: Option<Record>,
        account: Arc<Account>,
        settings: Arc<Settings>,
        context: &mut Context,
    ) -> Self {
        Self {
            id,
            account,
            settings,
            stored,
            seat,
            stage: Stage::Announced,
            link: Link::new(Some(id), context),
            lane: CommandLane::new(id, context),
            denials: 0,
            denied_at: None,
            flag_at: None,
            reported_over: None,
            report_checked: false,
            span: info_span!(parent: None, "game", %id),
            alarm: None,
        }
    }

    pub fn span(&self) -> Span {
        self.span.clone()
    }

    fn play(&self) -> Option<&Conductor> {
        if let Stage::Playing(play) = &self.stage { Some(play) } else { None }
    }

    /// Gives the bot's clock as a listing or a record has it, which bounds the waits for the first stream.
    pub fn expect_clock(&mut self, clock: Option<Duration>, now: Time) {
        self.flag_at = clock.map(|clock| now + clock);
    }

    fn clock_at_risk(&self, now: Time) -> Option<Duration> {
        match self.play() {
            Some(play) => play.clock_at_risk(now),
            None => self.flag_at.filter(|&flag| flag > now).map(|flag| flag - now),
        }
    }

    /// What the game counts against. One that cannot go on and cannot be ended counts against nothing.
    pub fn seat(&self) -> Option<Seat> {
        let occupies = match &self.stage {
            Stage::Announced | Stage::Recalling { .. } => true,
            Stage::Playing(play) => !play.is_parked(),
            Stage::Unplayable { .. } | Stage::Done { .. } => false,
        };
        (occupies && self.reported_over.is_none() && self.denied_at.is_none()).then_some(self.seat)
    }

    /// The deadline of a game without a running clock, while it has thinking to do.
    pub fn slot_needed_by(&self) -> Option<Time> {
        self.play()?.slot_needed_by()
    }

    pub fn status(&self, now: Time) -> Option<GameStatus> {
        Some(self.play()?.status(self.link.is_live(), now))
    }

    pub fn is_ending(&self) -> bool {
        self.reported_over.is_some()
    }

    pub fn is_done(&self) -> bool {
        matches!(self.stage, Stage::Done { .. })
    }

    pub fn proved_over(&self) -> bool {
        matches!(self.stage, Stage::Done { proved: true })
    }

    pub fn reported_over(&mut self, now: Time) {
        self.reported_over.get_or_insert(now);
    }

    /// Asks the game's own stream how the game stands.
    pub fn check(&mut self, context: &mut Context) {
        if self.link.is_live() {
            self.link.refresh(context);
        }
    }

    pub fn hear(&mut self, ticket: Ticket, news: StreamEvent, context: &mut Context) {
        if !self.link.hears(ticket, context.now) {
            return;
        }
        match news {
            StreamEvent::Opened | StreamEvent::KeepAlive | StreamEvent::Account(_) => {}
            StreamEvent::Game(line @ GameEvent::GameFull(_)) => {
                self.link.go_live(context.now);
                (self.denials, self.denied_at) = (0, None);
                self.read(line, context);
            }
            StreamEvent::Game(line) if self.link.is_live() => self.read(line, context),
            StreamEvent::Game(_) => {}
            // It may have been a move.
            StreamEvent::Unreadable => self.lose_stream("it sent a line that cannot be read", context),
            StreamEvent::Ended => self.lose_stream("the server closed it", context),
            StreamEvent::Failed(failure) => self.stream_failed(&failure, context),
        }
    }

    fn stream_failed(&mut self, failure: &Failure, context: &mut Context) {
        let now = context.now;
        self.denials = if failure.is_final() { self.denials + 1 } else { 0 };
        if self.denials >= DENIALS {
            let denied_at = *self.denied_at.get_or_insert(now);
            let at_risk = self.play().is_some_and(|play| play.clock_at_risk(now).is_some());
            if !at_risk || now >= denied_at + BENEFIT_OF_DOUBT {
                warn!("giving the game up, since the server denies it: {failure}");
                return self.abandon(false, context);
            }
        }
        self.link.lose(failure, context);
    }

    pub fn answered(&mut self, ticket: Ticket, result: Result<Reply, Failure>, context: &mut Context) {
        self.lane.answered(ticket, result.map(drop), context);
    }

    /// Takes the fate of a line of chat.
    pub fn spoken(&mut self, _line: LineId, _delivered: bool, _context: &mut Context) {}

    pub fn searched(&mut self, ticket: Ticket, report: Option<&Report>, context: &mut Context) {
        if let Stage::Playing(play) = &mut self.stage {
            play.searched(ticket, report, context);
        }
    }

    pub fn recalled(&mut self, ticket: Ticket, memory: Memory, context: &mut Context) {
        if matches!(self.stage, Stage::Recalling { ticket: asked, .. } if asked == ticket) {
            self.end_recall(Some(memory), context);
        }
    }

    /// Does whatever is due. `has_slot` lets a game without a running clock think.
    pub fn advance(&mut self, has_slot: bool, context: &mut Context) {
        context.take_alarm();
        if let Stage::Recalling { since, .. } = self.stage
            && context.reached(since + RECALL)
        {
            warn!("the opponent could not be looked up, and is treated as a stranger");
            self.end_recall(None, context);
        }
        if let Some(reported) = self.reported_over
            && !self.report_checked
            && context.reached(reported + LAST_STATE)
        {
            self.report_checked = true;
            self.check(context);
        }
        let clock = self.clock_at_risk(context.now);
        self.link.set_clock(clock);
        self.lane.set_clock(clock);
        let settled = self.lane.advance(&mut self.link, context);
        let ready = self.lane.is_ready(context) && self.reported_over.is_none();
        let command = match &mut self.stage {
            Stage::Playing(play) => {
                if let Some((command, outcome)) = settled {
                    play.settled(&command, outcome, context);
                }
                if self.link.is_live() && play.check_stream(context.now) {
                    self.link.refresh(context);
                }
                play.advance(ready, has_slot, context)
            }
            Stage::Unplayable { resigned } => {
                *resigned |= settled.is_some_and(|(_, outcome)| outcome != Outcome::Lost);
                (ready && !*resigned).then_some(Command::Resign)
            }
            Stage::Announced | Stage::Recalling { .. } | Stage::Done { .. } => None,
        };
        if let Some(command) = command {
            self.lane.send(command, context);
        }
        self.link.advance(context);
        let deadline = self.play().and_then(|play| play.deadline(context.now));
        self.alarm = context.take_alarm().into_iter().chain(deadline).min();
    }

    fn read(&mut self, line: GameEvent, context: &mut Context) {
        let state = match &line {
            GameEvent::GameFull(full) => Some(&full.state),
            GameEvent::GameState(state) => Some(state),
            _ => None,
        };
        if let GameEvent::ChatLine(chat) = &line
            && chat.username.eq_ignore_ascii_case(&self.account.username)
        {
            context.outbox.echoed(self.id, chat.room, &chat.text);
        }
        let is_last = state.is_some_and(|state| state.status.is_over());
        match (&mut self.stage, line) {
            (Stage::Announced, GameEvent::GameFull(full)) => self.load(*full, context),
            (Stage::Recalling { held, .. }, line) if held.len() < MOST_HELD_LINES => held.push(line),
            (Stage::Recalling { .. }, line) => {
                self.end_recall(None, context);
                return self.read(line, context);
            }
            (Stage::Playing(_), line) => self.relay(line, context),
            (Stage::Unplayable { .. }, GameEvent::GameFull(_)) => self.lane.refreshed(),
            _ => {}
        }
        match self.stage {
            Stage::Done { .. } => {}
            Stage::Recalling { .. } if is_last => self.link.close(context),
            _ if is_last => self.abandon(true, context),
            _ => {}
        }
    }

    /// Passes a line on to the conductor, and what it changed to the lane.
    fn relay(&mut self, line: GameEvent, context: &mut Context) {
        let Stage::Playing(play) = &mut self.stage else { return };
        let (state, is_full) = match line {
            GameEvent::GameFull(full) => (full.state, true),
            GameEvent::GameState(state) => (state, false),
            GameEvent::ChatLine(line) => return play.chatted(&line, context),
            GameEvent::OpponentGone(news) => return play.opponent_gone(news, context.now),
            GameEvent::Unknown => return,
        };
        if !is_full && play.doubt(&state) {
            return self.link.refresh(context);
        }
        let change = match play.follow(state, context) {
            Ok(change) => change,
            Err(error) => return self.lose_stream(&format!("its moves cannot be played: {error}"), context),
        };
        if let Some(lag) = self.lane.observe(change, context.now) {
            play.move_shown(lag, context);
        }
        if change.moved {
            self.link.trust();
            self.lane.start_afresh();
        }
        if is_full {
            play.stream_reopened();
            self.lane.refreshed();
            self.reported_over.take_if(|_| mem::take(&mut self.report_checked));
        }
        if play.is_over() {
            play.finish(context);
            self.link.close(context);
            self.stage = Stage::Done { proved: true };
        }
    }

    fn load(&mut self, full: GameFull, context: &mut Context) {
        let setup = match Setup::new(self.id, full, self.stored.as_ref(), &self.account, &self.settings) {
            Ok(setup) => Box::new(setup),
            Err(reason) => {
                warn!("cannot play this game: {reason}");
                self.stage = Stage::Unplayable { resigned: false };
                return;
            }
        };
        let opponent = setup.opponent().id;
        let ticket = context.ticket(Some(self.id));
        self.stage = Stage::Recalling { ticket, since: context.now, setup, held: Vec::new() };
        match opponent {
            Some(opponent) => context.actions.push(Action::Recall { ticket, opponent }),
            None => self.end_recall(None, context),
        }
    }

    fn end_recall(&mut self, memory: Option<Memory>, context: &mut Context) {
        let Stage::Recalling { since, setup, held, .. } = mem::replace(&mut self.stage, Stage::Announced)
        else {
            return;
        };
        let (account, settings) = (Arc::clone(&self.account), Arc::clone(&self.settings));
        let resumed = self.stored.is_some();
        let (facts, state) = setup.into_facts(self.stored.take(), memory, account, settings, context);
        let play = Conductor::new(facts, resumed, &state, context);
        self.seat = Seat::of_record(play.record());
        self.stage = Stage::Playing(Box::new(play));
        self.read(GameEvent::GameState(state), context);
        if let Stage::Playing(play) = &mut self.stage {
            play.backdate(since);
        }
        for line in held {
            self.read(line, context);
        }
    }

    fn lose_stream(&mut self, cause: &str, context: &mut Context) {
        self.link.lose(&Failure::Unknown(cause.to_owned()), context);
    }

    /// Ends a game whose last moves we cannot know, so that its record is not resumed for ever.
    fn abandon(&mut self, proved: bool, context: &mut Context) {
        self.link.close(context);
        let record = match mem::replace(&mut self.stage, Stage::Done { proved }) {
            Stage::Playing(play) => Some(play.abandon(context)),
            _ => self.stored.take(),
        };
        let record = record.map(|record| Record { status: Status::UnknownFinish, ..record });
        context.actions.extend(record.map(|record| Action::Save(Box::new(record))));
    }
}
