//! Calls a game's parts in order, and carries out their decisions.
//!
//! A part never sees another part or the [`Context`]. The controller passes on whatever one part must know about
//! another.

use std::time::Duration;

use super::absence::AbsenceHandler;
use super::chat::ChatResponder;
use super::chat::command::Speaker;
use super::chat::greeting;
use super::chat::pending::{Delivery, PendingChat};
use super::coach::Coach;
use super::commands::CommandOutcome;
use super::decision::{ChatTopic, Decision, DecisionsAndCommand, OutgoingLine, RecordChange, tell};
use super::ending::{self, GameEnding};
use super::log;
use super::model::GameModel;
use super::offers::OfferHandler;
use super::referee::Referee;
use super::save_tracker::SaveTracker;
use super::searches::RunningSearches;
use super::skill_estimator::SkillEstimator;
use super::turn::MovePlanner;
use super::view::{GameView, StateDiff};
use crate::analysis::Lessons;
use crate::bot::context::Context;
use crate::bot::http::outbox::LineId;
use crate::bot::time::next_after;
use crate::bot::{
    Action, GameCommand, Metric, OpponentProfile, Record, Refusal, Request, RequestId, ResignReason,
    SearchKind, Time,
};
use crate::engine::Report;
use crate::rules::LineError;
use crate::wire::{ChatLine, GameState, OpponentGone, Room, TimeControl};

/// Makes all the decisions of a loaded game, by calling its parts.
pub struct GameController {
    pub model: GameModel,
    save_tracker: SaveTracker,
    searches: RunningSearches,
    pending_chat: PendingChat,
    parts: GameParts,
}

/// The parts that decide things in a game. Each owns its state.
struct GameParts {
    referee: Referee,
    ending: GameEnding,
    turn: MovePlanner,
    offers: OfferHandler,
    absence: AbsenceHandler,
    chat: ChatResponder,
    coach: Coach,
    skill_estimator: SkillEstimator,
}

impl GameParts {
    fn new(view: &GameView) -> Self {
        let (referee, ending, turn, offers, absence, chat, skill_estimator) = Default::default();
        Self { referee, ending, turn, offers, absence, chat, skill_estimator, coach: Coach::new(view) }
    }

    fn has_to_move(&self, view: &GameView) -> bool {
        view.our_turn() && !self.referee.is_seeking_takeback() && !self.ending.stops_play(view)
    }

    fn next_move(&mut self, view: &GameView) -> Option<GameCommand> {
        if !self.has_to_move(view) {
            return None;
        }
        let uci = view.board.position().uci(self.turn.next_move(view)?);
        Some(GameCommand::Move { uci, offering_draw: self.offers.offer_with_move(view) })
    }
}

impl GameController {
    /// Starts a game, or continues one that is `resumed` from a record. Call [`Self::apply_state`] next.
    pub fn new(mut model: GameModel, resumed: bool, context: &mut Context) -> Self {
        log::started(resumed, &model.view(context.now));
        let save_tracker = SaveTracker::new(resumed, &model.view(context.now));
        if !resumed {
            context.observe(Metric::GameStarted);
            model.note(RecordChange::Started);
        }
        let (parts, named_level) = (GameParts::new(&model.view(context.now)), model.named_level());
        let mut controller = Self {
            model,
            save_tracker,
            searches: RunningSearches::default(),
            pending_chat: PendingChat::default(),
            parts,
        };
        controller.ask(context, |_, view| greeting::disclose_level(named_level, view));
        controller
    }

    /// Applies a state from the stream. If its moves cannot be played, nothing is decided until a valid state
    /// arrives.
    pub fn apply_state(&mut self, state: GameState, context: &mut Context) -> Result<StateDiff, LineError> {
        let update = &self.model.apply_state(state, self.parts.turn.choice(), context.now)?;
        let StateDiff { moved, taken_back, .. } = update.change;
        self.learn_preference(context);
        if moved {
            self.abandon_turn(context);
            // The explanation of a forbidden capture is still worth sending after the capture has been taken
            // back.
            let stale = if taken_back { ChatTopic::Position } else { ChatTopic::Violation };
            self.withdraw(&[stale, ChatTopic::Request, ChatTopic::Answer], context);
        }
        if moved && self.model.view(context.now).our_turn() {
            self.parts.absence.opponent_moved();
            self.withdraw(&[ChatTopic::Position], context);
        }
        let starts_waiting = moved || self.model.record().notes.waiting_since.is_none();
        if starts_waiting && !self.model.view(context.now).our_turn() && self.model.record().clock.is_none() {
            self.model.note(RecordChange::WaitingSince(context.unix_time()));
        }
        if !self.model.is_over() {
            self.ask(context, |parts, view| parts.offers.apply_state(update, view));
            self.ask(context, |parts, view| parts.referee.apply_state(update, view));
            self.ask(context, |parts, view| parts.referee.inspect(view));
        }
        self.ask(context, |parts, view| parts.ending.apply_state(update, view));
        Ok(update.change)
    }

