//! Connects a game's stream and its command sender to its controller, and tells the bot what the game
//! needs.

mod incoming;

use std::sync::Arc;
use std::time::Duration;

use tracing::{Span, info_span};

use super::chat::missed::MissedChat;
use super::chat::post_game::PostGameChat;
use super::commands::{CommandOutcome, CommandSender};
use super::controller::GameController;
use super::loader::GameLoader;
use super::model::GameModel;
use super::stream::GameStream;
use crate::analysis::Lessons;
use crate::bot::context::Context;
use crate::bot::http::outbox::LineId;
use crate::bot::http::rate_limiter::Priority;
use crate::bot::lobby::SlotUsage;
use crate::bot::streams::scheduler::StreamNeed;
use crate::bot::time::{next_after, seconds};
use crate::bot::{
    GameCommand, GameStatus, OpponentProfile, Record, Reply, RequestId, ResignReason, Settings, Time,
};
use crate::engine::Report;
use crate::wire::{Account, GameId, RequestError, Status, UserId};

/// After the opponent has been silent this long, a game without a running clock counts against no limit.
const IDLE_AFTER: Duration = seconds(60);
/// After the opponent has been silent this long, the game is checked less often. If the bot has too many games
/// without a clock, it may also resign this one.
const DORMANT_AFTER: Duration = seconds(3600);

/// How the bot learned of a game.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum GameOrigin {
    /// This process accepted or sent the game's challenge.
    Challenge,
    /// The server announced the game as it started, or listed it.
    Announced,
    /// The game was already running when the event stream opened.
    Running,
    /// An earlier process stored the game's record.
    Record,
}

/// Where a game is in its life: loading, playing or done.
enum GameStage {
    Loading,
    Playing(Box<GameController>),
    /// Not a game that we can play. It is resigned, and watched until it ends.
    Unplayable {
        resigned: bool,
    },
    /// Over. `status` is what the stream showed, or `None` if the bot dropped the game without seeing its end.
    Done {
        status: Option<Status>,
    },
}

/// One running game, with its stream, its command in flight and, once loaded, its controller.
pub struct LiveGame {
    id: GameId,
    account: Arc<Account>,
    loader: GameLoader,
    slot: SlotUsage,
    stage: GameStage,
    stream: GameStream,
    commands: CommandSender,
    /// The last command was sent while the stream was closed, so its echo says nothing about the lag.
    sent_without_stream: bool,
    missed_chat: MissedChat,
    /// When the bot's time may run out, as estimated before the stream has sent the clocks.
    flag_at: Option<Time>,
    /// When the opponent last said something.
    chatted_at: Option<Time>,
    /// Why the game is to be ended as soon as it has been loaded.
    resign_reason: Option<ResignReason>,
    /// Cleared once the lobby has checked the loaded game.
    origin: Option<GameOrigin>,
    /// The model of the finished game, for its lesson and for later chat commands.
    finished_model: Option<Box<GameModel>>,
    span: Span,
    /// When the game next wants to be advanced.
    pub wake_at: Option<Time>,
}

impl LiveGame {
    pub fn new(
        id: GameId,
        (slot, origin): (SlotUsage, GameOrigin),
        stored: Option<Record>,
        account: Arc<Account>,
        settings: Arc<Settings>,
        context: &mut Context,
    ) -> Self {
        let is_joining = matches!(origin, GameOrigin::Running | GameOrigin::Record) || context.may_have_rival;
        Self {
            id,
            loader: GameLoader::new(id, stored, Arc::clone(&account), settings),
            account,
            slot,
            stage: GameStage::Loading,
            stream: GameStream::new(id, is_joining, context),
            commands: CommandSender::new(id, context),
            sent_without_stream: false,
            missed_chat: MissedChat::default(),
            flag_at: None,
            chatted_at: None,
            resign_reason: None,
            origin: Some(origin),
            finished_model: None,
            span: info_span!(parent: None, "game", %id),
            wake_at: None,
        }
    }

    pub fn span(&self) -> Span {
        self.span.clone()
    }

    /// The model of the game, once it has been loaded.
    fn model(&self) -> Option<&GameModel> {
        self.controller().map(|controller| &controller.model)
    }

    fn controller(&self) -> Option<&GameController> {
        if let GameStage::Playing(controller) = &self.stage { Some(controller) } else { None }
    }

    /// Sets the bot's clock from the server's list or a record. It limits the waits until the first stream is
    /// open.
    pub fn expect_clock(&mut self, clock: Option<Duration>, now: Time) {
        self.flag_at = clock.map(|clock| now + clock);
    }

