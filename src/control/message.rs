//! The messages of the control socket. The `trapchess` command that sends them may be newer or older than the
//! daemon, so variants and fields may be added, but never renamed or removed.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use tokio::sync::oneshot;

use crate::bot::BotCommand;

/// What a `trapchess` command asks of the running process.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Request {
    Identify,
    Status,
    /// Asks for the settings in force.
    Config,
    /// Reloads the configuration, like SIGHUP, and reports whether that worked.
    Reload,
    Steer(BotCommand),
}

/// The running process's response to a [`Request`].
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Answer {
    /// Success, with a message for the operator.
    Done(String),
    /// Failure, with the reason.
    Refused(String),
    /// The body of `/status`.
    Status(serde_json::Value),
    /// The settings in force, with their sources.
    Config(serde_json::Value),
    Identity(Identity),
}

/// Describes a running process, so that a command can choose among several that share a `state_dir`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Identity {
    pub config: Option<PathBuf>,
    /// True for `trapchess serve`, and false for `trapchess run`.
    pub serves: bool,
    pub has_bot: bool,
}

/// Sends the [`Answer`] to the client that made a request. The default value discards the answer.
#[derive(Debug, Default)]
pub struct Responder(pub(super) Option<oneshot::Sender<Answer>>);

impl Responder {
    pub fn send(self, answer: Answer) {
        // Sending fails only if the client has disconnected.
        let _ = self.0.map(|sender| sender.send(answer));
    }
}
