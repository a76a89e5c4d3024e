//! The thread that owns `bot.db`. Data that cannot be written stays in memory, up to a limit, and is retried.
//! So a short disk failure loses nothing.

use std::collections::HashMap;
use std::hash::Hash;
use std::path::PathBuf;
use std::sync::mpsc::{Receiver, RecvTimeoutError};

use rusqlite::TransactionBehavior;
use tokio::sync::{mpsc, oneshot};

use super::db_handle::{DbHandle, RETRY_INTERVAL};
use super::tables::{self, BotAccount, Decline};
use super::{QUEUE_CAPACITY, erasure};
use crate::bot::{Event, History, LobbyState, OpponentProfile, Record, RequestId};
use crate::store::{Cause, Health};
use crate::wire::{GameId, UserId};

/// An item in the writer thread's queue.
pub enum WriterJob {
    LogIn {
        id: UserId,
        name: String,
        reply: oneshot::Sender<RestoredState>,
    },
    Save(Box<Record>),
    SaveOpponent(UserId, OpponentProfile),
    SaveLobby(Box<LobbyState>),
    CountDecline(Decline),
    LoadOpponent {
        request_id: RequestId,
        opponent: UserId,
        with_history: bool,
    },
    /// Called after the earlier jobs have been attempted, with whether they were all stored.
    AfterFlush(Box<dyn FnOnce(bool) + Send>),
}

/// The stored state that the bot resumes from at startup.
#[derive(Debug, Default)]
pub struct RestoredState {
    pub unfinished: Vec<Record>,
    pub lobby: LobbyState,
}

/// Changes that have not been written to the database yet.
#[derive(Default)]
struct PendingWrites {
    games: HashMap<GameId, Box<Record>>,
    profiles: HashMap<UserId, OpponentProfile>,
    lobby: Option<Box<LobbyState>>,
    declines: HashMap<Decline, u32>,
}

/// Whether the database holds a lobby state that the bot did not get at startup.
enum UnreadLobby {
    Nothing,
    /// The row could not be read at startup, and must be read before it is overwritten.
    Unknown,
    /// The row has now been read and sent to the bot. Saves that the bot queued earlier lack this state, so
    /// it is merged into them.
    Found(Box<LobbyState>),
}

pub struct Writer {
    db: DbHandle,
    health: Health,
    server: String,
    /// `None` until logged in.
    owner: Option<BotAccount>,
    /// `Some` while a write is due. An empty write tests whether the database is writable.
    pending: Option<PendingWrites>,
    /// The current lobby state: blocked players and game counts. The bot seldom saves it, so the writer keeps
    /// this copy to put into a newly created file.
    lobby: Option<Box<LobbyState>>,
    unread_lobby: UnreadLobby,
    callbacks: Vec<Box<dyn FnOnce(bool) + Send>>,
    events: mpsc::Sender<Event>,
}

impl Writer {
    pub fn new(path: PathBuf, server: String, events: mpsc::Sender<Event>, health: Health) -> Self {
        let db = DbHandle::new(path, health.clone());
        Self {
            db,
            health,
            server,
            owner: None,
            pending: None,
            lobby: None,
            unread_lobby: UnreadLobby::Nothing,
            callbacks: Vec::new(),
            events,
        }
    }

    /// Runs until the queue is closed. Jobs that are queued together share one transaction.
    pub fn run(mut self, queue: &Receiver<WriterJob>) {
        loop {
            match queue.recv_timeout(RETRY_INTERVAL) {
                Ok(job) => [job]
                    .into_iter()
                    .chain(queue.try_iter().take(QUEUE_CAPACITY))
                    .for_each(|job| self.handle(job)),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => break,
            }
            self.db.check_file();
            self.flush();
            let is_stored = self.pending.is_none() && self.health.problem().is_none();
            self.callbacks.drain(..).for_each(|callback| callback(is_stored));
        }
        self.db.end_backoff();
        self.flush();
    }