    /// Does what is due. If `ready`, returns the command to send, which is that of the first part that has one.
    /// `has_slot` lets a game without a running clock search.
    pub fn advance(&mut self, ready: bool, has_slot: bool, context: &mut Context) -> Option<GameCommand> {
        if !self.model.is_in_sync() {
            return None;
        }
        self.learn_preference(context);
        self.ask(context, |_, view| greeting::greet(view));
        let mut command = if ready { self.rule_command(context) } else { None };
        self.ask(context, |parts, view| parts.turn.think(parts.has_to_move(view), has_slot, view));
        self.ask(context, |parts, view| parts.chat.advance(view));
        self.ask(context, |parts, view| parts.coach.examine(view));
        self.ask(context, |parts, view| parts.skill_estimator.examine(view));
        if ready && command.is_none() && !self.parts.referee.is_seeking_takeback() {
            command = self.play_command(context);
        }
        // Stored before the command goes out, so that a restart cannot forget that it did.
        self.store(context);
        command
    }

    fn learn_preference(&mut self, context: &Context) {
        self.model.learn_preference(
            context.takebacks_off || context.rated_takebacks_off && self.model.record().rated,
        );
    }

    /// The command that enforcing the trap rule needs now: for a takeback, or for a draw in a stalemate.
    fn rule_command(&mut self, context: &mut Context) -> Option<GameCommand> {
        // The website shows one prompt at a time, and an open draw offer would hide the takeback request.
        if self.parts.referee.is_seeking_takeback()
            && let Some(command) =
                self.ask_for_command(context, |parts, view| parts.offers.answer_draw(false, view))
        {
            return Some(command);
        }
        if let Some(command) = self.ask_for_command(context, |parts, view| parts.referee.rule(view)) {
            return Some(command);
        }
        if self.parts.ending.is_stalemate()
            && let Some(command) = self.parts.offers.seek_draw(&self.model.view(context.now))
        {
            return Some(command);
        }
        self.ask(context, |parts, view| parts.ending.await_draw(parts.offers.is_draw_pending(view), view));
        None
    }

    /// The command of ordinary play that is due: a resignation, the answer to an offer, a move, or ending the
    /// game of an absent opponent.
    fn play_command(&mut self, context: &mut Context) -> Option<GameCommand> {
        if self.parts.ending.should_resign(&self.model.view(context.now)) {
            return Some(GameCommand::Resign);
        }
        if let Some(command) = self.ask_for_command(context, |parts, view| parts.offers.answer(view)) {
            return Some(command);
        }
        if let Some(command) = self.parts.next_move(&self.model.view(context.now)) {
            return Some(command);
        }
        self.ask_for_command(context, |parts, view| parts.absence.act(parts.ending.may_leave(view), view))
    }

    /// When a part next has something to do, unless an event comes first. Work that is already due is waiting
    /// for a command's outcome or for the stream, whose events advance the game.
    pub fn deadline(&self, now: Time) -> Option<Time> {
        let (GameParts { referee, ending, turn, offers, absence, chat, .. }, view) =
            (&self.parts, &self.model.view(now));
        let deadlines = [
            referee.deadline(view),
            ending.deadline(),
            turn.deadline(view),
            offers.deadline(),
            chat.deadline(),
            greeting::deadline(view),
        ];
        next_after(now, deadlines.into_iter().chain(absence.deadlines(view)))
    }

