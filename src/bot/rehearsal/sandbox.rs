//! The real bot, confined to the rehearsal's game.
//!
//! The bot hears of no other game or challenge, treats the operator as a new opponent, stores nothing, and has
//! its moves chosen by the [guide](super::guide).

use std::collections::VecDeque;
use std::time::Duration;

use super::guide;
use crate::bot::settings::{Matchmaking, OnRefusal};
use crate::bot::time::seconds;
use crate::bot::{
    Action, Bot, Event, OpponentProfile, Record, Reply, SearchKind, Settings, StreamEvent, Time,
};
use crate::engine::{Line, Report, Score};
use crate::wire::{self, Account, Capabilities, GameId};

/// How long the operator may take over a step, since they have a terminal to read as well.
pub const OPERATOR_TIMEOUT: Duration = seconds(300);

/// A bot that can see only the rehearsal's game.
pub struct SandboxedBot {
    bot: Bot,
    record: Option<Record>,
}

impl SandboxedBot {
    pub fn new(account: &Account, server: Capabilities, mut settings: Settings, now: Time) -> Self {
        settings.matchmaking = Matchmaking::default();
        settings.ponder = false;
        settings.clock.pace = false;
        settings.clock.abort_after = 2 * OPERATOR_TIMEOUT;
        settings.clock.claim_victory = false;
        let referee = &mut settings.referee;
        referee.wait = Some(OPERATOR_TIMEOUT / 2);
        referee.newcomer_wait = Some(OPERATOR_TIMEOUT / 2);
        referee.on_refusal = OnRefusal::Orthodox;
        Self { bot: Bot::new(account, server, settings, 0, Vec::new(), now), record: None }
    }

    /// The game as the bot last saw it.
    pub fn record(&self) -> Option<&Record> {
        self.record.as_ref()
    }

    pub fn deadline(&self) -> Option<Time> {
        self.bot.next_deadline()
    }

    /// Passes an event to the bot, and returns only its network actions.
    pub fn handle(&mut self, event: Event, game: Option<GameId>, now: Time) -> Vec<Action> {
        let (mut events, mut actions) = (VecDeque::from([confine(event, game)]), Vec::new());
        while let Some(event) = events.pop_front() {
            for action in self.bot.handle(event, now) {
                match action {
                    Action::Think { request_id, request, kind: SearchKind::Move, .. } => {
                        let moves = guide::bait(request.game.position()).into_iter().collect();
                        let lines = vec![Line { score: Score::Centipawns(100), moves }];
                        events.push_back(Event::Searched(
                            request_id,
                            Box::new(Report { lines, ..Report::default() }),
                        ));
                    }
                    Action::LoadOpponent { request_id, .. } => {
                        events.push_back(Event::OpponentLoaded(request_id, OpponentProfile::default()))
                    }
                    Action::Save(record) => self.record = Some(*record),
                    Action::Open(_) | Action::Close(_) | Action::Send { .. } => actions.push(action),
                    _ => {}
                }
            }
        }
        actions
    }
}

/// Removes from an event whatever is not about `game`.
fn confine(event: Event, game: Option<GameId>) -> Event {
    match event {
        Event::Stream(request_id, StreamEvent::Account(line)) => {
            let is_ours = matches!(
                &line,
                wire::Event::GameStart { game: info } | wire::Event::GameFinish { game: info }
                    if Some(info.game_id) == game
            );
            Event::Stream(
                request_id,
                if is_ours { StreamEvent::Account(line) } else { StreamEvent::KeepAlive },
            )
        }
        Event::Answered(request_id, Ok(Reply::Games(mut games))) => {
            games.retain(|info| Some(info.game_id) == game);
            Event::Answered(request_id, Ok(Reply::Games(games)))
        }
        event => event,
    }
}
