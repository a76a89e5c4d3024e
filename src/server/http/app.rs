//! The state that all requests share, and their access to the hub and the database.

use std::net::{IpAddr, SocketAddr};
use std::sync::{Arc, PoisonError, RwLock};

use rusqlite::Connection;

use super::cookies::Cookies;
use super::desk::Desk;
use super::quotas::Quotas;
use super::turns::Turns;
use crate::pool::Pool;
use crate::server::Config;
use crate::server::auth::{Caller, Guesses, Hasher, TokenHash};
use crate::server::domain::{Account, Match, Moment, Refusal};
use crate::server::hub::{Handle, Party};
use crate::server::rate::SharedLimiter;
use crate::server::storage::{Index, Readers, Writer, accounts, atomically, games, tokens};
use crate::store::{self, Health};
use crate::wire::{GameId, UserId};

/// The read-only database connections.
pub struct Shelves {
    /// Used only to look up tokens, so that authenticating a move never waits behind a slow query.
    door: Index,
    library: Readers,
    condition: Health,
}

impl Shelves {
    pub fn beside(writer: &Writer) -> Result<Self, store::Error> {
        Ok(Self { door: writer.index()?, library: writer.readers(2), condition: writer.condition().clone() })
    }
}

pub struct App {
    pub hub: Handle,
    /// Where the server listens.
    pub address: SocketAddr,
    /// The built-in bot's identity. Its token is kept in memory only, and is not in the database.
    pub bot: Caller,
    pub desk: Desk,
    pub hasher: Hasher,
    pub guesses: Guesses,
    pub new_guests: SharedLimiter<IpAddr>,
    pub chatter: SharedLimiter<UserId>,
    pub exports: SharedLimiter<Party>,
    pub quotas: Quotas,
    pub(super) turns: Turns,
    pub(super) requests: SharedLimiter<Party>,
    /// Rate-limits the responses that no other limit covers: static files, and requests rejected before their
    /// route.
    pub(super) cheap_answers: SharedLimiter<IpAddr>,
    shelves: Shelves,
    site_id: String,
    config: RwLock<Arc<Config>>,
}

impl App {
    pub fn new(
        hub: Handle,
        shelves: Shelves,
        config: Config,
        address: SocketAddr,
        bot: Caller,
        site_id: String,
        pool: Pool,
    ) -> Self {
        let config = RwLock::new(Arc::new(config));
        let (hasher, guesses, new_guests, chatter, exports, requests) = Default::default();
        Self {
            hub,
            address,
            bot,
            desk: Desk::new(pool),
            hasher,
            guesses,
            new_guests,
            chatter,
            exports,
            quotas: Quotas::default(),
            turns: Turns::default(),
            requests,
            cheap_answers: SharedLimiter::default(),
            shelves,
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

    pub fn condition(&self) -> &Health {
        &self.shelves.condition
    }

    /// Runs a query on the reader pool, so that it does not delay the hub.
    pub async fn read<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Connection) -> rusqlite::Result<T> + Send + 'static,
    ) -> Result<T, Refusal> {
        self.shelves.library.read(work).await
    }

    /// Runs `work` in one transaction on the hub's thread, passing it the wall-clock time. Every game waits
    /// meanwhile, so `work` must be quick.
    pub async fn write<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Connection, Moment) -> rusqlite::Result<T> + Send + 'static,
    ) -> Result<T, Refusal> {
        let written = self.hub.ask(|hub| {
            let date = hub.date();
            hub.write(|db| atomically(db, |db| work(db, date)))
        });
        written.await
    }

    /// Tells the hub that an account has changed, so that it updates the account's games, challenges and
    /// streams.
    pub async fn recheck(&self, user: UserId) -> Result<(), Refusal> {
        self.hub.ask(move |hub| hub.recheck(user)).await
    }

    pub fn holder(&self, token: TokenHash) -> Result<Option<Caller>, Refusal> {
        if token == self.bot.token {
            return Ok(Some(self.bot.clone()));
        }
        let account = self.shelves.door.look_up(|db| tokens::holder(db, token))?;
        Ok(account.map(|account| Caller { account, token, exempt: false }))
    }

    /// Finds an account by its name or id, in any letter case.
    pub async fn account(&self, name: &str) -> Result<Account, Refusal> {
        let name = name.to_owned();
        self.read(move |db| accounts::find(db, &name)).await?.ok_or(Refusal::NoSuch("user"))
    }

    /// The current state of a game, whether running or finished.
    pub async fn game(&self, id: GameId) -> Result<Match, Refusal> {
        match self.hub.ask(move |hub| Ok(hub.scene().game(id).cloned())).await? {
            Some(running) => Ok(running),
            None => self.finished_game(id).await,
        }
    }

    /// Loads a game from the database, after the hub has reported that the game is not running.
    pub async fn finished_game(&self, id: GameId) -> Result<Match, Refusal> {
        let condition = self.condition().clone();
        let stored = self.read(move |db| Ok((games::by_id(db, id, &condition)?, games::exists(db, id)?)));
        match stored.await? {
            (Some(game), _) if game.ending.is_some() => Ok(game),
            (Some(_), _) => Err(Refusal::invalid("This game is out of play until the server restarts")),
            (None, true) => Err(Refusal::invalid("The record of this game is damaged")),
            (None, false) => Err(Refusal::NoSuch("game")),
        }
    }
}
