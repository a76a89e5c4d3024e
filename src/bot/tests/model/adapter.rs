//! Translates between the bot's words and the model's.

use std::time::Duration;

use super::lichess::{Answer, Call, News, Refused, Server, Verb};
use crate::bot::{Command, Failure, Reply, Request, Settings, StreamEvent, Time};

pub fn refused(status: u16) -> Failure {
    Refused::new(status, "no").into()
}

/// What an operator has who configures nothing.
pub fn settings_on_lichess() -> Settings {
    Settings::default()
}

/// Has the server carry out a request.
pub fn serve(server: &mut Server, request: &Request, now: Time) -> Result<Reply, Failure> {
    let call = match request.clone() {
        Request::Accept(id) => Call::Accept(id),
        Request::Decline(id, _) => Call::Decline(id),
        Request::ListGames => Call::ListGames(50),
        Request::Chat { game, room, text } => Call::Chat(game, room, text),
        Request::Play(game, command) => Call::Play(game, (&command).into()),
    };
    Ok(match server.answer(call, now)? {
        Answer::Games(games) => Reply::Games(games),
        _ => Reply::Ok,
    })
}

impl From<Time> for Duration {
    fn from(time: Time) -> Self {
        time.0
    }
}

impl From<&Command> for Verb {
    fn from(command: &Command) -> Self {
        match command.clone() {
            Command::Move { uci, offering_draw } => Self::Move { uci, offering_draw },
            Command::Draw(yes) => Self::Draw(yes),
            Command::Takeback(yes) => Self::Takeback(yes),
            Command::Abort => Self::Abort,
            Command::Resign => Self::Resign,
            Command::ClaimVictory => Self::ClaimVictory,
        }
    }
}

impl From<Refused> for Failure {
    fn from(Refused { status, message, capped_for }: Refused) -> Self {
        Self::Refused { status, retry_after: capped_for, message: message.to_owned() }
    }
}

impl From<News> for StreamEvent {
    fn from(news: News) -> Self {
        match news {
            News::Account(line) => Self::Account(line),
            News::Game(line) => Self::Game(line),
            News::End => Self::Ended,
        }
    }
}
