//! The operator's account commands. They run in a separate process, whether or not the server is running.
//!
//! A running server notices each change within a second.

use std::io::{self, Write};
use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, Instant};

use rusqlite::Connection;
use secrecy::SecretString;
use serde::Serialize;

use super::auth::new_token;
use super::domain::{Account, AccountKind, Name};
use super::erasure::{EraseBotGames, Eraser};
use super::storage::results::Tally;
use super::storage::tokens::{TicketPurpose, TokenKind};
use super::storage::{
    FILE, FolderLock, OpenError, SCHEMA, Writer, accounts, erasure, games, in_transaction, lists, results,
    site, tokens,
};
use super::view::export::{self, ExportOptions};
use super::view::millis;
use super::wall_time;
use crate::store::{self, Cause, Health, Rebuild};
use crate::wire::UserId;

const TICKET_TTL: Duration = Duration::from_secs(7 * 86_400);

/// How long to wait for a running server to end a removed account's games, and again to purge the files.
const SERVER_TIMEOUT: Duration = Duration::from_secs(10);

/// The pause between the steps of a removal, in which a running server can take the write lock to store
/// moves.
const PAUSE: Duration = Duration::from_millis(25);

#[derive(Debug, thiserror::Error)]
pub enum AdminError {
    #[error("{0} has played as a person, so it cannot become a bot; choose another name")]
    HasPlayed(String),
    #[error(
        "a visitor has registered the name {0}, so a token would give their account the privileges of one \
         that you made; choose another name, or free this one with `trapchess accounts rename`"
    )]
    Registered(String),
    #[error("{0} is banned; use `trapchess accounts unban` to lift the ban")]
    Banned(String),
    #[error("there is no account {0:?}; `trapchess accounts list` shows them")]
    NoSuchAccount(String),
    #[error("the name {0} is taken")]
    Taken(String),
    #[error(
        "{0} is locked out, but the server has not ended its games yet; the server will end them, and then \
         delete the account"
    )]
    StillPlaying(String),
    #[error(
        "the account is deleted, but the server has not erased its data from the database files yet; the \
         server keeps trying, and logs any error"
    )]
    NotPurged,
    #[error("{0} {1}")]
    Unfit(String, &'static str),
    #[error(transparent)]
    Store(#[from] store::Error),
    #[error("cannot write the games: {0}")]
    Output(io::Error),
    #[error("the system gives no random numbers: {0}")]
    Random(getrandom::Error),
}

/// One row of `trapchess accounts list`.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct AccountSummary {
    pub id: String,
    pub name: String,
    pub kind: &'static str,
    pub banned: bool,
    /// `None` until the account has played a rated game.
    pub rating: Option<u32>,
    #[serde(flatten)]
    pub results: Tally,
    /// Milliseconds since 1970.
    pub created_at: u64,
}

/// Adds a token to the database in `folder`, and creates the account if it does not exist. With `replace`,
/// the account's other tokens are revoked.
pub fn add_token(folder: &Path, name: &Name, bot: bool, replace: bool) -> Result<SecretString, AdminError> {
    let (token, hash) = new_token().map_err(AdminError::Random)?;
    let bot = bot || name.is_the_bots();
    Admin::open(folder)?.change(|db| {
        let known = accounts::find(db, name.as_str())?;
        if known.is_none() && accounts::owner_of_name(db, name)?.is_some() {
            return Ok(Err(AdminError::Taken(name.as_str().to_owned())));
        }
        let account = known
            .clone()
            .unwrap_or(Account::new(name, if bot { AccountKind::Bot } else { AccountKind::Person }));
        if !account.kind.is_trusted() {
            return Ok(Err(AdminError::Registered(account.name.to_string())));
        }
        if account.banned {
            return Ok(Err(AdminError::Banned(account.name.to_string())));
        }
        accounts::add(db, &account, wall_time())?;
        if bot && !accounts::make_bot(db, account.id)? {
            return Ok(Err(AdminError::HasPlayed(account.name.to_string())));
        }
        if replace {
            tokens::revoke_all(db, account.id, TokenKind::Program)?;
        }
        tokens::add(db, account.id, hash, TokenKind::Program, wall_time())?;
        if let Some(account) = known {
            site::note_change(db, account.id)?;
        }
        Ok(Ok(token))
    })?
}

