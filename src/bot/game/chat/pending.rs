//! Tracks a game's outgoing chat lines until each is delivered, lost or stale.
//!
//! The server answers 200 even to a line that it discards, so only the echo on the stream proves delivery. The
//! 200 is accepted as proof where no echo could arrive: across a break in the stream, and on an account whose
//! streams have never echoed a line in the players' room, as in kid mode.

use tracing::{debug, warn};

use crate::bot::Time;
use crate::bot::context::Context;
use crate::bot::game::decision::{ChatTopic, OutgoingLine};
use crate::bot::http::outbox::{LONGEST_ECHO, LineId, is_echo};
use crate::wire::{CHAT_LIMIT, ChatLine, GameId};

/// The bot's chat lines in one game whose delivery is not yet known.
#[derive(Default)]
pub struct PendingChat {
    waiting: Vec<PendingLine>,
}

struct PendingLine {
    id: LineId,
    line: OutgoingLine,
    echo: EchoState,
}

/// Whether a chat line still needs its echo on the stream to count as delivered.
#[derive(Clone, Copy, PartialEq, Eq)]
enum EchoState {
    /// The line is still in the outbox, and has not been echoed.
    Needed,
    /// The line is still in the outbox, but its echo has arrived or may have been missed.
    Waived,
    /// The server has accepted the line, and must echo it by this time.
    Due(Time),
}

/// What became of a line.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Delivery {
    Delivered,
    /// The line never reached the server, or was rejected.
    Failed,
    /// The server accepted the line, but never echoed it.
    Discarded,
}

impl PendingChat {
    pub fn say(&mut self, game: GameId, mut line: OutgoingLine, context: &mut Context) {
        if line.text.trim().is_empty() {
            return;
        }
        debug!(room = ?line.room, "saying: {}", line.text);
        line.text = line.text.chars().take(CHAT_LIMIT).collect();
        let id =
            context.outbox.say(game, line.room, line.text.clone(), line.topic.is_from_referee(), context.now);
        self.waiting.push(PendingLine { id, line, echo: EchoState::Needed });
    }

    /// Drops the lines about `topics` that have not gone out, and returns them.
    pub fn withdraw(&mut self, topics: &[ChatTopic], context: &mut Context) -> Vec<OutgoingLine> {
        let unsent = self.take(|it| topics.contains(&it.line.topic) && context.outbox.withdraw_line(it.id));
        // A line already in flight still belongs in the transcript, but no longer concerns the referee.
        for waiting in self.waiting.iter_mut().filter(|it| topics.contains(&it.line.topic)) {
            waiting.line.topic = ChatTopic::Game;
        }
        unsent
    }

    /// Takes the outbox's result for a line. `listening` says that the stream would show its echo.
    pub fn sent(
        &mut self,
        id: LineId,
        taken: bool,
        listening: bool,
        now: Time,
    ) -> Option<(OutgoingLine, Delivery)> {
        let index = self.waiting.iter().position(|waiting| waiting.id == id)?;
        if taken && listening && self.waiting[index].echo == EchoState::Needed {
            self.waiting[index].echo = EchoState::Due(now + LONGEST_ECHO);
            return None;
        }
        Some((self.waiting.remove(index).line, if taken { Delivery::Delivered } else { Delivery::Failed }))
    }

    /// The stream has shown a line of ours.
    pub fn echoed(&mut self, heard: &ChatLine) -> Option<(OutgoingLine, Delivery)> {
        let index = self.waiting.iter().position(|PendingLine { line, echo, .. }| {
            *echo != EchoState::Waived && line.room == heard.room && is_echo(&line.text, &heard.text)
        })?;
        let was_due =
            std::mem::replace(&mut self.waiting[index].echo, EchoState::Waived) != EchoState::Needed;
        was_due.then(|| (self.waiting.remove(index).line, Delivery::Delivered))
    }

    /// Removes a line whose echo is overdue. Call this only while the stream is alive, when that proves it was
    /// discarded.
    pub fn overdue(&mut self, now: Time) -> Option<(OutgoingLine, Delivery)> {
        let index =
            self.waiting.iter().position(|it| matches!(it.echo, EchoState::Due(due) if due <= now))?;
        let line = self.waiting.remove(index).line;
        warn!("the server discarded a line of chat; is the account muted? It was: {}", line.text);
        Some((line, Delivery::Discarded))
    }

    /// Stops waiting for echoes, since a new stream replays no chat. The lines that the server had accepted
    /// count as delivered.
    pub fn stream_reopened(&mut self) -> Vec<(OutgoingLine, Delivery)> {
        let taken = self.take(|waiting| matches!(waiting.echo, EchoState::Due(_)));
        self.waiting.iter_mut().for_each(|waiting| waiting.echo = EchoState::Waived);
        taken.into_iter().map(|line| (line, Delivery::Delivered)).collect()
    }

    pub fn waiting(&self) -> impl Iterator<Item = &OutgoingLine> {
        self.waiting.iter().map(|waiting| &waiting.line)
    }

    fn take(&mut self, picks: impl FnMut(&mut PendingLine) -> bool) -> Vec<OutgoingLine> {
        self.waiting.extract_if(.., picks).map(|waiting| waiting.line).collect()
    }
}
