//! The one place that puts a game's parts in order and carries out what they decide.
//!
//! A part never sees another part or the [`Context`]. What one must know of another, it is told here.

use std::time::Duration;

use tracing::info;

use super::absence::Absence;
use super::appraiser::Appraiser;
use super::chat::Chat;
use super::coach::Coach;
use super::decision::{Decision, Job, Line, Note, Topic, tell};
use super::ending::{self, Ending};
use super::facts::Facts;
use super::greeting;
use super::lane::Outcome;
use super::ledger::Ledger;
use super::offers::Offers;
use super::order::Speaker;
use super::referee::Referee;
use super::searches::Searches;
use super::turn::Turn;
use super::view::{Change, View};
use super::voice::{Delivery, Voice};
use crate::bot::context::Context;
use crate::bot::outbox::LineId;
use crate::bot::time::next_after;
use crate::bot::{
    GameCommand, GameStatus, Metric, Record, Refusal, Request, RequestId, ResignReason, Score, Time, phrases,
};
use crate::engine::Report;
use crate::rules::LineError;
use crate::wire::{ChatLine, GameState, OpponentGone, Room, TimeControl};

pub struct Conductor {
    facts: Facts,
    ledger: Ledger,
    searches: Searches,
    voice: Voice,
    parts: Parts,
}

struct Parts {
    referee: Referee,
    ending: Ending,
    turn: Turn,
    offers: Offers,
    absence: Absence,
    chat: Chat,
    coach: Coach,
    appraiser: Appraiser,
}

impl Parts {
    fn new(view: &View) -> Self {
        let (referee, ending, turn, offers, absence, chat, appraiser) = Default::default();
        Self { referee, ending, turn, offers, absence, chat, appraiser, coach: Coach::new(view) }
    }

    fn has_to_move(&self, view: &View) -> bool {
        view.our_turn() && !self.referee.has_case() && !self.ending.stops_play(view)
    }

    fn next_move(&mut self, view: &View) -> Option<Decision> {
        let mv = self.has_to_move(view).then(|| self.turn.next_move(view))??;
        let (uci, offering_draw) = (view.board.position().uci(mv), self.offers.offer_with_move(view));
        Some(Decision::Send(GameCommand::Move { uci, offering_draw }))
    }
}

impl Conductor {
    /// Starts a game, or takes it up if it is `resumed` from a record. It must [follow](Self::follow) a
    /// state next.
    pub fn new(mut facts: Facts, resumed: bool, context: &mut Context) -> Self {
        let Record { opponent, color, level, seed, .. } = facts.record();
        let (opponent, level) = (opponent.name.as_deref().unwrap_or("anonymous"), level.number());
        info!(opponent, ?color, level, seed, "game {}", if resumed { "resumed" } else { "started" });
        let ledger = Ledger::new(resumed, &facts.view(context.now));
        if !resumed {
            context.observe(Metric::GameStarted);
            facts.note(Note::Started);
        }
        let (parts, named_level) = (Parts::new(&facts.view(context.now)), facts.named_level());
        let mut conductor =
            Self { facts, ledger, searches: Searches::default(), voice: Voice::default(), parts };
        conductor.ask(context, |_, view| greeting::disclose_level(named_level, view));
        conductor
    }

    /// Takes a state from the stream. After an error nothing is decided until a state fits again.
    pub fn follow(&mut self, state: GameState, context: &mut Context) -> Result<Change, LineError> {
        let update = &self.facts.follow(state, self.parts.turn.choice(), context.now)?;
        let Change { moved, taken_back, .. } = update.change;
        self.learn_preference(context);
        if moved {
            self.abandon_turn(context);
            // The reason for a takeback is worth hearing even after it.
            let stale = if taken_back { Topic::Position } else { Topic::Violation };
            self.withdraw(&[stale, Topic::Request, Topic::Answer], context);
        }
        if moved && self.facts.view(context.now).our_turn() {
            self.parts.absence.opponent_moved();
            self.withdraw(&[Topic::Position], context);
        }
        let starts_waiting = moved || self.record().notes.waiting_since.is_none();
        if starts_waiting && !self.facts.view(context.now).our_turn() && self.record().clock.is_none() {
            self.facts.note(Note::WaitingSince(context.unix_time()));
        }
        if !self.is_over() {
            self.ask(context, |parts, view| parts.offers.follow(update, view));
            self.ask(context, |parts, view| parts.referee.follow(update, view));
            self.ask(context, |parts, view| parts.referee.inspect(view));
        }
        self.ask(context, |parts, view| parts.ending.follow(update, view));
        Ok(update.change)
    }

