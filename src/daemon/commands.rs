//! Passes the operator's commands to the bot, and the bot's answers back to the control socket.

use std::collections::HashMap;

use tracing::info;

use super::records::Records;
use crate::bot::{BotCommand, Event, Invitation};
use crate::control::{Answer, Responder};
use crate::wire::{ColorChoice, TimeControl};

/// The operator's commands that the bot has not answered yet, by sequence number.
#[derive(Default)]
pub struct PendingCommands {
    last_number: u64,
    commands: HashMap<u64, (BotCommand, Responder)>,
}

impl PendingCommands {
    pub fn submit(&mut self, command: BotCommand, reply: Responder) -> Event {
        info!("the operator asks the bot to {}", describe(command));
        self.last_number += 1;
        self.commands.insert(self.last_number, (command, reply));
        Event::Control(self.last_number, command)
    }

    /// Answers the operator. A block or unblock must survive a restart, so it is confirmed only once it is
    /// stored.
    pub fn answer(&mut self, number: u64, outcome: Result<String, String>, records: &mut Records) {
        let Some((command, reply)) = self.commands.remove(&number) else { return };
        match (outcome, command) {
            (Ok(done), BotCommand::Block(_) | BotCommand::Unblock(_)) => {
                records.after_flush(move |is_stored| {
                    reply.send(if is_stored {
                        Answer::Done(done)
                    } else {
                        Answer::Refused(
                            "the change is in effect, but could not be stored, so a restart may undo it"
                                .to_owned(),
                        )
                    });
                })
            }
            (outcome, _) => reply.send(outcome.map_or_else(Answer::Refused, Answer::Done)),
        }
    }
}

fn describe(command: BotCommand) -> String {
    match command {
        BotCommand::Pause => "pause".to_owned(),
        BotCommand::Resume => "resume".to_owned(),
        BotCommand::Block(name) => format!("block {name}"),
        BotCommand::Unblock(name) => format!("unblock {name}"),
        BotCommand::End(game) => format!("end game {game}"),
        BotCommand::Challenge(Invitation { opponent, time_control, color }) => {
            let clock = match time_control {
                Some(clock @ TimeControl::Clock { .. }) => format!(" at {clock}"),
                Some(TimeControl::Correspondence { .. }) => " by correspondence".to_owned(),
                Some(TimeControl::Unlimited) => " without a clock".to_owned(),
                Some(TimeControl::Unknown) | None => String::new(),
            };
            let side = match color {
                ColorChoice::White => ", playing White",
                ColorChoice::Black => ", playing Black",
                ColorChoice::Random => "",
            };
            format!("challenge {opponent}{clock}{side}")
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::bot::settings::parse_clock;

    #[test]
    fn a_command_is_logged_in_plain_words() {
        let opponent = "alice".parse().unwrap();
        let challenge = |time_control, color| {
            describe(BotCommand::Challenge(Invitation { opponent, time_control, color }))
        };
        assert_eq!(challenge(None, ColorChoice::Random), "challenge alice");
        assert_eq!(
            challenge(parse_clock("1.5+2").ok(), ColorChoice::Black),
            "challenge alice at 1.5+2, playing Black"
        );
        assert_eq!(describe(BotCommand::Block(opponent)), "block alice");
    }
}
