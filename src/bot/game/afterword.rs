//! Answering commands that are typed after the game, which only the built-in server passes on.

use std::collections::VecDeque;

use super::answers;
use super::facts::Facts;
use super::order::Order;
use crate::bot::context::Context;
use crate::bot::phrases;
use crate::wire::{ChatLine, GameId};

/// How many finished games can still be asked about.
const GAMES_KEPT: usize = 32;

#[derive(Default)]
pub struct Afterwords {
    games: VecDeque<Facts>,
}

impl Afterwords {
    pub(super) fn keep(&mut self, facts: Facts) {
        self.games.truncate(GAMES_KEPT - 1);
        self.games.push_front(facts);
    }

    /// The server limits how fast its players chat, so every command is answered at once.
    pub fn answer(&self, game: GameId, line: &ChatLine, context: &mut Context) {
        let answers = match self.games.iter().find(|facts| facts.record().id == game) {
            Some(facts) => {
                let view = &facts.view(context.now);
                Order::read(line, view).map(|order| answers::answer(order, view)).unwrap_or_default()
            }
            None => vec![phrases::GAME_OVER.to_owned()],
        };
        for text in answers {
            context.outbox.say(game, line.room, text, false, context.now);
        }
    }
}
