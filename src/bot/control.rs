//! The operator's commands to a running bot.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::Time;
use super::time::seconds;
use crate::wire::{ColorChoice, GameId, Status, TimeControl, UserId};

/// How long the bot waits for a game to end before it tells the operator that it has not.
const END_TIMEOUT: Duration = seconds(20);

/// A command from the operator. It is sent over the control socket, so its serde names must not change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum BotCommand {
    /// Take no new games until [`BotCommand::Resume`] or a restart.
    Pause,
    Resume,
    Block(UserId),
    Unblock(UserId),
    /// Abort a game, or resign it if it is too late for that.
    End(GameId),
    Challenge(Invitation),
}

/// A casual challenge that the bot is to send.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Invitation {
    pub opponent: UserId,
    /// `None` stands for `matchmaking.clock`.
    pub time_control: Option<TimeControl>,
    /// The bot's side.
    pub color: ColorChoice,
}

/// A sentence for the operator: what was done, or why not.
pub type Answer = Result<String, String>;

/// The operator's pending commands to end a game. Each is answered when the game's stream shows the end.
#[derive(Default)]
pub(super) struct PendingEndCommands(Vec<(u64, GameId, Time)>);

/// Whether a game that the operator asked to end has ended.
pub(super) enum GameProgress {
    Running,
    Over(Status),
    /// The bot has dropped the game without seeing it end.
    Lost,
}

impl PendingEndCommands {
    pub fn expect(&mut self, control_id: u64, game: GameId, now: Time) {
        self.0.push((control_id, game, now + END_TIMEOUT));
    }

    /// Removes and returns the answers that can be given now. If the bot is `leaving`, that is all of them.
    pub fn settle(
        &mut self,
        progress: impl Fn(GameId) -> GameProgress,
        leaving: bool,
        now: Time,
    ) -> Vec<(u64, Answer)> {
        let mut answers = Vec::new();
        self.0.retain(|&(control_id, game, until)| {
            let answer = match progress(game) {
                GameProgress::Over(status) => Ok(format!("game {game} is over: {status}")),
                GameProgress::Lost => Err(format!(
                    "the server refuses to stream game {game}, so the bot has stopped playing it"
                )),
                GameProgress::Running if leaving => {
                    Err(format!("the bot stopped before game {game} had ended"))
                }
                GameProgress::Running if now < until => return true,
                GameProgress::Running => {
                    Err(format!("game {game} has not ended yet; see the log for the server's answer"))
                }
            };
            answers.push((control_id, answer));
            false
        });
        answers
    }

    pub fn deadline(&self) -> Option<Time> {
        self.0.first().map(|&(_, _, until)| until)
    }
}