    /// Passes a command's outcome to the part that sent it.
    pub fn settled(&mut self, command: &GameCommand, outcome: CommandOutcome, context: &mut Context) {
        if (command, outcome) == (&GameCommand::Takeback(false), CommandOutcome::NoEffect) {
            self.model.withdrawal_failed();
        }
        self.ask(context, |parts, view| {
            match command {
                GameCommand::Takeback(true) if parts.referee.is_seeking_takeback() => {
                    return parts.referee.settled(outcome, view);
                }
                GameCommand::Takeback(_) | GameCommand::Draw(_) => parts.offers.settled(command, outcome),
                GameCommand::Abort | GameCommand::Resign => parts.ending.settled(command, outcome, view),
                GameCommand::Move { .. } if outcome == CommandOutcome::NoEffect => {
                    return parts.turn.move_refused(view);
                }
                GameCommand::Move { .. } | GameCommand::ClaimVictory => {}
            }
            None
        });
    }

    /// Takes the result of a search. `report` is `None` if the search failed.
    pub fn searched(&mut self, request_id: RequestId, report: Option<&Report>, context: &mut Context) {
        let kind = self.searches.ended(request_id);
        self.ask(context, |parts, view| match kind {
            Some(SearchKind::Move) => parts.turn.searched(report, view).into_iter().collect(),
            Some(SearchKind::Hint) => parts.chat.searched(report, view),
            Some(SearchKind::SkillEstimate) => parts.skill_estimator.searched(report).into_iter().collect(),
            Some(SearchKind::Ponder) | None => Vec::new(),
        });
    }

    /// Takes the review of the opponent's last game. `lessons` is `None` if it failed.
    pub fn reviewed(&mut self, lessons: Option<Lessons>, context: &mut Context) {
        self.ask(context, |parts, view| parts.chat.reviewed(lessons, view));
    }

    pub fn on_chat_line(&mut self, line: &ChatLine, context: &mut Context) {
        match Speaker::of(line, &self.model.view(context.now)) {
            Speaker::Us => {
                let delivered = self.pending_chat.echoed(line);
                return self.settle_lines(delivered, context);
            }
            // The server posts its own lines in both rooms, so one copy is enough.
            Speaker::System if line.room == Room::Spectator => return,
            _ => self.model.log_chat(line.room, &line.username, &line.text),
        }
        self.ask(context, |parts, view| parts.chat.receive(line, view));
    }

    /// See [`PendingChat::sent`].
    pub fn chat_line_finished(&mut self, id: LineId, taken: bool, listening: bool, context: &mut Context) {
        let settled = self.pending_chat.sent(id, taken, listening, context.now);
        self.settle_lines(settled, context);
    }

    /// Aborts or resigns the game, unless resigning is [not allowed](GameView::may_resign).
    pub fn end(&mut self, reason: ResignReason, context: &mut Context) {
        if self.model.view(context.now).may_resign() {
            self.execute(Decision::Leave(reason), context);
        }
    }

    /// How long the bot has been waiting for the opponent, or `None` if the next step is its own.
    pub fn waiting_for(&self, now: Time) -> Option<Duration> {
        let view = self.model.view(now);
        if view.our_turn() {
            self.awaits_opponent().then(|| now - view.turn_began)
        } else {
            Some(now - view.turn_began + view.earlier_wait)
        }
    }

    /// Whether the game may be closed to make room: it is casual, unlimited, and waiting for the opponent's
    /// move.
    pub fn may_be_evicted(&self) -> bool {
        let view = &self.model.view(Time::default());
        view.record.time_control() == TimeControl::Unlimited
            && !view.record.rated
            && !view.our_turn()
            && !self.awaits_opponent()
            && self.parts.ending.may_leave(view)
    }

    /// See [`AbsenceHandler::evict`].
    pub fn evict(&mut self) {
        self.parts.absence.evict();
    }

    pub fn is_evicted(&self) -> bool {
        self.parts.absence.is_evicted()
    }

    /// Tells the opponent that the bot will shut down after `left`.
    pub fn shutdown(&mut self, left: Duration, context: &mut Context) {
        self.ask(context, |_, view| greeting::shutting_down(left, view));
        self.save_tracker.force_save(&self.model.view(context.now));
    }

    pub fn opponent_gone(&mut self, event: OpponentGone, now: Time) {
        self.parts.absence.receive(event, now);
    }

    /// Records that the stream showed our move `lag` after it was sent.
    pub fn move_shown(&mut self, lag: Duration, context: &mut Context) {
        self.model.learn_lag(lag);
        context.lag.learn(lag);
        context.observe(self.parts.turn.move_shown(lag, context.now));
    }

