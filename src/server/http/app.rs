//! The state that all requests share, and their access to the hub and the database.

use std::net::{IpAddr, SocketAddr};
use std::sync::{Arc, PoisonError, RwLock};

use rusqlite::Connection;

use super::analysis_quota::AnalysisQuota;
use super::cookies::Cookies;
use super::queues::RequestQueues;
use super::quotas::Quotas;
use crate::pool::Pool;
use crate::server::Config;
use crate::server::auth::{Caller, Hasher, LoginThrottle, TokenHash};
use crate::server::domain::{Account, ApiError, HostedGame, Timestamp};
use crate::server::hub::{ClientKey, HubHandle};
use crate::server::rate::SharedRateLimiter;
use crate::server::storage::{InlineReader, ReaderPool, Writer, accounts, games, in_transaction, tokens};
use crate::store::{self, Health};
use crate::wire::{GameId, UserId};

/// The read-only database connections.
pub struct DbReaders {
    /// Used only to look up tokens, so that authenticating a move never waits behind a slow query.
    token_reader: InlineReader,
    reader_pool: ReaderPool,
    health: Health,
}

impl DbReaders {
    pub fn open(writer: &Writer) -> Result<Self, store::Error> {
        Ok(Self {
            token_reader: writer.inline_reader()?,
            reader_pool: writer.readers(2),
            health: writer.health().clone(),
        })
    }
}

/// The state that every request handler can use.
pub struct App {
    pub hub: HubHandle,
    /// Where the server listens.
    pub address: SocketAddr,
    /// The built-in bot's identity. Its token is kept in memory only, and is not in the database.
    pub bot: Caller,
    pub analysis_quota: AnalysisQuota,
    pub hasher: Hasher,
    pub login_throttle: LoginThrottle,
    pub guest_limiter: SharedRateLimiter<IpAddr>,
    pub chat_limiter: SharedRateLimiter<UserId>,
    pub export_limiter: SharedRateLimiter<ClientKey>,
    pub quotas: Quotas,
    pub(super) queues: RequestQueues,
    pub(super) request_limiter: SharedRateLimiter<ClientKey>,
    /// Rate-limits the responses that no other limit covers: static files, and requests rejected before their
    /// route.
    pub(super) cheap_response_limiter: SharedRateLimiter<IpAddr>,
    readers: DbReaders,
    site_id: String,
    config: RwLock<Arc<Config>>,
}

impl App {
    pub fn new(
        hub: HubHandle,
        readers: DbReaders,
        config: Config,
        address: SocketAddr,
        bot: Caller,
        site_id: String,
        pool: Pool,
    ) -> Self {
        let config = RwLock::new(Arc::new(config));

        Self {
            hub,
            address,
            bot,
            analysis_quota: AnalysisQuota::new(pool),
            hasher: Hasher::default(),
            login_throttle: LoginThrottle::default(),
            guest_limiter: SharedRateLimiter::default(),
            chat_limiter: SharedRateLimiter::default(),
            export_limiter: SharedRateLimiter::default(),
            quotas: Quotas::default(),
            queues: RequestQueues::default(),
            request_limiter: SharedRateLimiter::default(),
            cheap_response_limiter: SharedRateLimiter::default(),
            readers,
            site_id,
            config,
        }
    }

    pub fn config(&self) -> Arc<Config> {
        self.config.read().unwrap_or_else(PoisonError::into_inner).clone()
    }

    pub fn set_config(&self, config: Config) {
        *self.config.write().unwrap_or_else(PoisonError::into_inner) = Arc::new(config);
    }

    /// The site's base URL.
    pub fn site(&self) -> String {
        self.config().settings.site(self.address)
    }

    pub fn cookies(&self) -> Cookies<'_> {
        Cookies::new(&self.config().settings, &self.site_id)
    }

    pub fn health(&self) -> &Health {
        &self.readers.health
    }

    /// Runs a query on the reader pool, so that it does not delay the hub.
    pub async fn read<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Connection) -> rusqlite::Result<T> + Send + 'static,
    ) -> Result<T, ApiError> {
        self.readers.reader_pool.read(work).await
    }

    /// Runs `work` in one transaction on the hub's thread, passing it the wall-clock time. Every game waits
    /// meanwhile, so `work` must be quick.
    pub async fn write<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Connection, Timestamp) -> rusqlite::Result<T> + Send + 'static,
    ) -> Result<T, ApiError> {
        let written = self.hub.ask(|hub| {
            let date = hub.date();
            hub.write(|db| in_transaction(db, |db| work(db, date)))
        });
        written.await
    }

    /// Tells the hub that an account has changed, so that it updates the account's games, challenges and
    /// streams.
    pub async fn refresh_account(&self, user: UserId) -> Result<(), ApiError> {
        self.hub.ask(move |hub| hub.refresh_account(user)).await
    }

    pub fn holder(&self, token: TokenHash) -> Result<Option<Caller>, ApiError> {
        if token == self.bot.token {
            return Ok(Some(self.bot.clone()));
        }
        let account = self.readers.token_reader.look_up(|db| tokens::holder(db, token))?;
        Ok(account.map(|account| Caller { account, token, exempt: false }))
    }

    /// Finds an account by its name or id, in any letter case.
    pub async fn account(&self, name: &str) -> Result<Account, ApiError> {
        let name = name.to_owned();
        self.read(move |db| accounts::find(db, &name)).await?.ok_or(ApiError::NotFound("user"))
    }

    /// The current state of a game, whether running or finished.
    pub async fn game(&self, id: GameId) -> Result<HostedGame, ApiError> {
        match self.hub.ask(move |hub| Ok(hub.snapshot().game(id).cloned())).await? {
            Some(running) => Ok(running),
            None => self.finished_game(id).await,
        }
    }

    /// Loads a game from the database, after the hub has reported that the game is not running.
    pub async fn finished_game(&self, id: GameId) -> Result<HostedGame, ApiError> {
        let health = self.health().clone();
        let stored = self.read(move |db| Ok((games::by_id(db, id, &health)?, games::exists(db, id)?)));
        match stored.await? {
            (Some(game), _) if game.ending.is_some() => Ok(game),
            (Some(_), _) => Err(ApiError::invalid("This game is suspended until the server restarts")),
            (None, true) => Err(ApiError::invalid("The record of this game is damaged")),
            (None, false) => Err(ApiError::NotFound("game")),
        }
    }
}