/// The size in bytes of the database in `folder`, as it will be after a WAL checkpoint.
pub fn stored_bytes(folder: &Path) -> Result<u64, store::Error> {
    Admin::open(folder)?.read(site::bytes)
}

/// A connection to the server's database for the operator's commands.
pub struct Admin {
    db: Connection,
    path: PathBuf,
    /// Counts and logs the corrupt rows that are skipped.
    health: Health,
}

impl Admin {
    /// Creates the database if it is missing, and upgrades its schema unless a server is using it.
    pub fn open(folder: &Path) -> Result<Self, store::Error> {
        let path = folder.join(FILE);
        let db = match store::open_existing(&path, &SCHEMA) {
            Err(store::Error { cause: Cause::Missing, .. }) => store::open(&path, &SCHEMA),
            Err(store::Error { cause: Cause::Older { .. }, .. }) => match Writer::open(folder) {
                Err(OpenError::Store(error)) => Err(error),
                _upgraded_or_in_use => store::open_existing(&path, &SCHEMA),
            },
            visited => visited,
        };
        db.map(|db| Self { db, path, health: Health::default() })
    }

    /// Where the server last listened.
    pub fn address(&self) -> Option<SocketAddr> {
        FolderLock::last_address(self.folder())
    }

    /// All accounts, oldest first.
    pub fn accounts(&self) -> Result<Vec<AccountSummary>, AdminError> {
        let summary = |(account, results, created_at): (Account, Tally, _)| AccountSummary {
            id: account.id.to_string(),
            name: account.name.to_string(),
            kind: account.kind.word(),
            banned: account.banned,
            rating: (account.rating.games > 0).then(|| account.rating.points()),
            results,
            created_at: millis(created_at),
        };
        Ok(self.read(|db| results::all_accounts(db, &self.health))?.into_iter().map(summary).collect())
    }

    pub fn rename(&self, name: &str, new: &Name) -> Result<(), AdminError> {
        let account = self.find(name)?;
        if account.kind == AccountKind::Guest {
            return Err(AdminError::Unfit(
                name.to_owned(),
                "is a guest, who has to choose a name for themselves",
            ));
        }
        let renamed =
            !new.is_the_bots() && self.alter(&account, |db| accounts::rename(db, account.id, new))?;
        renamed.then_some(()).ok_or_else(|| AdminError::Taken(new.as_str().to_owned()))
    }

    /// Returns a one-time ticket with which the account's owner sets a new password. The old password and the
    /// account's sessions stop working at once, since somebody else may have them.
    pub fn reset(&self, name: &str) -> Result<SecretString, AdminError> {
        match self.find(name)? {
            Account { banned: true, .. } => Err(AdminError::Banned(name.to_owned())),
            account @ Account { kind: AccountKind::Member | AccountKind::Person, id, .. } => {
                let (secret, hash) = new_token().map_err(AdminError::Random)?;
                self.alter(&account, |db| {
                    accounts::clear_password(db, id)?;
                    tokens::revoke_all(db, id, TokenKind::Browser)?;
                    tokens::add_ticket(db, hash, TicketPurpose::Reset(id), wall_time() + TICKET_TTL)
                })?;
                Ok(secret)
            }
            _ => Err(AdminError::Unfit(name.to_owned(), "is a guest or a bot, and has no password")),
        }
    }

    /// Returns a one-time ticket with which one person can register.
    pub fn invite(&self) -> Result<SecretString, AdminError> {
        let (secret, hash) = new_token().map_err(AdminError::Random)?;
        self.change(|db| {
            tokens::add_ticket(db, hash, TicketPurpose::Registration, wall_time() + TICKET_TTL)
        })?;
        Ok(secret)
    }

    /// A ban ends the account's games, challenges and streams, and refuses its tokens and its password.
    pub fn set_banned(&self, name: &str, banned: bool) -> Result<(), AdminError> {
        let account = self.find(name)?;
        let done = self.alter(&account, |db| accounts::set_banned(db, account.id, banned))?;
        done.then_some(()).ok_or_else(|| AdminError::Unfit(name.to_owned(), "is being deleted"))
    }

