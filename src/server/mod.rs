//! The built-in server: Lichess's Bot and Board APIs for Trap Chess, and the page that uses them.
//!
//! A request passes through these modules in order: `http` admits it, `routes` parses it, and `hub` applies
//! it, using `domain` for the logic and `storage` to store the result. The hub then broadcasts the change in
//! the JSON that `view` builds. The built-in bot is an ordinary client, except that its token is kept in
//! memory.

mod admin;
mod auth;
mod domain;
mod erasure;
mod http;
mod hub;
mod rate;
mod routes;
mod settings;
mod share;
mod storage;
mod view;
mod web;

use std::io;
use std::net::SocketAddr;
use std::path::Path;
use std::sync::Arc;

use secrecy::SecretString;
use serde::Serialize;
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;
use tracing::warn;

pub use self::admin::{Admin, AdminError, add_token, stored_bytes};
use self::auth::Caller;
use self::domain::{Account, AccountKind, Timestamp};
pub use self::domain::{BOT_NAME, Name};
pub use self::erasure::EraseBotGames;
use self::erasure::Eraser;
use self::http::{App, DbReaders};
use self::hub::{Hub, HubHandle};
use self::settings::reachable;
pub use self::settings::{BotLimits, BotSlots, Listen, Registration, Settings};
pub use self::storage::FILE;
use self::storage::{LockError, OpenError, Writer};
use crate::pool::Pool;
use crate::rules::Rules;
use crate::store::{self, Health};

/// The server's configuration. Everything except the listening address can be changed while the server runs.
#[derive(Debug, Clone)]
pub struct Config {
    pub settings: Settings,
    /// The rule set for challenges that do not specify one.
    pub rules: Rules,
    pub levels: Levels,
}

/// The bot's levels, for the page to offer.
#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Levels {
    /// `None` when the bot adapts to its opponent.
    pub level: Option<u8>,
    pub min_level: u8,
    /// Below `min_level` if no level may be asked for.
    pub max_level: u8,
    pub level_names: Vec<LevelName>,
}

#[derive(Debug, Clone, Serialize)]
pub struct LevelName {
    pub level: u8,
    pub name: &'static str,
}

/// Why the server cannot start, or cannot continue.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot listen on {address}: {cause}; choose another address with --listen or serve.listen")]
    Listen { address: SocketAddr, cause: io::Error },
    #[error(transparent)]
    FolderLock(#[from] LockError),
    #[error("{0}; restore it from a backup, or move it away to start with no accounts or games")]
    Damaged(store::Error),
    #[error(transparent)]
    Store(store::Error),
    #[error("{0}")]
    Database(String),
    #[error("the system gives no random numbers: {0}")]
    Random(getrandom::Error),
    #[error("the server has stopped unexpectedly; its games are stored, so start it again")]
    Stopped,
}

/// A running server.
pub struct Server {
    app: Arc<App>,
    bot_token: SecretString,
    stop: CancellationToken,
    tasks: TaskTracker,
}

impl Server {
    /// Opens the database in `state_dir`, resumes its games and starts to listen.
    pub async fn start(
        config: Config,
        state_dir: &Path,
        pool: Pool,
        erase_bot_games: EraseBotGames,
    ) -> Result<Self, Error> {
        let mut writer = Writer::open(state_dir).map_err(|error| match error {
            OpenError::FolderLock(error) => Error::FolderLock(error),
            OpenError::Store(error @ store::Error { cause: store::Cause::Corrupt(_), .. }) => {
                Error::Damaged(error)
            }
            OpenError::Store(error) => Error::Store(error),
        })?;
        let eraser = Eraser { folder: state_dir.to_owned(), erase_bot_games };
        eraser.catch_up(&writer);
        let (listener, address) = bind(config.settings.listen).await?;
        writer.write_address(reachable(address));

        let (bot_token, token) = auth::new_token().map_err(Error::Random)?;
        let bot =
            Caller { account: Account::new(&Name::of_the_bot(), AccountKind::Bot), token, exempt: true };
        let health = writer.health().clone();
        let unusable = |_| Error::Database(health.problem().or(health.notices().pop()).unwrap_or_default());
        let site_id = writer.write(|db| {
            storage::accounts::add(db, &bot.account, wall_time())?;
            storage::site::id(db)
        });
        let readers = DbReaders::open(&writer).map_err(Error::Store)?;
        let (limits, site) = (config.settings.limits.clone(), config.settings.site(address));
        let site_id = site_id.map_err(unusable)?;
        let hub = Hub::new(writer, limits, site, wall_time()).map_err(unusable)?;

        let (stop, tasks) = (CancellationToken::new(), TaskTracker::new());
        let hub = HubHandle::spawn(hub, &tasks, stop.clone());
        let app = Arc::new(App::new(hub, readers, config, address, bot, site_id, pool));
        tasks.spawn(http::serve(listener, routes::router(&app), app.clone(), stop.clone()));
        tasks.spawn(stop.clone().run_until_cancelled_owned(eraser.run(app.clone())));
        Ok(Self { app, bot_token, stop, tasks })
    }

    /// Whether the server can write to its database, and any problems found in its data.
    pub fn condition(&self) -> Health {
        self.app.health().clone()
    }

    /// The address at which a program on this machine can connect.
    pub fn address(&self) -> SocketAddr {
        reachable(self.app.address)
    }

    /// The token that signs in as [`BOT_NAME`], exempt from all limits. It is valid until the server stops.
    pub fn bot_token(&self) -> &SecretString {
        &self.bot_token
    }

    /// The server's current activity. The query runs on the hub's thread, so a reply also shows that the hub
    /// is responsive.
    pub async fn activity(&self) -> Result<Activity, Error> {
        let bot = self.app.bot.account.id;
        let activity = self.app.hub.ask(move |hub| {
            Ok(Activity { games: hub.snapshot().running_games(), bot_online: hub.streams().is_online(bot) })
        });
        activity.await.map_err(|_| Error::Stopped)
    }

    pub async fn reconfigure(&self, config: Config) -> Result<(), Error> {
        let (limits, site) = (config.settings.limits.clone(), config.settings.site(self.app.address));
        let members_only = config.settings.members_only;
        self.app.set_config(config);
        let applied = self.app.hub.ask(move |hub| {
            hub.reconfigure(limits, site);
            if members_only {
                hub.streams().close_non_member_streams();
            }
            Ok(())
        });
        applied.await.map_err(|_| Error::Stopped)
    }

    /// Pauses the clocks and closes every connection. The games resume at the next start.
    pub async fn shut_down(&self) {
        self.stop.cancel();
        self.tasks.close();
        self.tasks.wait().await;
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.stop.cancel();
    }
}

/// How many games a server is running, and whether its bot is connected.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Activity {
    pub games: usize,
    pub bot_online: bool,
}

/// Binds the listening socket. Only the default address falls back to a free port, since a proxy may point at
/// a configured address.
async fn bind(listen: Option<Listen>) -> Result<(TcpListener, SocketAddr), Error> {
    let Listen(address) = listen.unwrap_or(Listen::DEFAULT);
    let bound = match TcpListener::bind(address).await {
        Err(busy) if listen.is_none() && busy.kind() == io::ErrorKind::AddrInUse => {
            warn!("{address} is busy, so a free port is used instead");
            TcpListener::bind((address.ip(), 0)).await
        }
        bound => bound,
    };
    let bound = bound.and_then(|listener| listener.local_addr().map(|address| (listener, address)));
    bound.map_err(|cause| Error::Listen { address, cause })
}

fn wall_time() -> Timestamp {
    std::time::SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default()
}
