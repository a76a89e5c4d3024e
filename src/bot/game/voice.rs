//! The lines that a game has in the outbox, followed until each is delivered, lost or stale.
//!
//! The server answers 200 to a line that it discards, so only the echo on the stream proves delivery. The
//! 200 has to do where no echo could be heard: across a break in the stream, and on an account whose
//! streams have never carried one in the players' room, as in kid mode.

use tracing::{debug, warn};

use super::decision::{Line, Topic};
use crate::bot::Time;
use crate::bot::context::Context;
use crate::bot::outbox::{LONGEST_ECHO, LineId, is_echo};
use crate::wire::{CHAT_LIMIT, ChatLine, GameId};

#[derive(Default)]
pub struct Voice {
    waiting: Vec<Waiting>,
}

struct Waiting {
    id: LineId,
    line: Line,
    echo: Echo,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Echo {
    /// The outbox still has the line.
    Needed,
    /// Likewise, but the echo has come, or may have been missed.
    Waived,
    /// The server has taken the line, and must show it by then.
    Due(Time),
}

/// What became of a line.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Delivery {
    Delivered,
    /// It never reached the server, or was refused.
    Failed,
    /// The server took it, and never showed it.
    Discarded,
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
        self.waiting.push(Waiting { id, line, echo: Echo::Needed });
    }

    /// Drops the lines about `topics` that have not gone out, and returns them.
    pub fn withdraw(&mut self, topics: &[Topic], context: &mut Context) -> Vec<Line> {
        let unsaid = self.take(|it| topics.contains(&it.line.topic) && context.outbox.withdraw_line(it.id));
        // One that is under way still belongs in the transcript, but no longer concerns the referee.
        for waiting in self.waiting.iter_mut().filter(|it| topics.contains(&it.line.topic)) {
            waiting.line.topic = Topic::Game;
        }
        unsaid
    }

    /// The outbox has finished with a line. `listening` says that the stream would show its echo.
    pub fn sent(&mut self, id: LineId, taken: bool, listening: bool, now: Time) -> Option<(Line, Delivery)> {
        let index = self.waiting.iter().position(|waiting| waiting.id == id)?;
        if taken && listening && self.waiting[index].echo == Echo::Needed {
            self.waiting[index].echo = Echo::Due(now + LONGEST_ECHO);
            return None;
        }
        Some((self.waiting.remove(index).line, if taken { Delivery::Delivered } else { Delivery::Failed }))
    }

    /// The stream has shown a line of ours.
    pub fn echoed(&mut self, heard: &ChatLine) -> Option<(Line, Delivery)> {
        let index = self.waiting.iter().position(|Waiting { line, echo, .. }| {
            *echo != Echo::Waived && line.room == heard.room && is_echo(&line.text, &heard.text)
        })?;
        let was_due = std::mem::replace(&mut self.waiting[index].echo, Echo::Waived) != Echo::Needed;
        was_due.then(|| (self.waiting.remove(index).line, Delivery::Delivered))
    }

    /// The stream is alive, so a line that is overdue on it has been discarded.
    pub fn overdue(&mut self, now: Time) -> Option<(Line, Delivery)> {
        let index = self.waiting.iter().position(|it| matches!(it.echo, Echo::Due(due) if due <= now))?;
        let line = self.waiting.remove(index).line;
        warn!("the server discarded a line of chat; is the account muted? It was: {}", line.text);
        Some((line, Delivery::Discarded))
    }

    /// A new stream replays no chat. Returns the lines that the server had taken.
    pub fn stream_reopened(&mut self) -> Vec<(Line, Delivery)> {
        let taken = self.take(|waiting| matches!(waiting.echo, Echo::Due(_)));
        self.waiting.iter_mut().for_each(|waiting| waiting.echo = Echo::Waived);
        taken.into_iter().map(|line| (line, Delivery::Delivered)).collect()
    }

    pub fn waiting(&self) -> impl Iterator<Item = &Line> {
        self.waiting.iter().map(|waiting| &waiting.line)
    }

    fn take(&mut self, picks: impl FnMut(&mut Waiting) -> bool) -> Vec<Line> {
        self.waiting.extract_if(.., picks).map(|waiting| waiting.line).collect()
    }
}