    /// Deletes an account. It first forfeits its running games, and those results are rated as usual. If this
    /// command is interrupted, the server finishes the deletion.
    pub fn remove(&self, name: &str) -> Result<(), AdminError> {
        let (account, began) = (self.find(name)?, Instant::now());
        self.alter(&account, |db| accounts::begin_removal(db, account.id))?;
        while self.read(|db| games::is_playing(db, account.id))? && !self.end_games_of(account.id)? {
            if began.elapsed() > SERVER_TIMEOUT {
                return Err(AdminError::StillPlaying(name.to_owned()));
            }
            thread::sleep(PAUSE);
        }
        // Do not use `alter` here: its row in `changes` could store the account's id again after the server
        // has purged the id.
        while !self.change(|db| accounts::erase_step(db, account.id))? {
            thread::sleep(PAUSE);
        }
        Ok(())
    }

    /// Erases the remains of deleted accounts from the database files, or waits for a running server to do
    /// so.
    pub fn erase_traces(&self, erase_bot_games: EraseBotGames) -> Result<(), AdminError> {
        let eraser = Eraser { folder: self.folder().to_owned(), erase_bot_games };
        let deleted = self.read(erasure::progress)?.deleted;
        let began = Instant::now();
        while self.read(erasure::progress)?.purged < deleted {
            if let Ok(_lock) = FolderLock::take(self.folder()) {
                self.change(site::forget_all_changes)?;
                let backlog = self.read(|db| erasure::backlog(db, deleted))?;
                return Ok(eraser.erase(&backlog, Rebuild::Always)?);
            }
            if began.elapsed() > SERVER_TIMEOUT {
                return Err(AdminError::NotPurged);
            }
            thread::sleep(PAUSE);
        }
        Ok(())
    }

    /// Writes every game, oldest first, as PGN or as lines of JSON.
    pub fn export(&self, site: &str, json: bool, out: &mut impl Write) -> Result<(), AdminError> {
        let written = self.read(|db| {
            lists::each(db, &self.health, |game| match json {
                true => writeln!(out, "{}", export::json(game, site, ExportOptions::FULL)),
                false => writeln!(out, "{}", export::pgn(game, site, ExportOptions::FULL)),
            })
        });
        written?.and_then(|()| out.flush()).map_err(AdminError::Output)
    }

    /// How many corrupt rows have been skipped so far. Each is named in the log.
    pub fn skipped(&self) -> u64 {
        self.health.incidents()
    }

    /// Forfeits the account's running games. If a server is running, the games are left to it and this
    /// returns false.
    fn end_games_of(&self, user: UserId) -> Result<bool, store::Error> {
        let Ok(_lock) = FolderLock::take(self.folder()) else { return Ok(false) };
        self.read(|db| {
            for mut game in games::running(db, &self.health)? {
                let Some(side) = game.side_of(user) else { continue };
                // The clocks have been paused since the server stopped, so no time is charged.
                game.forfeit_removed_player(side, game.clocks.turn_began);
                games::update(db, &game, wall_time())?;
            }
            Ok(true)
        })
    }

    fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(Path::new("."))
    }

    fn find(&self, name: &str) -> Result<Account, AdminError> {
        match self.read(|db| accounts::find(db, name))? {
            Some(account) if account.is_builtin_bot() => {
                Err(AdminError::Unfit(name.to_owned(), "is the site's own bot"))
            }
            found => found.ok_or_else(|| AdminError::NoSuchAccount(name.to_owned())),
        }
    }

    fn alter<T>(
        &self,
        account: &Account,
        work: impl FnOnce(&Connection) -> rusqlite::Result<T>,
    ) -> Result<T, AdminError> {
        Ok(self.change(|db| site::note_change(db, account.id).and_then(|()| work(db)))?)
    }

    fn change<T>(&self, work: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Result<T, store::Error> {
        let outcome = self.read(|db| in_transaction(db, work))?;
        store::sync_now(&self.path).map_err(|cause| store::Error::new(&self.path, cause))?;
        Ok(outcome)
    }

    fn read<T>(&self, work: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Result<T, store::Error> {
        work(&self.db).map_err(|cause| store::Error { path: self.path.clone(), cause: cause.into() })
    }
}
