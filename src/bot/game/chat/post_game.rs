//! What the bot says once a game is over: the lesson, and the answers to commands, which only the built-in
//! server passes on.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use super::answers;
use super::command::{ChatCommand, ChatCommandKind};
use crate::analysis::Lessons;
use crate::bot::context::Context;
use crate::bot::game::decision::{ChatTopic, OutgoingLine};
use crate::bot::game::model::GameModel;
use crate::bot::phrases::Phrases;
use crate::bot::time::seconds;
use crate::bot::{Action, RequestId, Score, Settings, Time};
use crate::wire::{ChatLine, GameId, Room};

/// How many finished games can still be asked about, or be waiting for their lessons.
const GAMES_KEPT: usize = 32;
/// A lesson that is ready later than this after the game is not said, since the player has left.
const LESSON_LIFETIME: Duration = seconds(60);
/// A shorter game has nothing to teach.
const LEAST_PLIES: usize = 4;

/// Keeps recently finished games.
#[derive(Default)]
pub struct PostGameChat {
    games: VecDeque<FinishedGame>,
}

struct FinishedGame {
    model: GameModel,
    ended: Time,
    /// The review that is running.
    review: Option<RequestId>,
    /// The result of the review. `None` until one has succeeded.
    lessons: Option<Lessons>,
    /// The player has typed `!review`, and is waiting for the review.
    wants_review: bool,
}

impl FinishedGame {
    fn start_review(&mut self, context: &mut Context) {
        if self.review.is_none() {
            let view = self.model.view(context.now);
            // An aborted game has nothing to review, so the one before it is taken.
            let earlier =
                view.profile.history.last_game.clone().filter(|_| view.record.final_score().is_none());
            let record = earlier.unwrap_or_else(|| Arc::new(view.record.clone()));
            let request_id = *self.review.insert(context.request_id(None));
            context.actions.push(Action::Review { request_id, record });
        }
    }
}

impl PostGameChat {
    /// Takes over a finished game, and starts its review if a lesson is due.
    pub(in crate::bot::game) fn keep(&mut self, model: GameModel, context: &mut Context) {
        let view = model.view(context.now);
        let is_decided = view.record.final_score().is_some_and(|score| score != Score::Draw);
        let is_played_out = is_decided && view.board.len() >= LEAST_PLIES && view.record.notes.left.is_none();
        // An operator who has turned the goodbye off wants silence after the game.
        let is_due =
            is_played_out && !view.record.opponent.is_bot() && !view.settings.chat.goodbye.is_empty();
        if is_due || view.enforced {
            let mut game =
                FinishedGame { model, ended: context.now, review: None, lessons: None, wants_review: false };
            if is_due {
                game.start_review(context);
            }
            self.games.push_front(game);
            let dropped = self.games.drain(GAMES_KEPT.min(self.games.len())..);
            context.actions.extend(dropped.filter_map(|game| game.review).map(Action::Cancel));
        }
    }

    /// Takes the result of a finished game's review, and gives the lesson.
    pub fn reviewed(&mut self, request_id: RequestId, lessons: Option<Lessons>, context: &mut Context) {
        let Some(index) = self.games.iter().position(|game| game.review == Some(request_id)) else { return };
        let game = &mut self.games[index];
        game.review = None;
        game.lessons = lessons;
        let view = game.model.view(context.now);
        let (is_timely, enforced) = (context.now - game.ended <= LESSON_LIFETIME, view.enforced);
        let lines = match (&game.lessons, view.record.final_score()) {
            (lessons, _) if game.wants_review => answers::review(lessons.as_ref(), view.phrases()),
            (Some(lessons), Some(score @ (Score::Win | Score::Loss))) if is_timely => lessons
                .lesson(score == Score::Loss)
                .iter()
                .map(|lesson| view.phrases().lesson(lesson))
                .collect(),
            _ => Vec::new(),
        };
        for text in &lines {
            context.outbox.say(view.record.id, Room::Player, text.clone(), false, context.now);
        }
        if !lines.is_empty() {
            for text in lines {
                game.model.log_own_chat(&OutgoingLine { room: Room::Player, text, topic: ChatTopic::Game });
            }
            context.actions.push(Action::Save(Box::new(game.model.view(context.now).whole_record())));
        }
        if !enforced {
            self.games.remove(index);
        }
    }

    /// Answers a chat command at once. The built-in server already limits how fast its players chat.
    pub fn answer(&mut self, id: GameId, line: &ChatLine, settings: &Settings, context: &mut Context) {
        let answers = match self.games.iter_mut().find(|game| game.model.record().id == id) {
            Some(game) => {
                let view = &game.model.view(context.now);
                match ChatCommand::read(line, view) {
                    Some(ChatCommand { kind: ChatCommandKind::Review, from_opponent: true, .. }) => {
                        if game.lessons.is_none() {
                            game.wants_review = true;
                            return game.start_review(context);
                        }
                        answers::review(game.lessons.as_ref(), view.phrases())
                    }
                    Some(command) => answers::answer(command, view),
                    None => Vec::new(),
                }
            }
            None => vec![Phrases::new(settings.chat.language, context.server.is_lichess).say("game-over")],
        };
        for text in answers {
            context.outbox.say(id, line.room, text, false, context.now);
        }
    }
}
