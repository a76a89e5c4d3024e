//! The log of a rehearsal, fit to attach to a bug report.
//!
//! It has what was sent and what came back, but neither the token, nor a game's private id, nor what
//! anybody but the bot has typed.

use std::fmt::{Display, Write};

use crate::bot::{Action, Event, Reply, RequestId, StreamEvent, Time};
use crate::wire::{self, GameEvent, GameState};

/// The size limit of the log in bytes, in case a server floods its streams.
const LONGEST: usize = 1 << 20;

/// The text of a rehearsal's log.
#[derive(Default)]
pub struct Transcript(String);

impl Transcript {
    pub fn text(&self) -> &str {
        &self.0
    }

    pub fn note(&mut self, line: impl Display, now: Time) {
        if self.0.len() < LONGEST {
            // Writing to a string cannot fail.
            let _ = writeln!(self.0, "{:8.3} {line}", now.0.as_secs_f64());
        }
    }

    pub fn action(&mut self, action: &Action, now: Time) {
        match action {
            Action::Open(request_id) => self.note(format_args!("> open {}", stream(*request_id)), now),
            Action::Close(request_id) => self.note(format_args!("> close {}", stream(*request_id)), now),
            Action::Send { request_id, request, .. } => {
                self.note(format_args!("> #{} {request:?}", request_id.serial), now)
            }
            _ => {}
        }
    }

    pub fn event(&mut self, event: &Event, bot: &str, now: Time) {
        let line = match event {
            Event::Answered(RequestId { serial, .. }, result) => match result {
                Ok(Reply::Preferences(preferences)) => format!("#{serial} {preferences:?}"),
                Ok(_) => format!("#{serial} ok"),
                Err(failure) => format!("#{serial} {failure}"),
            },
            Event::Stream(request_id, news) => {
                let what = match news {
                    StreamEvent::KeepAlive => return,
                    StreamEvent::Account(line) => account_line(line),
                    StreamEvent::Game(line) => game_line(line, bot),
                    other => format!("{other:?}"),
                };
                format!("{}: {what}", stream(*request_id))
            }
            _ => return,
        };
        self.note(format_args!("< {line}"), now);
    }
}

fn stream(request_id: RequestId) -> String {
    request_id.game.map_or_else(|| "events".to_owned(), |game| format!("game {game}"))
}

fn account_line(line: &wire::Event) -> String {
    match line {
        wire::Event::GameStart { game } => format!("gameStart {}", game.game_id),
        wire::Event::GameFinish { game } => format!("gameFinish {}", game.game_id),
        wire::Event::Challenge { challenge, .. } => format!("challenge {}", challenge.id),
        wire::Event::ChallengeCanceled { challenge } => format!("challengeCanceled {}", challenge.id),
        wire::Event::ChallengeDeclined { challenge } => format!("challengeDeclined {}", challenge.id),
        _ => "a line of another type".to_owned(),
    }
}

fn game_line(line: &GameEvent, bot: &str) -> String {
    let json = |state: &GameState| serde_json::json!(state);
    match line {
        GameEvent::GameFull(full) => format!("gameFull {}", json(&full.state)),
        GameEvent::GameState(state) => format!("gameState {}", json(state)),
        GameEvent::ChatLine(chat) if chat.username.eq_ignore_ascii_case(bot) => {
            format!("chatLine {:?} {:?}", chat.room, chat.text)
        }
        GameEvent::ChatLine(chat) => format!("chatLine {:?} from {}", chat.room, chat.username),
        other => format!("{other:?}"),
    }
}