    pub fn stream_reopened(&mut self, context: &mut Context) {
        self.parts.absence.stream_reopened();
        self.parts.referee.stream_reopened(context.now);
        let taken = self.pending_chat.stream_reopened();
        self.settle_lines(taken, context);
    }

    pub fn expire_unechoed_chat(&mut self, context: &mut Context) {
        while let Some(discarded) = self.pending_chat.overdue(context.now) {
            self.settle_lines([discarded], context);
        }
    }

    /// Decides whether the stream must be reopened, because it may have lost a move or left out a takeback.
    pub fn check_stream(&mut self, is_live: bool, now: Time) -> bool {
        let view = &self.model.view(now);
        self.model.is_in_sync()
            && (self.parts.referee.check_stream(view) || is_live && self.parts.absence.check_stream(view))
    }

    /// Closes a game that the stream shows to be over.
    pub fn finish(&mut self, context: &mut Context) {
        self.abandon_turn(context);
        context.actions.extend(self.searches.stop(SearchKind::SkillEstimate));
        self.withdraw(&[ChatTopic::Rule, ChatTopic::Violation, ChatTopic::Request], context);
        self.ask(context, |parts, view| parts.chat.close(view));
        self.ask(context, |parts, view| ending::conclude(parts.absence.is_giving_up(), view));
        log::ended(&self.model.view(context.now));
        context.observe(Metric::GameFinished(self.model.record().result()));
        self.ask(context, |parts, view| parts.absence.explain_abort(view));
        self.ask(context, |_, view| greeting::point_out_resignation(view));
        self.ask(context, |_, view| greeting::goodbye(view));
        self.model.note(RecordChange::Finished);
        // The game is saved before the outcome of these lines is known, so they are assumed to arrive.
        self.pending_chat.waiting().for_each(|line| self.model.log_own_chat(line));
        self.store(context);
    }

    /// Stops playing a game whose end cannot be learned.
    pub fn abandon(mut self, context: &mut Context) -> Record {
        self.abandon_turn(context);
        context.actions.extend(self.searches.stop(SearchKind::SkillEstimate));
        log::ended(&self.model.view(context.now));
        context.observe(Metric::GameFinished(None));
        self.model.view(context.now).whole_record()
    }

    /// Whether the game can neither go on nor be ended, and so should not occupy a slot.
    pub fn is_stuck(&self) -> bool {
        self.parts.ending.is_stuck(&self.model.view(Time::default()))
    }

    /// Whether the bot is waiting for the opponent to accept a takeback or a draw, which only the game's stream
    /// shows.
    pub fn awaits_opponent(&self) -> bool {
        self.parts.referee.is_seeking_takeback() || self.parts.ending.is_stalemate()
    }

    /// Whether the bot itself has something to do in this game.
    pub fn needs_stream(&self, now: Time) -> bool {
        let (parts, view) = (&self.parts, &self.model.view(now));
        let is_due = |moment: Option<Time>| moment.is_some_and(|moment| moment <= now);
        parts.has_to_move(view)
            || parts.referee.is_busy(view)
            || parts.ending.should_resign(view)
            || parts.chat.deadline().or(greeting::deadline(view)).is_some()
            || is_due(parts.ending.deadline())
            || parts.ending.may_leave(view) && is_due(parts.absence.deadlines(view)[0])
    }

    /// For a game without a running clock that needs a slot to search: its deadline.
    pub fn slot_needed_by(&self) -> Option<Time> {
        let view = &self.model.view(Time::default());
        self.parts.turn.slot_needed_by(self.model.is_in_sync() && self.parts.has_to_move(view), view)
    }

    /// Calls a part with a view of the game, and carries out its decisions.
    fn ask<D: IntoIterator<Item = Decision>>(
        &mut self,
        context: &mut Context,
        question: impl FnOnce(&mut GameParts, &GameView) -> D,
    ) {
        for decision in question(&mut self.parts, &self.model.view(context.now)) {
            self.execute(decision, context);
        }
    }

    /// Like [`Self::ask`], but also returns the part's command. Call this only while a command can be sent.
    #[must_use]
    fn ask_for_command(
        &mut self,
        context: &mut Context,
        question: impl FnOnce(&mut GameParts, &GameView) -> DecisionsAndCommand,
    ) -> Option<GameCommand> {
        let DecisionsAndCommand { decisions, command } =
            question(&mut self.parts, &self.model.view(context.now));
        for decision in decisions {
            self.execute(decision, context);
        }
        command
    }

