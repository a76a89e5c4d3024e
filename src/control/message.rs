//! What is said over the socket. A command may be newer or older than the daemon, so things are only added.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use tokio::sync::oneshot;

use crate::wire::{ColorChoice, GameId, TimeControl, UserId};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Request {
    Identify,
    Status,
    /// As SIGHUP, but it is answered.
    Reload,
    Steer(Steering),
}

/// An order for the bot.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Steering {
    Pause,
    Resume,
    Block(UserId),
    Unblock(UserId),
    End(GameId),
    Challenge { opponent: UserId, time_control: Option<TimeControl>, color: ColorChoice },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Answer {
    /// What has been done.
    Done(String),
    /// Why it has not.
    Refused(String),
    /// The body of `/status`.
    Status(serde_json::Value),
    Identity(Identity),
}

/// Tells apart the processes that share a `state_dir`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Identity {
    pub config: Option<PathBuf>,
    /// It is `serve`, and not `run`.
    pub serves: bool,
    pub has_bot: bool,
}

/// The way back to whoever asked. The default leads to nobody.
#[derive(Debug, Default)]
pub struct Reply(pub(super) Option<oneshot::Sender<Answer>>);

impl Reply {
    pub fn send(self, answer: Answer) {
        // An asker that has gone needs no answer.
        let _ = self.0.map(|asker| asker.send(answer));
    }
}