    fn handle(&mut self, job: WriterJob) {
        match job {
            WriterJob::LogIn { id, name, reply } => {
                let owner = BotAccount { server: self.server.clone(), id, name };
                let found = self.load_state(&owner);
                self.lobby = (found.lobby != LobbyState::default()).then(|| Box::new(found.lobby.clone()));
                let _ = reply.send(found);
                self.owner = Some(owner);
                self.pending.get_or_insert_default();
            }
            WriterJob::Save(record) => {
                insert_bounded(&mut self.pending.get_or_insert_default().games, record.id, record)
            }
            WriterJob::SaveOpponent(opponent, profile) => {
                insert_bounded(&mut self.pending.get_or_insert_default().profiles, opponent, profile);
            }
            WriterJob::SaveLobby(lobby) => self.save_lobby(lobby),
            WriterJob::CountDecline(decline) => {
                let declines = &mut self.pending.get_or_insert_default().declines;
                let count = declines.get(&decline).map_or(1, |count| count.saturating_add(1));
                insert_bounded(declines, decline, count);
            }
            WriterJob::LoadOpponent { request_id, opponent, with_history } => {
                if let Some(mut profile) = self.load_opponent(opponent) {
                    if with_history {
                        let unknown = || History { is_unknown: true, ..History::default() };
                        profile.history = self.load_history(opponent).unwrap_or_else(unknown);
                    }
                    let _ = self.events.try_send(Event::OpponentLoaded(request_id, profile));
                }
            }
            WriterJob::AfterFlush(callback) => self.callbacks.push(callback),
        }
    }

    fn save_lobby(&mut self, mut lobby: Box<LobbyState>) {
        if let UnreadLobby::Found(unread_lobby) = &mut self.unread_lobby {
            lobby.merge(unread_lobby);
        }
        self.lobby = Some(lobby.clone());
        self.pending.get_or_insert_default().lobby = Some(lobby);
    }

    /// Reads the stored lobby state if that failed at startup. Returns whether the row may now be
    /// overwritten.
    fn read_unread_lobby(&mut self) -> bool {
        let (UnreadLobby::Unknown, Some(owner)) = (&self.unread_lobby, &self.owner) else { return true };
        if self.db.is_backing_off() {
            return false;
        }
        let on_corrupt = corruption_reporter("lobbies", &self.health);
        let Some(stored) = self.db.attempt(|connection| tables::load_lobby(connection, owner, on_corrupt))
        else {
            return false;
        };
        if stored != LobbyState::default() {
            let _ = self.events.try_send(Event::Recovered(Box::new(stored.clone())));
        }
        self.unread_lobby = UnreadLobby::Found(Box::new(stored));
        if let Some(lobby) = self.lobby.take() {
            self.save_lobby(lobby);
        }
        true
    }

    fn load_state(&mut self, owner: &BotAccount) -> RestoredState {
        let on_corrupt = |table| corruption_reporter(table, &self.health);
        let found = self.db.read(|connection| {
            let unfinished = tables::unfinished_games(connection, owner, on_corrupt("games"))?;
            Ok(RestoredState {
                unfinished,
                lobby: tables::load_lobby(connection, owner, on_corrupt("lobbies"))?,
            })
        });
        found.unwrap_or_else(|error| {
            // The first write will report what is wrong with the file, or create a new one.
            if !matches!(error.cause, Cause::Missing) {
                tracing::warn!(
                    "cannot read bot.db, so any unfinished games resume without their saved state"
                );
                self.unread_lobby = UnreadLobby::Unknown;
            }
            RestoredState::default()
        })
    }

    fn load_opponent(&mut self, opponent: UserId) -> Option<OpponentProfile> {
        let owner = self.owner.as_ref()?;
        if let Some(profile) = self.pending.as_ref().and_then(|pending| pending.profiles.get(&opponent)) {
            return Some(profile.clone());
        }
        let on_corrupt = |table| corruption_reporter(table, &self.health);
        self.db.attempt(|connection| {
            let mut profile = tables::load_profile(connection, owner, opponent, on_corrupt("opponents"))?;
            if profile.needs_mending() {
                profile.mend(&tables::latest_games(connection, owner, opponent, on_corrupt("games"))?);
            }
            Ok(profile)
        })
    }