    /// Does what is due, and returns the command to send if the lane is `ready` for one. The first part
    /// that wants the lane has it. `has_slot` lets a game without a running clock think.
    pub fn advance(&mut self, ready: bool, has_slot: bool, context: &mut Context) -> Option<GameCommand> {
        if !self.facts.is_in_step() {
            return None;
        }
        self.learn_preference(context);
        self.ask(context, |_, view| greeting::greet(view));
        let mut command = if ready { self.keep_rule(context) } else { None };
        self.ask(context, |parts, view| parts.turn.think(parts.has_to_move(view), has_slot, view));
        self.ask(context, |parts, view| parts.chat.advance(view));
        self.ask(context, |parts, view| parts.coach.look(view));
        self.ask(context, |parts, view| parts.appraiser.look(view));
        if ready && command.is_none() && !self.parts.referee.has_case() {
            command = self.play_on(context);
        }
        // Stored before the command goes out, so that a restart cannot forget that it did.
        self.store(context);
        command
    }

    fn learn_preference(&mut self, context: &Context) {
        self.facts
            .learn_preference(context.takebacks_off || context.rated_takebacks_off && self.record().rated);
    }

    fn keep_rule(&mut self, context: &mut Context) -> Option<GameCommand> {
        // The website shows one prompt at a time, and an open draw offer would hide the takeback request.
        if self.parts.referee.has_case()
            && let Some(answer) = self.ask(context, |parts, view| parts.offers.answer_draw(false, view))
        {
            return Some(answer);
        }
        self.ask(context, |parts, view| parts.referee.rule(view))
            .or_else(|| {
                self.ask(context, |parts, view| {
                    parts.ending.is_stalemate().then(|| parts.offers.seek_draw(view))?
                })
            })
            .or_else(|| {
                self.ask(context, |parts, view| {
                    parts.ending.await_draw(parts.offers.is_draw_pending(view), view)
                })
            })
    }

    fn play_on(&mut self, context: &mut Context) -> Option<GameCommand> {
        self.ask(context, |parts, view| parts.ending.resignation(view))
            .or_else(|| self.ask(context, |parts, view| parts.offers.answer(view)))
            .or_else(|| self.ask(context, Parts::next_move))
            .or_else(|| {
                self.ask(context, |parts, view| parts.absence.act(parts.ending.may_leave(view), view))
            })
    }

