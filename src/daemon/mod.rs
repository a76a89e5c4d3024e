//! The shell around the [bot](crate::bot): it does the I/O and the thinking that the bot asks for,
//! and tells it what happened.
//!
//! One event loop, the [supervisor], owns the bot and never waits on anything but its next event.
//! Streams and requests run as tasks ([network]), searches in the pool ([thinking]), and the
//! database on a thread of its own ([records]), so none of them can hold up another game's move.

mod account;
mod monitor;
mod network;
mod records;
mod settings;
mod steering;
mod supervisor;
mod systemd;
mod thinking;
mod wall_clock;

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
pub use self::records::{Archive, FILE_NAME as DATABASE, Results, Selection, Stats, StoredGame, erase_games};
pub use self::settings::{EngineSettings, LichessSettings, Settings, StatusSettings};
use self::supervisor::Supervisor;
pub use self::systemd::Notifier;
use crate::control::{Reply, Steering};
use crate::lichess::{Address, PLAY_SCOPE, Token};
use crate::pool::Pool;
use crate::store::Health;

/// Where the bot plays.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Home {
    /// A server that another process runs.
    Remote,
    /// This process's own server, whose port may differ from one start to the next.
    BuiltIn,
}

/// What the daemon shares with the rest of its process.
pub struct Process {
    pub notifier: Notifier,
    pub pool: Pool,
    /// Counts the lines of the log that stderr would not take.
    pub dropped_lines: Arc<AtomicU64>,
    /// The database of this process's own server, if that is where the bot plays.
    pub site: Option<Health>,
}

/// What the operator can ask of a running daemon.
#[derive(Debug)]
pub enum Order {
    /// Use these settings for new games.
    Reload(Box<Settings>, Reply),
    /// Show this failure until a reload succeeds.
    ReloadFailed(String),
    Status(Reply),
    Steer(Steering, Reply),
    /// Take no new games, and stop once the real-time ones are over or their time is up.
    Drain,
    /// Stop now. The next start resumes the games.
    Stop,
}

/// The few things that end a daemon. Everything else is waited out.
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
    /// Whether only the operator can mend it, so that a restart is useless.
    pub fn is_configuration(&self) -> bool {
        matches!(self, Self::Revoked(_) | Self::MissingScope | Self::NotABot(_))
    }
}

/// Plays until ordered to stop, or until `orders` is closed.
pub async fn run(
    settings: Settings,
    token: Token,
    process: Process,
    orders: mpsc::Receiver<Order>,
) -> Result<(), Error> {
    let mut supervisor = Supervisor::start(settings, token, process).await?;
    let result = supervisor.run(orders).await;
    supervisor.stop().await;
    result
}