    fn clock_at_risk(&self, now: Time) -> Option<Duration> {
        match self.controller() {
            Some(controller) => controller.model.view(now).clock_at_risk(),
            None => self.flag_at.filter(|&flag| flag > now).map(|flag| flag - now),
        }
    }

    /// The slot that the game occupies. A game that can neither go on nor be ended occupies none.
    pub fn slot(&self, now: Time) -> Option<SlotUsage> {
        let occupies = match &self.stage {
            GameStage::Loading => true,
            GameStage::Playing(controller) => !controller.is_stuck(),
            GameStage::Unplayable { .. } | GameStage::Done { .. } => false,
        };
        let idle = self.slot.idle || self.silence(now).is_some_and(|silence| silence >= IDLE_AFTER);
        (occupies && !self.stream.is_reported_over() && !self.stream.is_denied())
            .then_some(SlotUsage { idle, ..self.slot })
    }

    /// How long the opponent in a game without a running clock has neither moved nor chatted, if it is their turn.
    fn silence(&self, now: Time) -> Option<Duration> {
        let waiting = self.controller().filter(|_| !self.slot.real_time)?.waiting_for(now)?;
        Some(self.chatted_at.map_or(waiting, |chatted_at| waiting.min(now - chatted_at)))
    }

    /// How long the opponent has been silent, if the game may be closed to make room for others.
    pub fn evictable_silence(&self, now: Time) -> Option<Duration> {
        self.controller().filter(|controller| controller.may_be_evicted() && self.slot(now).is_some())?;
        self.silence(now).filter(|&silence| silence >= DORMANT_AFTER)
    }

    pub fn evict(&mut self) {
        if let GameStage::Playing(controller) = &mut self.stage {
            controller.evict();
        }
    }

    pub fn is_evicted(&self) -> bool {
        self.controller().is_some_and(GameController::is_evicted)
    }

    pub fn may_resign(&self) -> bool {
        self.model().is_none_or(|model| model.view(Time::default()).may_resign())
    }

    /// Whether another instance seems to have this game's stream now.
    pub fn is_taken_over(&self) -> bool {
        self.stream.stream_lock.is_taken_over()
    }

    /// The record and origin of a game that has just been loaded. Returns them only once.
    pub fn take_loaded(&mut self) -> Option<(&Record, GameOrigin)> {
        let GameStage::Playing(controller) = &self.stage else { return None };
        Some((controller.model.record(), self.origin.take()?))
    }

    /// For a game without a running clock that needs a slot to search: its deadline.
    pub fn slot_needed_by(&self) -> Option<Time> {
        self.controller().filter(|_| !self.stream.is_out_of_date())?.slot_needed_by()
    }

    /// How urgently this correspondence game needs one of the eight streams. `None` for real-time and finished
    /// games.
    pub fn stream_need(&self, now: Time) -> Option<StreamNeed> {
        if self.is_done() || self.slot.real_time && !self.stream.reconnector.is_parked() {
            return None;
        }
        let has_work = match &self.stage {
            GameStage::Playing(controller) => controller.needs_stream(now),
            GameStage::Unplayable { resigned } => !resigned,
            GameStage::Loading | GameStage::Done { .. } => true,
        };
        Some(StreamNeed {
            stream: self.stream.state(),
            busy: (has_work || self.is_ending() || !self.commands.is_free())
                && !self.stream.reconnector.is_failing(),
            awaits_opponent: self.controller().is_some_and(GameController::awaits_opponent),
            dormant: self.silence(now).is_some_and(|silence| silence >= DORMANT_AFTER),
            last_activity: self
                .model()
                .map_or(Time::default(), GameModel::last_activity)
                .max(self.chatted_at.unwrap_or_default()),
        })
    }

    pub fn status(&self, now: Time) -> Option<GameStatus> {
        Some(self.model()?.view(now).status(self.stream.reconnector.is_live()))
    }

    pub fn is_real_time(&self) -> bool {
        self.slot.real_time
    }

    /// Whether both sides have moved.
    pub fn is_under_way(&self) -> bool {
        self.controller().is_some_and(|controller| controller.model.record().plies.len() >= 2)
    }

    pub fn is_ending(&self) -> bool {
        self.stream.is_reported_over()
    }

    pub fn is_done(&self) -> bool {
        matches!(self.stage, GameStage::Done { .. })
    }

    /// Consumes a finished game. Returns how it ended, if its stream showed that.
    pub fn retire(self, post_game_chat: &mut PostGameChat, context: &mut Context) -> Option<Status> {
        if let Some(model) = self.finished_model {
            post_game_chat.keep(*model, context);
        }
        if let GameStage::Done { status } = self.stage { status } else { None }
    }