    /// When a part next has something to do, unless an event comes first. What is already due waits
    /// for the lane or the stream, whose events advance the game.
    pub fn deadline(&self, now: Time) -> Option<Time> {
        let (Parts { referee, ending, turn, offers, absence, chat, .. }, view) =
            (&self.parts, &self.facts.view(now));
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

    /// Tells the part that sent a command what became of it.
    pub fn settled(&mut self, command: &GameCommand, outcome: Outcome, context: &mut Context) {
        if (command, outcome) == (&GameCommand::Takeback(false), Outcome::NoEffect) {
            self.facts.withdrawal_failed();
        }
        self.ask(context, |parts, view| {
            match command {
                GameCommand::Takeback(true) if parts.referee.has_case() => {
                    return parts.referee.settled(outcome, view);
                }
                GameCommand::Takeback(_) | GameCommand::Draw(_) => parts.offers.settled(command, outcome),
                GameCommand::Abort | GameCommand::Resign => parts.ending.settled(command, outcome, view),
                GameCommand::Move { .. } if outcome == Outcome::NoEffect => {
                    return parts.turn.move_refused(view);
                }
                GameCommand::Move { .. } | GameCommand::ClaimVictory => {}
            }
            None
        });
    }

    /// Takes a search's report, or the news that there will be none.
    pub fn searched(&mut self, request_id: RequestId, report: Option<&Report>, context: &mut Context) {
        let job = self.searches.ended(request_id);
        self.ask(context, |parts, view| match job {
            Some(Job::Move) => parts.turn.searched(report, view).into_iter().collect(),
            Some(Job::Hint) => parts.chat.searched(report, view),
            Some(Job::SkillEstimate) => parts.appraiser.searched(report).into_iter().collect(),
            Some(Job::Ponder) | None => Vec::new(),
        });
    }

    pub fn chatted(&mut self, line: &ChatLine, context: &mut Context) {
        match Speaker::of(line, &self.facts.view(context.now)) {
            Speaker::Us => {
                let delivered = self.voice.echoed(line);
                return self.settle_lines(delivered, context);
            }
            // The server says its own lines in both rooms.
            Speaker::System if line.room == Room::Spectator => return,
            _ => self.facts.transcribe(line.room, &line.username, &line.text),
        }
        self.ask(context, |parts, view| parts.chat.hear(line, view));
    }

    /// See [`Facts::hinted`].
    pub fn hinted(&mut self, ply: usize, uci: &str) {
        self.facts.hinted(ply, uci);
    }

    /// See [`Voice::sent`].
    pub fn spoken(&mut self, id: LineId, taken: bool, listening: bool, context: &mut Context) {
        let settled = self.voice.sent(id, taken, listening, context.now);
        self.settle_lines(settled, context);
    }

    /// Aborts or resigns the game, unless resigning is [not allowed](View::may_resign).
    pub fn end(&mut self, reason: ResignReason, context: &mut Context) {
        if self.may_resign() {
            self.carry_out(Decision::Leave(reason), context);
        }
    }

    pub fn may_resign(&self) -> bool {
        self.facts.view(Time::default()).may_resign()
    }

    /// How long the bot has been waiting for the opponent, or `None` if the next step is its own.
    pub fn waiting_for(&self, now: Time) -> Option<Duration> {
        let view = self.facts.view(now);
        if view.our_turn() {
            self.has_open_case().then(|| now - view.turn_began)
        } else {
            Some(now - view.turn_began + view.earlier_wait)
        }
    }

    /// Whether this is a casual, unlimited game that is waiting for the opponent's move.
    pub fn may_be_evicted(&self) -> bool {
        let view = &self.facts.view(Time::default());
        view.record.time_control() == TimeControl::Unlimited
            && !view.record.rated
            && !view.our_turn()
            && !self.has_open_case()
            && self.parts.ending.may_leave(view)
    }

    /// See [`Absence::evict`].
    pub fn evict(&mut self) {
        self.parts.absence.evict();
    }

    pub fn is_evicted(&self) -> bool {
        self.parts.absence.is_evicted()
    }

    /// The bot stops when the time that is `left` has passed.
    pub fn shutdown(&mut self, left: Duration, context: &mut Context) {
        self.ask(context, |_, view| greeting::shutting_down(left, view));
        self.ledger.insist(&self.facts.view(context.now));
    }

    pub fn opponent_gone(&mut self, news: OpponentGone, now: Time) {
        self.parts.absence.hear(news, now);
    }

    /// The stream has shown a move `lag` after it was sent.
    pub fn move_shown(&mut self, lag: Duration, context: &mut Context) {
        self.facts.learn_lag(lag);
        context.lag.learn(lag);
        context.observe(self.parts.turn.move_shown(lag, context.now));
    }

    pub fn stream_reopened(&mut self, context: &mut Context) {
        self.parts.absence.stream_reopened();
        self.parts.referee.stream_reopened(context.now);
        let taken = self.voice.stream_reopened();
        self.settle_lines(taken, context);
    }

    pub fn stream_spoke(&mut self, context: &mut Context) {
        while let Some(discarded) = self.voice.overdue(context.now) {
            self.settle_lines([discarded], context);
        }
    }

    /// Decides whether the stream must be reopened, because it may have lost a move or left out a takeback.
    pub fn check_stream(&mut self, is_live: bool, now: Time) -> bool {
        let view = &self.facts.view(now);
        self.facts.is_in_step()
            && (self.parts.referee.check_stream(view) || is_live && self.parts.absence.check_stream(view))
    }

    /// See [`Facts::doubt`].
    pub fn doubt(&mut self, state: &GameState) -> bool {
        self.facts.doubt(state)
    }

    /// See [`Facts::backdate`].
    pub fn backdate(&mut self, moment: Time) {
        self.facts.backdate(moment);
    }

    /// Closes a game that the stream shows to be over.
    pub fn finish(&mut self, context: &mut Context) {
        self.abandon_turn(context);
        context.actions.extend(self.searches.stop(Job::SkillEstimate));
        self.withdraw(&[Topic::Rule, Topic::Violation, Topic::Request], context);
        self.ask(context, |parts, view| parts.chat.close(view));
        self.ask(context, |parts, view| ending::conclude(parts.absence.is_giving_up(), view));
        let record = self.facts.record();
        let [result, trap_result] =
            [record.result(), record.trap_result].map(|score| score.map_or("none", Score::name));
        let result = if record.is_result_unknown() { "unknown" } else { result };
        info!(status = %record.status, result, trap_result, plies = record.plies.len(), "game over");
        context.observe(Metric::GameFinished(record.result()));
        self.ask(context, |parts, view| parts.absence.explain_abort(view));
        self.ask(context, |_, view| greeting::point_out_resignation(view));
        self.ask(context, |_, view| greeting::goodbye(view));
        // Their fate comes too late for the record.
        self.voice.waiting().for_each(|line| self.facts.transcribe_ours(line));
        self.store(context);
    }

    /// Stops playing a game whose end cannot be learned.
    pub fn abandon(mut self, context: &mut Context) -> Record {
        self.abandon_turn(context);
        context.actions.extend(self.searches.stop(Job::SkillEstimate));
        context.observe(Metric::GameFinished(None));
        self.facts.view(context.now).whole_record()
    }

    /// The facts of a finished game, if its server passes on what is asked afterwards.
    pub fn into_afterword(self) -> Option<Box<Facts>> {
        self.facts.view(Time::default()).enforced.then(|| Box::new(self.facts))
    }

    pub fn record(&self) -> &Record {
        self.facts.record()
    }

    pub fn is_over(&self) -> bool {
        self.facts.is_over()
    }

    /// Whether the game can neither go on nor be ended, and so should not keep others out.
    pub fn is_parked(&self) -> bool {
        self.parts.ending.is_stuck(&self.facts.view(Time::default()))
    }

    /// Whether the opponent is being asked for something, and only the game's stream would show the answer.
    pub fn has_open_case(&self) -> bool {
        self.parts.referee.has_case() || self.parts.ending.is_stalemate()
    }

    /// Whether the bot itself has something to do in this game.
    pub fn needs_stream(&self, now: Time) -> bool {
        let (parts, view) = (&self.parts, &self.facts.view(now));
        let is_due = |moment: Option<Time>| moment.is_some_and(|moment| moment <= now);
        parts.has_to_move(view)
            || parts.referee.is_busy(view)
            || parts.ending.resignation(view).is_some()
            || parts.chat.deadline().or(greeting::deadline(view)).is_some()
            || is_due(parts.ending.deadline())
            || parts.ending.may_leave(view) && is_due(parts.absence.deadlines(view)[0])
    }

    /// When the move list last changed, or the game was loaded.
    pub fn last_activity(&self) -> Time {
        self.facts.view(Time::default()).turn_began
    }

    /// The deadline of a game without a running clock, while it has thinking to do.
    pub fn slot_needed_by(&self) -> Option<Time> {
        let view = &self.facts.view(Time::default());
        self.parts.turn.slot_needed_by(self.facts.is_in_step() && self.parts.has_to_move(view), view)
    }

    /// See [`View::clock_at_risk`].
    pub fn clock_at_risk(&self, now: Time) -> Option<Duration> {
        self.facts.view(now).clock_at_risk()
    }

    pub fn status(&self, connected: bool, now: Time) -> GameStatus {
        self.facts.view(now).status(connected)
    }

    /// Shows the parts the game as it now stands, and carries out what they decide. A command is returned.
    fn ask<D: IntoIterator<Item = Decision>>(
        &mut self,
        context: &mut Context,
        question: impl FnOnce(&mut Parts, &View) -> D,
    ) -> Option<GameCommand> {
        let decisions = question(&mut self.parts, &self.facts.view(context.now));
        decisions.into_iter().fold(None, |command, decision| command.or(self.carry_out(decision, context)))
    }

    fn carry_out(&mut self, decision: Decision, context: &mut Context) -> Option<GameCommand> {
        let view = &self.facts.view(context.now);
        match decision {
            Decision::Send(command) => return Some(command),
            Decision::Say(line) => self.voice.say(view.record.id, line, context),
            Decision::Note(note @ Note::Orthodox(_)) => {
                self.facts.note(note);
                self.abandon_turn(context);
            }
            Decision::Note(note) => self.facts.note(note),
            Decision::Refuse(refusal) => {
                context.takeback_blocked |= refusal == Refusal::Blocked;
                self.parts.ending.rule_dropped();
                self.withdraw(&[Topic::Rule, Topic::Violation, Topic::Request], context);
                self.ask(context, |parts, view| parts.referee.refuse(refusal, view));
            }
            Decision::Leave(_) if view.record.notes.left.is_some() => {}
            Decision::Leave(reason) => {
                self.parts.referee.dismiss();
                self.withdraw(&[Topic::Violation, Topic::Request], context);
                self.ask(context, |_, _| [Note::Left(reason).into(), tell(phrases::departure(reason))]);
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
            Decision::Stop(job) => {
                if job == Job::Ponder {
                    self.parts.turn.ponder_stopped();
                }
                context.actions.extend(self.searches.stop(job));
            }
            Decision::Measure(metric) => context.observe(metric),
        }
        None
    }

    /// Keeps the lines that were delivered, and tells the part that said each what became of it.
    fn settle_lines(&mut self, lines: impl IntoIterator<Item = (Line, Delivery)>, context: &mut Context) {
        for (line, delivery) in lines {
            match delivery {
                Delivery::Delivered => self.facts.transcribe_ours(&line),
                Delivery::Failed => drop(self.ask(context, |parts, _| parts.coach.unsaid(&line))),
                Delivery::Discarded => {}
            }
            let is_last = !self.voice.waiting().any(|waiting| waiting.topic == line.topic);
            if line.topic.is_the_referees() && delivery != Delivery::Delivered {
                self.withdraw(&[line.topic], context);
                self.parts.referee.undelivered(context.now);
            } else if line.topic.is_the_referees() && is_last {
                self.ask(context, |parts, view| parts.referee.delivered(line.topic, view));
            }
        }
    }

    /// Drops the lines that have gone stale unsaid. Their parts may say them anew.
    fn withdraw(&mut self, topics: &[Topic], context: &mut Context) {
        for line in self.voice.withdraw(topics, context) {
            self.parts.chat.unsaid(&line);
            self.ask(context, |parts, _| parts.coach.unsaid(&line));
        }
    }

    /// The position or its rules have changed, or the game is over.
    fn abandon_turn(&mut self, context: &mut Context) {
        self.ask(context, |parts, view| parts.turn.abandon(view));
        self.ask(context, |parts, _| parts.chat.abandon_hint());
    }

    fn store(&mut self, context: &mut Context) {
        context.actions.extend(self.ledger.settle(&self.facts.view(context.now)));
    }
}
