//! What all requests share, and their ways to the hub and the database.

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

/// The ways to read the database.
pub struct Shelves {
    /// For tokens alone, so that a move never waits behind a listing.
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
    /// The built-in bot, whose token is known here and not to the database.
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
    /// Counts the answers that no other limit does: the page's files, and early refusals.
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

    /// The address of the page.
    pub fn site(&self) -> String {
        self.config().settings.site(self.address)
    }

    pub fn cookies(&self) -> Cookies<'_> {
        Cookies::new(&self.config().settings, &self.site_id)
    }

    pub fn condition(&self) -> &Health {
        &self.shelves.condition
    }

    /// Reads on a connection and a thread apart from the games'.
    pub async fn read<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Connection) -> rusqlite::Result<T> + Send + 'static,
    ) -> Result<T, Refusal> {
        self.shelves.library.read(work).await
    }

    /// Writes in one transaction, for which `work` is given the date. Every game waits meanwhile, so it must be little.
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

    /// Has the games, challenges and streams of an account take note of a change to it.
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

    /// A game as it stands, running or finished.
    pub async fn game(&self, id: GameId) -> Result<Match, Refusal> {
        match self.hub.ask(move |hub| Ok(hub.scene().game(id).cloned())).await? {
            Some(running) => Ok(running),
            None => self.finished_game(id).await,
        }
    }

    /// A game that the hub has just said it does not have.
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