    pub fn reported_over(&mut self, now: Time) {
        self.stream.report_over(now);
    }

    /// Reopens the game's stream to get its current state.
    pub fn check(&mut self, context: &mut Context) {
        self.stream.check(context);
    }

    /// Closes the stream for now. No command is sent until the game has been woken and a new stream has sent its
    /// state.
    pub fn park(&mut self, context: &mut Context) {
        self.stream.park(context);
    }

    pub fn wake(&mut self) {
        self.stream.reconnector.wake();
    }

    pub fn answered(
        &mut self,
        request_id: RequestId,
        result: Result<Reply, RequestError>,
        context: &mut Context,
    ) {
        self.commands.answered(request_id, result.map(drop), context);
    }

    /// Takes the outbox's result for a chat line. `taken` is true if the server has, or may have, received it.
    pub fn chat_line_finished(&mut self, line: LineId, taken: bool, context: &mut Context) {
        let listening = self.stream.reconnector.is_live() && context.outbox.has_heard_echo();
        if let GameStage::Playing(controller) = &mut self.stage {
            controller.chat_line_finished(line, taken, listening, context);
        }
    }

    /// Resigns or aborts as soon as the game has been loaded.
    pub fn end(&mut self, reason: ResignReason) {
        self.resign_reason = Some(reason);
    }

    /// Tells the opponent that the bot will shut down after `left`.
    pub fn shutdown(&mut self, left: Duration, context: &mut Context) {
        if let GameStage::Playing(controller) = &mut self.stage {
            controller.shutdown(left, context);
        }
    }

    pub fn searched(&mut self, request_id: RequestId, report: Option<&Report>, context: &mut Context) {
        if let GameStage::Playing(controller) = &mut self.stage {
            controller.searched(request_id, report, context);
        }
    }

    pub fn reviewed(&mut self, lessons: Option<Lessons>, context: &mut Context) {
        if let GameStage::Playing(controller) = &mut self.stage {
            controller.reviewed(lessons, context);
        }
    }

    /// Takes over the profile that another game has changed, if this game is against the same opponent.
    pub fn adopt_profile(&mut self, opponent: UserId, profile: &OpponentProfile) {
        if let GameStage::Playing(controller) = &mut self.stage
            && self.slot.opponent == Some(opponent)
        {
            controller.adopt_profile(profile);
        }
    }

    pub fn profile_loaded(&mut self, request_id: RequestId, profile: OpponentProfile, context: &mut Context) {
        let loaded = self.loader.profile_loaded(request_id, profile, context);
        self.begin(loaded, context);
    }

    /// Does whatever is due. `has_slot` lets a game without a running clock search.
    pub fn advance(&mut self, has_slot: bool, context: &mut Context) {
        let now = context.now;
        let loaded = self.loader.advance(context);
        self.begin(loaded, context);
        let clock = self.clock_at_risk(now);
        let priority =
            clock.map_or(if self.slot.real_time { Priority::High } else { Priority::Low }, Priority::Clock);
        self.stream.reconnector.set_clock(clock);
        self.commands.set_clock(clock);
        let settled = self.commands.advance(&mut self.stream.reconnector, context);
        let ready = self.stream.allows_commands(now) && self.commands.request_turn(priority, context);
        let command = match &mut self.stage {
            GameStage::Playing(controller) => {
                if let Some((command, outcome)) = settled {
                    controller.settled(&command, outcome, context);
                }
                if let Some(reason) = self.resign_reason.take() {
                    controller.end(reason, context);
                }
                if controller.check_stream(self.stream.reconnector.is_live(), now) {
                    self.stream.check(context);
                }
                controller.advance(ready, has_slot, context)
            }
            GameStage::Unplayable { resigned } => {
                *resigned |= settled.is_some_and(|(_, outcome)| outcome != CommandOutcome::Lost);
                (ready && !*resigned).then_some(GameCommand::Resign)
            }
            GameStage::Loading | GameStage::Done { .. } => None,
        };
        if let Some(command) = command {
            self.sent_without_stream = !self.stream.reconnector.is_live();
            self.commands.send(command, context);
        }
        self.stream.advance(priority, context);
        let controller = self.controller().and_then(|controller| controller.deadline(now));
        let silence = self.silence(now);
        let [idle, dormant] =
            [IDLE_AFTER, DORMANT_AFTER].map(|limit| Some(now + limit.checked_sub(silence?)?));
        self.wake_at = next_after(
            now,
            [
                controller,
                self.loader.deadline(),
                self.commands.deadline(now),
                self.stream.deadline(now),
                idle,
                dormant,
            ],
        );
    }
}
