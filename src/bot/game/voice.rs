//! The lines that a game has in the outbox, followed until each is delivered, lost or stale.

use tracing::debug;

use super::decision::{Line, Topic};
use crate::bot::context::Context;
use crate::bot::outbox::LineId;
use crate::wire::{CHAT_LIMIT, GameId};

#[derive(Default)]
pub struct Voice {
    waiting: Vec<(LineId, Line)>,
}

impl Voice {
    pub fn say(&mut self, game: GameId, mut line: Line, context: &mut Context) {
        if line.text.trim().is_empty() {
            return;
        }
        debug!(room = ?line.room, "saying: {}", line.text);
        line.text = line.text.chars().take(CHAT_LIMIT).collect();
        let id =
            context.outbox.say(game, line.room, line.text.clone(), line.topic.is_the_referees(), context.now);
        self.waiting.push((id, line));
    }

    /// Drops the lines about `topics` that have not gone out.
    pub fn withdraw(&mut self, topics: &[Topic], context: &mut Context) {
        self.waiting.retain_mut(|(id, line)| {
            if !topics.contains(&line.topic) {
                return true;
            }
            // One that is under way still belongs in the transcript, but no longer concerns the referee.
            line.topic = Topic::Game;
            !context.outbox.withdraw_line(*id)
        });
    }

    /// The line that the outbox has finished with.
    pub fn finished(&mut self, id: LineId) -> Option<Line> {
        let index = self.waiting.iter().position(|&(waiting, _)| waiting == id)?;
        Some(self.waiting.remove(index).1)
    }

    pub fn waiting(&self) -> impl Iterator<Item = &Line> {
        self.waiting.iter().map(|(_, line)| line)
    }
}
