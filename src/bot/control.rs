//! What the operator can ask of a running bot, and the orders whose answer has to wait.

use std::time::Duration;

use super::Time;
use super::time::seconds;
use crate::wire::{ColorChoice, GameId, Status, TimeControl, UserId};

/// How long a game has to show that it has ended.
const PATIENCE: Duration = seconds(20);

/// An order from the operator.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Control {
    /// Take no new games until [`Control::Resume`] or a restart.
    Pause,
    Resume,
    Block(UserId),
    Unblock(UserId),
    /// Abort a game, or resign it if it is too late for that.
    End(GameId),
    Challenge(Invitation),
}

/// A casual challenge of the bot's own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Invitation {
    pub opponent: UserId,
    /// `None` stands for `matchmaking.clock`.
    pub time_control: Option<TimeControl>,
    /// The bot's side.
    pub color: ColorChoice,
}

/// A sentence for the operator: what was done, or why not.
pub type Answer = Result<String, String>;

/// The orders to end a game, each answered only when the game's stream has shown the end.
#[derive(Default)]
pub(super) struct Endings(Vec<(u64, GameId, Time)>);

/// What has become of a game.
pub(super) enum Progress {
    Running,
    Over(Status),
    /// The bot no longer follows it, and has not seen it end.
    Lost,
}

impl Endings {
    pub fn expect(&mut self, order: u64, game: GameId, now: Time) {
        self.0.push((order, game, now + PATIENCE));
    }

    /// The answers that can be given now. When the bot is `leaving`, that is all of them.
    pub fn settle(
        &mut self,
        fate: impl Fn(GameId) -> Progress,
        leaving: bool,
        now: Time,
    ) -> Vec<(u64, Answer)> {
        let mut answers = Vec::new();
        self.0.retain(|&(order, game, until)| {
            let answer = match fate(game) {
                Progress::Over(status) => Ok(format!("game {game} is over: {status}")),
                Progress::Lost => Err(format!("the server denies game {game}, so the bot has dropped it")),
                Progress::Running if leaving => Err(format!("the bot stopped before game {game} had ended")),
                Progress::Running if now < until => return true,
                Progress::Running => {
                    Err(format!("game {game} has not ended yet; the log says what the server said"))
                }
            };
            answers.push((order, answer));
            false
        });
        answers
    }

    pub fn deadline(&self) -> Option<Time> {
        self.0.first().map(|&(_, _, until)| until)
    }
}
