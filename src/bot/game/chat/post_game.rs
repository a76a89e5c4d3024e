//! Answering commands that are typed after the game, which only the built-in server passes on.

use std::collections::VecDeque;

use super::answers;
use super::command::ChatCommand;
use crate::bot::context::Context;
use crate::bot::game::model::GameModel;
use crate::bot::phrases;
use crate::wire::{ChatLine, GameId};

/// How many finished games can still be asked about.
const GAMES_KEPT: usize = 32;

/// Keeps recently finished games, so that chat commands about them can be answered.
#[derive(Default)]
pub struct PostGameChat {
    games: VecDeque<GameModel>,
}

impl PostGameChat {
    pub(in crate::bot::game) fn keep(&mut self, model: GameModel) {
        self.games.truncate(GAMES_KEPT - 1);
        self.games.push_front(model);
    }

    /// Answers a chat command at once. The built-in server already limits how fast its players chat.
    pub fn answer(&self, game: GameId, line: &ChatLine, context: &mut Context) {
        let answers = match self.games.iter().find(|model| model.record().id == game) {
            Some(model) => {
                let view = &model.view(context.now);
                ChatCommand::read(line, view)
                    .map(|command| answers::answer(command, view))
                    .unwrap_or_default()
            }
            None => vec![phrases::GAME_OVER.to_owned()],
        };
        for text in answers {
            context.outbox.say(game, line.room, text, false, context.now);
        }
    }
}
