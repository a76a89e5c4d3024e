//! Runs the [bot](crate::bot), which does no I/O itself. The daemon performs the bot's actions (requests,
//! searches and saves), and passes their results back to the bot as events.
//!
//! One event loop, the [supervisor], owns the bot and never blocks. Streams and requests run as tokio tasks
//! ([network]), searches run in the thread pool ([searches]), and the database has its own thread
//! ([records]). So slow work for one game cannot delay a move in another.

mod account;
mod commands;
mod monitor;
mod network;
mod notify;
mod records;
mod reload;
mod reviews;
mod searches;
mod settings;
mod supervisor;
mod systemd;
mod wall_clock;
mod webhook;

#[cfg(test)]
mod tests;

use std::io;
use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use tokio::sync::mpsc;

pub use self::account::expiry_warning;
pub use self::monitor::Snapshot;
pub use self::network::Network;
pub use self::records::{
    Archive, FILE_NAME as DATABASE, GameFilter, ResultCounts, Stats, StoredGame, erase_games,
};
pub use self::reload::ReloadReport;
pub use self::settings::{EngineSettings, LichessSettings, NotifySettings, Settings, StatusSettings};
use self::supervisor::Supervisor;
pub use self::systemd::Notifier;
pub use self::webhook::{InvalidWebhook, Webhook};
use crate::bot::BotCommand;
use crate::control::Responder;
use crate::lichess::{Address, PLAY_SCOPE, Token};
use crate::pool::Pool;
use crate::store::Health;

/// Whether the bot plays on a remote server or on the built-in one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ServerKind {
    /// A server that another process runs.
    Remote,
    /// This process's own server, whose port may differ from one start to the next.
    BuiltIn,
}

/// What the daemon shares with the rest of its process.
pub struct ProcessResources {
    pub notifier: Notifier,
    pub pool: Pool,
    /// The number of log lines that were dropped because stderr was blocked.
    pub dropped_lines: Arc<AtomicU64>,
    /// The health of the built-in server's database. `None` if the bot plays on a remote server.
    pub site: Option<Health>,
}

/// A command for the running daemon, from a signal or from the control socket.
#[derive(Debug)]
pub enum DaemonCommand {
    /// Use these settings for new games, and then deliver the report.
    Reload(Box<Settings>, Box<ReloadReport>),
    /// Reloading failed with this message, which the status shows until a reload succeeds.
    ReloadFailed(String),
    Status(Responder),
    Bot(BotCommand, Responder),
    /// Accept no new games, and stop once the real-time games are over or `shutdown.drain` has passed.
    Drain,
    /// Stop now. The next start resumes the games.
    Stop,
}

/// The errors that stop the daemon. After any other failure, the daemon keeps retrying.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(
        "{0} does not accept the token: it is mistyped, revoked or expired; \
         make a new one, as `trapchess check` describes"
    )]
    Revoked(Address),
    #[error("the token lacks the scope {PLAY_SCOPE}; make a new one, as `trapchess check` describes")]
    MissingScope,
    #[error("the account {0} is not a BOT; `trapchess check --upgrade` makes it one")]
    NotABot(String),
    #[error("cannot serve the status on {address}: {cause}; choose another status.listen")]
    Listen { address: SocketAddr, cause: io::Error },
    #[error("cannot start a thread: {0}")]
    Thread(io::Error),
}

impl Error {
    /// Whether the operator must fix the cause, so that a restart would not help.
    pub fn is_configuration(&self) -> bool {
        matches!(self, Self::Revoked(_) | Self::MissingScope | Self::NotABot(_))
    }
}

/// Plays until told to stop, or until `commands` is closed.
pub async fn run(
    settings: Settings,
    token: Token,
    process: ProcessResources,
    commands: mpsc::Receiver<DaemonCommand>,
) -> Result<(), Error> {
    let mut supervisor = Supervisor::start(settings, token, process).await?;
    let result = supervisor.run(commands).await;
    supervisor.stop(result.as_ref().err()).await;
    result
}
