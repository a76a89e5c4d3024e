//! Translates between the bot's request types and those of the Lichess model.

use std::time::Duration;

use super::lichess::{Answer, Call, Invitation, News, Refused, Server, Verb};
use crate::bot::{GameCommand, Reply, Request, Settings, StreamEvent, Time};
use crate::wire::{Color, ColorChoice, Preferences, Prefs, RequestError};

pub fn refused(status: u16) -> RequestError {
    Refused::new(status, "no").into()
}

/// The default settings for Lichess.
pub fn settings_on_lichess() -> Settings {
    Settings { requests_per_minute: Some(150), ..Settings::default() }
}

/// Has the server carry out a request.
pub fn serve(server: &mut Server, request: &Request, now: Time) -> Result<Reply, RequestError> {
    let call = match request.clone() {
        Request::Accept(id) => Call::Accept(id),
        Request::Decline(id, _) => Call::Decline(id),
        Request::ListGames => Call::ListGames(50),
        Request::Preferences => Call::Preferences,
        Request::Challenge { opponent, time_control, color } => {
            let color = match color {
                ColorChoice::White => Some(Color::White),
                ColorChoice::Black => Some(Color::Black),
                ColorChoice::Random => None,
            };
            Call::Challenge(Invitation { to: opponent, time_control, color, rated: false })
        }
        Request::Cancel(id) => Call::Cancel(id),
        Request::OnlineBots(among) => Call::Statuses(among),
        Request::ChatHistory(game) => Call::ChatHistory(game),
        Request::Chat { game, room, text } => Call::Chat(game, room, text),
        Request::Disclose(..) => return Ok(Reply::Ok),
        Request::Play(game, command) => Call::Play(game, (&command).into()),
    };
    Ok(match server.answer(call, now)? {
        Answer::Games(games) => Reply::Games(games),
        Answer::Preferences { takeback, challenge } => {
            Reply::Preferences(Preferences { prefs: Prefs { takeback, challenge: Some(challenge) } })
        }
        Answer::Challenge(challenge) => Reply::Challenge(challenge),
        Answer::Statuses(users) => {
            let bots = users.iter().filter(|(user, online)| *online && user.is_bot());
            Reply::Bots(bots.filter_map(|(bot, _)| bot.id).collect())
        }
        Answer::Chat(history) => Reply::Chat(history),
        _ => Reply::Ok,
    })
}

impl From<Time> for Duration {
    fn from(time: Time) -> Self {
        time.0
    }
}

impl From<&GameCommand> for Verb {
    fn from(command: &GameCommand) -> Self {
        match command.clone() {
            GameCommand::Move { uci, offering_draw } => Self::Move { uci, offering_draw },
            GameCommand::Draw(yes) => Self::Draw(yes),
            GameCommand::Takeback(yes) => Self::Takeback(yes),
            GameCommand::Abort => Self::Abort,
            GameCommand::Resign => Self::Resign,
            GameCommand::ClaimVictory => Self::ClaimVictory,
        }
    }
}

impl From<Refused> for RequestError {
    fn from(Refused { status, message, capped_for }: Refused) -> Self {
        match capped_for {
            Some(wait) => Self::BotCap { ours: status == 429, wait },
            None => Self::Refused { status, retry_after: None, message: message.to_owned() },
        }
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
