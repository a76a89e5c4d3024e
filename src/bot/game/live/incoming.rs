//! Handles what a game's stream delivers: loads the game, passes its lines to the controller, and notices its end.

use std::mem;

use tracing::warn;

use super::{GameStage, LiveGame};
use crate::bot::context::Context;
use crate::bot::game::loader::LoadedGame;
use crate::bot::game::model::GameModel;
use crate::bot::game::view::is_sandbagging;
use crate::bot::lobby::SlotUsage;
use crate::bot::{Action, Record, Request, RequestId, StreamEvent};
use crate::wire::{GameEvent, PastChatLine, Status};

impl LiveGame {
    pub fn receive(&mut self, request_id: RequestId, event: StreamEvent, context: &mut Context) {
        if !self.stream.reconnector.is_current(request_id, context.now) {
            return;
        }
        match event {
            StreamEvent::Opened | StreamEvent::KeepAlive | StreamEvent::Account(_) => {}
            StreamEvent::Game(line @ GameEvent::GameFull(_)) => {
                let was_parked = self.stream.go_live(self.clock_at_risk(context.now), context);
                let before = self.model().map(GameModel::last_activity);
                self.read(line, context);
                let moved = before != self.model().map(GameModel::last_activity);
                let talks = !self.slot.bot && self.slot.opponent.is_some() && !self.is_done();
                if was_parked
                    && before.is_some()
                    && talks
                    && self.missed_chat.should_fetch(moved, context.now)
                {
                    context.outbox.push(Request::ChatHistory(self.id), context.now);
                }
            }
            StreamEvent::Game(line) if self.stream.reconnector.is_live() => self.read(line, context),
            StreamEvent::Game(_) => {}
            // The unreadable line may have been a move.
            StreamEvent::Unreadable => self.stream.lose("it sent a line that cannot be read", context),
            StreamEvent::Ended => self.stream.closed(self.clock_at_risk(context.now), context),
            StreamEvent::Failed(failure) => {
                let at_risk = self
                    .controller()
                    .is_some_and(|controller| controller.model.view(context.now).clock_at_risk().is_some());
                if self.stream.fail(&failure, at_risk, context) {
                    warn!("abandoning the game, because the server keeps refusing to stream it: {failure}");
                    self.abandon(None, context);
                }
            }
        }
        if let (GameStage::Playing(controller), true) = (&mut self.stage, self.stream.reconnector.is_live()) {
            controller.expire_unechoed_chat(context);
        }
    }

    /// Takes the chat history, and handles what the opponent said while the game had no stream.
    pub fn catch_up(&mut self, history: &[PastChatLine], context: &mut Context) {
        let GameStage::Playing(controller) = &mut self.stage else { return };
        for line in self.missed_chat.missed(history, &self.account.username, self.slot.name()) {
            self.chatted_at = Some(context.now);
            controller.on_chat_line(&line, context);
        }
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
            (GameStage::Loading, line) => match self.loader.read(line, context) {
                Ok(loaded) => self.begin(loaded, context),
                Err(reason) => {
                    warn!("cannot play this game: {reason}");
                    self.stage = GameStage::Unplayable { resigned: must_not_resign };
                }
            },
            (GameStage::Playing(_), line) => self.relay(line, context),
            (GameStage::Unplayable { .. }, GameEvent::GameFull(_)) => self.commands.refreshed(),
            _ => {}
        }
        match self.stage {
            GameStage::Done { .. } => {}
            GameStage::Loading if last.is_some() => self.stream.reconnector.close(context),
            _ if last.is_some() => self.abandon(last, context),
            _ => {}
        }
    }

    /// Passes a line of the stream to the controller, and any resulting change to the command sender.
    fn relay(&mut self, line: GameEvent, context: &mut Context) {
        let GameStage::Playing(controller) = &mut self.stage else { return };
        let (state, is_full) = match line {
            GameEvent::GameFull(full) => (full.state, true),
            GameEvent::GameState(state) => (state, false),
            GameEvent::ChatLine(line) => {
                if line.username.eq_ignore_ascii_case(&self.account.username) {
                    context.outbox.echoed(self.id, line.room, &line.text);
                } else if line.username.eq_ignore_ascii_case(self.slot.name()) {
                    self.chatted_at = Some(context.now);
                }
                self.missed_chat.receive(&line, &self.account.username, self.slot.name());
                return controller.on_chat_line(&line, context);
            }
            GameEvent::OpponentGone(event) => {
                self.slot.idle = event.gone && !self.slot.real_time;
                return controller.opponent_gone(event, context.now);
            }
            GameEvent::TrapHint { ply, uci } => return controller.model.hinted(ply, &uci),
            GameEvent::Unknown => return,
        };
        if !is_full && controller.model.is_suspect(&state) {
            return self.stream.reconnector.refresh(context);
        }
        // This must come first, since the new stream will echo any chat lines that its state causes.
        if is_full {
            controller.stream_reopened(context);
        }
        let change = match controller.apply_state(state, context) {
            Ok(change) => change,
            Err(error) => return self.stream.lose(&format!("its moves cannot be played: {error}"), context),
        };
        if change.we_moved && is_full && self.commands.is_free() {
            self.stream.stream_lock.saw_rival_move();
        }
        if let Some(lag) = self.commands.observe(change, context.now) {
            context.is_lag_measured |= !self.sent_without_stream;
            controller.move_shown(if self.sent_without_stream { context.lag.usual() } else { lag }, context);
        }
        if change.moved {
            self.stream.reconnector.reset_backoff();
            self.commands.reset_backoff();
        }
        if is_full {
            self.commands.refreshed();
            // If the opponent is still away, the server will say so again.
            self.slot.idle = false;
        }
        if controller.model.is_over() {
            controller.finish(context);
            self.stream.reconnector.close(context);
            let done = GameStage::Done { status: Some(controller.model.record().status) };
            if let GameStage::Playing(controller) = mem::replace(&mut self.stage, done) {
                self.finished_model = Some(Box::new(controller.model));
            }
        }
    }

    pub(super) fn begin(&mut self, loaded: Option<LoadedGame>, context: &mut Context) {
        let Some(LoadedGame { controller, first: (state, since), held }) = loaded else { return };
        self.slot = SlotUsage::of_record(controller.model.record());
        self.stage = GameStage::Playing(Box::new(controller));
        self.read(state, context);
        if let GameStage::Playing(controller) = &mut self.stage {
            controller.model.backdate(since);
        }
        for line in held {
            self.read(line, context);
        }
    }

    /// Ends a game whose last moves we cannot know, so that its record is not resumed for ever.
    fn abandon(&mut self, status: Option<Status>, context: &mut Context) {
        self.stream.reconnector.close(context);
        let record = match mem::replace(&mut self.stage, GameStage::Done { status }) {
            GameStage::Playing(controller) => Some(controller.abandon(context)),
            _ => self.loader.abandon(),
        };
        let record = record.map(|record| Record { status: Status::UnknownFinish, ..record });
        context.actions.extend(record.map(|record| Action::Save(Box::new(record))));
    }
}