    fn execute(&mut self, decision: Decision, context: &mut Context) {
        let view = &self.model.view(context.now);
        match decision {
            Decision::Say(line) => self.pending_chat.say(view.record.id, line, context),
            Decision::Record(note @ RecordChange::Orthodox(_)) => {
                self.model.note(note);
                self.abandon_turn(context);
            }
            Decision::Record(note) => self.model.note(note),
            Decision::Refuse(refusal) => {
                context.takeback_blocked |= refusal == Refusal::Blocked;
                self.parts.ending.rule_dropped();
                self.withdraw(&[ChatTopic::Rule, ChatTopic::Violation, ChatTopic::Request], context);
                self.ask(context, |parts, view| parts.referee.refuse(refusal, view));
            }
            Decision::Leave(_) if view.record.notes.left.is_some() => {}
            Decision::Leave(reason) => {
                self.parts.referee.dismiss();
                self.withdraw(&[ChatTopic::Violation, ChatTopic::Request], context);
                self.ask(context, |_, view| {
                    [RecordChange::Left(reason).into(), tell(view.phrases().resignation(reason))]
                });
            }
            Decision::Disclose(fact) if view.enforced => {
                context.outbox.push(Request::Disclose(view.record.id, fact), context.now)
            }
            Decision::Disclose(_) => {}
            Decision::Replay(ply) => self.parts.turn.replay(&ply, view),
            Decision::Search(search) => {
                let request_id = context.request_id(Some(view.record.id));
                context.actions.push(self.searches.start(*search, request_id, view));
            }
            Decision::Stop(kind) => {
                if kind == SearchKind::Ponder {
                    self.parts.turn.ponder_stopped();
                }
                context.actions.extend(self.searches.stop(kind));
            }
            Decision::Review(record) => {
                let request_id = context.request_id(Some(view.record.id));
                context.actions.push(Action::Review { request_id, record });
            }
            Decision::Measure(metric) => context.observe(metric),
        }
    }

    /// Adds the delivered lines to the transcript, and tells the part that said each line what became of it.
    fn settle_lines(
        &mut self,
        lines: impl IntoIterator<Item = (OutgoingLine, Delivery)>,
        context: &mut Context,
    ) {
        for (line, delivery) in lines {
            match delivery {
                Delivery::Delivered => self.model.log_own_chat(&line),
                Delivery::Failed => self.ask(context, |parts, _| parts.coach.unsent(&line)),
                Delivery::Discarded => {}
            }
            let is_last = !self.pending_chat.waiting().any(|waiting| waiting.topic == line.topic);
            if line.topic.is_from_referee() && delivery != Delivery::Delivered {
                self.withdraw(&[line.topic], context);
                self.parts.referee.undelivered(context.now);
            } else if line.topic.is_from_referee() && is_last {
                self.ask(context, |parts, view| parts.referee.delivered(line.topic, view));
            }
        }
    }

    /// Drops the unsent lines about `topics`, which have gone stale. Their parts may say them again.
    fn withdraw(&mut self, topics: &[ChatTopic], context: &mut Context) {
        for line in self.pending_chat.withdraw(topics, context) {
            self.parts.chat.unsent(&line);
            self.ask(context, |parts, _| parts.coach.unsent(&line));
        }
    }

    /// Drops the searches and the chosen move, because the position or its rules have changed or the game is
    /// over.
    fn abandon_turn(&mut self, context: &mut Context) {
        self.ask(context, |parts, view| parts.turn.abandon(view));
        self.ask(context, |parts, _| parts.chat.abandon_hint());
    }

    /// Takes over the profile that another game against the same opponent has changed.
    pub fn adopt_profile(&mut self, profile: &OpponentProfile) {
        self.model.adopt_profile(profile.clone());
        self.save_tracker.profile_saved(profile);
    }

    fn store(&mut self, context: &mut Context) {
        let view = self.model.view(context.now);
        if self.save_tracker.has_new_profile(&view) {
            context.changed_profile =
                view.record.opponent.id.map(|opponent| (opponent, view.profile.clone()));
        }
        context.actions.extend(self.save_tracker.pending_saves(&self.model.view(context.now)));
    }
}