    fn load_history(&mut self, opponent: UserId) -> Option<History> {
        // The game before a rematch may not have been written yet.
        let is_theirs = |record: &Record| record.opponent.id == Some(opponent) && record.status.is_over();
        let is_behind =
            |writer: &Self| writer.pending.iter().flat_map(|it| it.games.values()).any(|it| is_theirs(it));
        if is_behind(self) {
            self.flush();
        }
        if is_behind(self) {
            return None;
        }
        let (owner, on_corrupt) = (self.owner.as_ref()?, corruption_reporter("games", &self.health));
        self.db.attempt(|connection| tables::load_history(connection, owner, opponent, on_corrupt))
    }

    fn flush(&mut self) {
        self.write();
        if self.db.take_opened() && self.lobby.is_some() {
            self.pending.get_or_insert_default().lobby.clone_from(&self.lobby);
            self.write();
        }
    }

    fn write(&mut self) {
        if self.health.problem().is_some() {
            self.pending.get_or_insert_default();
        }
        if !self.read_unread_lobby() {
            return;
        }
        let (Some(owner), Some(pending), false) = (&self.owner, &self.pending, self.db.is_backing_off())
        else {
            return;
        };
        let written = self.db.attempt(|connection| {
            let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
            pending.games.values().try_for_each(|record| erasure::save_game(&transaction, owner, record))?;
            for (&opponent, profile) in &pending.profiles {
                erasure::save_profile(&transaction, owner, opponent, profile)?;
            }
            pending.lobby.iter().try_for_each(|lobby| tables::save_lobby(&transaction, owner, lobby))?;
            for (decline, &count) in &pending.declines {
                tables::add_declines(&transaction, owner, decline, count)?;
            }
            transaction.commit()
        });
        if written.is_some() {
            self.pending = None;
            self.db.recover();
        }
    }
}

/// Returns a callback that reports a corrupt row of `table` to `health`.
fn corruption_reporter<'a>(table: &'static str, health: &'a Health) -> impl Fn(String) + Copy + 'a {
    move |message| health.notice(format!("bot.db, {table}: {message}"))
}

fn insert_bounded<K: Eq + Hash, V>(held: &mut HashMap<K, V>, key: K, value: V) {
    if held.len() < QUEUE_CAPACITY || held.contains_key(&key) {
        held.insert(key, value);
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::store;

    #[test]
    fn a_lobby_that_the_start_could_not_read_is_given_to_the_bot_and_merged_into_every_save() {
        let folder = tempfile::TempDir::new().unwrap();
        let (path, id) = (folder.path().join("bot.db"), "trapbot".parse().unwrap());
        let owner = BotAccount { server: "here".into(), id, name: "TrapBot".into() };
        let lobby = |fields: Value| serde_json::from_value::<LobbyState>(fields).unwrap();
        let connection = store::open(&path, &tables::SCHEMA).unwrap();
        let stored = lobby(json!({"blocked": ["pest", "wren"], "bot_games": [1], "capped_until": 9}));
        tables::save_lobby(&connection, &owner, &stored).unwrap();

        connection.pragma_update(None, "user_version", 99).unwrap();
        let (sender, mut events) = mpsc::channel(2);
        let mut writer = Writer::new(path, owner.server.clone(), sender, Health::default());
        let (reply, mut found) = oneshot::channel();
        writer.handle(WriterJob::LogIn { id, name: owner.name.clone(), reply });
        assert_eq!(found.try_recv().unwrap().lobby, LobbyState::default());
        connection.pragma_update(None, "user_version", tables::SCHEMA.migrations.len() as u32).unwrap();

        writer.flush();
        assert!(matches!(events.try_recv(), Ok(Event::Recovered(found)) if *found == stored));

        // The first two saves were queued before the bot received the stored lobby state.
        for (own, games, all) in [
            (vec!["lark", "wren"], vec![2], vec!["lark", "pest", "wren"]),
            (vec![], vec![2], vec!["pest"]),
            (vec!["pest"], vec![1, 2], vec!["pest"]),
            (vec![], vec![1, 2], vec![]),
        ] {
            writer.handle(WriterJob::SaveLobby(Box::new(lobby(json!({"blocked": own, "bot_games": games})))));
            writer.flush();
            let saved = tables::load_lobby(&connection, &owner, |message| panic!("{message}")).unwrap();
            assert_eq!(saved, lobby(json!({"blocked": all, "bot_games": [1, 2], "capped_until": 9})));
        }
    }
}
