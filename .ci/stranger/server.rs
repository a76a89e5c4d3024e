//! Takes the place of the release's own stand-in for Lichess, and puts today's model behind it.

use std::ops::{Deref, DerefMut};
use std::time::Duration;

pub use super::lichess::BOT_NAME;
use super::lichess::{self, Answer, Call, Verb};
use crate::bot::{Command, Failure, Reply, Request, Time};

#[derive(Default)]
pub struct Server(lichess::Server);

impl Server {
    pub fn answer(&mut self, request: &Request, now: Time) -> Result<Reply, Failure> {
        let call = match request.clone() {
            Request::Accept(id) => Call::Accept(id),
            Request::Decline(id, _) => Call::Decline(id),
            Request::ListGames => Call::ListGames(50),
            Request::Chat { game, room, text } => Call::Chat(game, room, text),
            Request::Play(game, command) => Call::Play(game, verb(command)),
        };
        match self.0.answer(call, now).map_err(|refusal| refused(refusal.status))? {
            Answer::Games(games) => Ok(Reply::Games(games)),
            _ => Ok(Reply::Ok),
        }
    }
}

fn verb(command: Command) -> Verb {
    match command {
        Command::Move { uci, offering_draw } => Verb::Move { uci, offering_draw },
        Command::Draw(yes) => Verb::Draw(yes),
        Command::Takeback(yes) => Verb::Takeback(yes),
        Command::Abort => Verb::Abort,
        Command::Resign => Verb::Resign,
        Command::ClaimVictory => Verb::ClaimVictory,
    }
}

pub fn refused(status: u16) -> Failure {
    Failure::Refused { status, retry_after: None, message: "no".to_owned() }
}

impl Deref for Server {
    type Target = lichess::Server;

    fn deref(&self) -> &lichess::Server {
        &self.0
    }
}

impl DerefMut for Server {
    fn deref_mut(&mut self) -> &mut lichess::Server {
        &mut self.0
    }
}

impl From<Time> for Duration {
    fn from(time: Time) -> Self {
        time.0
    }
}
