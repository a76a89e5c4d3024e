//! The thread that owns the database. What cannot be written is kept, within a limit, and tried again, so
//! a short outage loses nothing.

use std::collections::HashMap;
use std::hash::Hash;
use std::path::PathBuf;
use std::sync::mpsc::{Receiver, RecvTimeoutError};

use rusqlite::TransactionBehavior;
use tokio::sync::{mpsc, oneshot};

use super::keeper::{Keeper, RETRY_INTERVAL};
use super::tables::{self, Owner};
use super::{BACKLOG, erasure};
use crate::bot::{Event, LobbyState, OpponentProfile, Record, RequestId};
use crate::store::{Cause, Health};
use crate::wire::{GameId, UserId};

pub enum Job {
    LogIn {
        id: UserId,
        name: String,
        reply: oneshot::Sender<Recollection>,
    },
    Save(Box<Record>),
    SaveOpponent(UserId, OpponentProfile),
    Keep(Box<LobbyState>),
    LoadOpponent(RequestId, UserId),
    /// Called once the jobs before it have been tried, with whether they are stored.
    Then(Box<dyn FnOnce(bool) + Send>),
}

/// What an account takes up again at a start.
#[derive(Debug, Default)]
pub struct Recollection {
    pub unfinished: Vec<Record>,
    pub lobby: LobbyState,
}

#[derive(Default)]
struct Unwritten {
    games: HashMap<GameId, Box<Record>>,
    memories: HashMap<UserId, OpponentProfile>,
    lobby: Option<Box<LobbyState>>,
}

/// What the stored lobby has that the bot was not given at the start.
enum Missed {
    Nothing,
    /// The row could not be read, and must be before it is replaced.
    Unknown,
    /// The bot has been told, but a save that it had queued already would lack it.
    Found(Box<LobbyState>),
}

pub struct Writer {
    keeper: Keeper,
    condition: Health,
    server: String,
    /// `None` until logged in.
    owner: Option<Owner>,
    /// `Some` whenever the database is to be written to, if only to learn whether it can be.
    unwritten: Option<Unwritten>,
    /// The blocks and counts in force. They seldom change, so a new file would be long without them.
    lobby: Option<Box<LobbyState>>,
    missed: Missed,
    waiting: Vec<Box<dyn FnOnce(bool) + Send>>,
    answers: mpsc::Sender<Event>,
}

impl Writer {
    pub fn new(path: PathBuf, server: String, answers: mpsc::Sender<Event>, condition: Health) -> Self {
        let keeper = Keeper::new(path, condition.clone());
        Self {
            keeper,
            condition,
            server,
            owner: None,
            unwritten: None,
            lobby: None,
            missed: Missed::Nothing,
            waiting: Vec::new(),
            answers,
        }
    }

    /// Works until the queue is closed. Jobs that have piled up share one transaction.
    pub fn run(mut self, queue: &Receiver<Job>) {
        loop {
            match queue.recv_timeout(RETRY_INTERVAL) {
                Ok(job) => {
                    [job].into_iter().chain(queue.try_iter().take(BACKLOG)).for_each(|job| self.take(job))
                }
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => break,
            }
            self.keeper.watch();
            self.flush();
            let is_stored = self.unwritten.is_none() && self.condition.problem().is_none();
            self.waiting.drain(..).for_each(|waiter| waiter(is_stored));
        }
        self.keeper.wake();
        self.flush();
    }

    fn take(&mut self, job: Job) {
        match job {
            Job::LogIn { id, name, reply } => {
                let owner = Owner { server: self.server.clone(), id, name };
                let found = self.recollect(&owner);
                self.lobby = (found.lobby != LobbyState::default()).then(|| Box::new(found.lobby.clone()));
                let _ = reply.send(found);
                self.owner = Some(owner);
                self.unwritten.get_or_insert_default();
            }
            Job::Save(record) => hold(&mut self.unwritten.get_or_insert_default().games, record.id, record),
            Job::SaveOpponent(opponent, memory) => {
                hold(&mut self.unwritten.get_or_insert_default().memories, opponent, memory);
            }
            Job::Keep(lobby) => self.keep(lobby),
            Job::LoadOpponent(request_id, opponent) => {
                if let Some(memory) = self.recall(opponent) {
                    let _ = self.answers.try_send(Event::OpponentLoaded(request_id, memory));
                }
            }
            Job::Then(waiter) => self.waiting.push(waiter),
        }
    }

    fn keep(&mut self, mut lobby: Box<LobbyState>) {
        if let Missed::Found(missed) = &mut self.missed {
            lobby.merge(missed);
        }
        self.lobby = Some(lobby.clone());
        self.unwritten.get_or_insert_default().lobby = Some(lobby);
    }

    /// Says whether the stored lobby may be replaced, after reading it if the start could not.
    fn catch_up(&mut self) -> bool {
        let (Missed::Unknown, Some(owner)) = (&self.missed, &self.owner) else { return true };
        if self.keeper.is_resting() {
            return false;
        }
        let complain = complaints("lobbies", &self.condition);
        let Some(stored) = self.keeper.attempt(|connection| tables::lobby(connection, owner, complain))
        else {
            return false;
        };
        if stored != LobbyState::default() {
            let _ = self.answers.try_send(Event::Recovered(Box::new(stored.clone())));
        }
        self.missed = Missed::Found(Box::new(stored));
        if let Some(lobby) = self.lobby.take() {
            self.keep(lobby);
        }
        true
    }

    fn recollect(&mut self, owner: &Owner) -> Recollection {
        let complain = |table| complaints(table, &self.condition);
        let found = self.keeper.read(|connection| {
            let unfinished = tables::unfinished_games(connection, owner, complain("games"))?;
            Ok(Recollection { unfinished, lobby: tables::lobby(connection, owner, complain("lobbies"))? })
        });
        found.unwrap_or_else(|error| {
            // Opening it as its owner says what is wrong with it, or begins a new one.
            if !matches!(error.cause, Cause::Missing) {
                tracing::warn!("no record can be read, so any unfinished games resume without theirs");
                self.missed = Missed::Unknown;
            }
            Recollection::default()
        })
    }

    fn recall(&mut self, opponent: UserId) -> Option<OpponentProfile> {
        let owner = self.owner.as_ref()?;
        if let Some(memory) = self.unwritten.as_ref().and_then(|unwritten| unwritten.memories.get(&opponent))
        {
            return Some(memory.clone());
        }
        let complain = |table| complaints(table, &self.condition);
        self.keeper.attempt(|connection| {
            let mut memory = tables::memory(connection, owner, opponent, complain("opponents"))?;
            if memory.needs_mending() {
                memory.mend(&tables::latest_games(connection, owner, opponent, complain("games"))?);
            }
            Ok(memory)
        })
    }

    fn flush(&mut self) {
        self.write();
        if self.keeper.take_opened() && self.lobby.is_some() {
            self.unwritten.get_or_insert_default().lobby.clone_from(&self.lobby);
            self.write();
        }
    }

    fn write(&mut self) {
        if self.condition.problem().is_some() {
            self.unwritten.get_or_insert_default();
        }
        if !self.catch_up() {
            return;
        }
        let (Some(owner), Some(unwritten), false) = (&self.owner, &self.unwritten, self.keeper.is_resting())
        else {
            return;
        };
        let written = self.keeper.attempt(|connection| {
            let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
            unwritten
                .games
                .values()
                .try_for_each(|record| erasure::save_game(&transaction, owner, record))?;
            for (&opponent, memory) in &unwritten.memories {
                erasure::save_memory(&transaction, owner, opponent, memory)?;
            }
            unwritten.lobby.iter().try_for_each(|lobby| tables::save_lobby(&transaction, owner, lobby))?;
            transaction.commit()
        });
        if written.is_some() {
            self.unwritten = None;
            self.keeper.recover();
        }
    }
}

/// Where the spoilt rows of a table are reported.
fn complaints<'a>(table: &'static str, condition: &'a Health) -> impl Fn(String) + Copy + 'a {
    move |complaint| condition.notice(format!("bot.db, {table}: {complaint}"))
}

fn hold<K: Eq + Hash, V>(held: &mut HashMap<K, V>, key: K, value: V) {
    if held.len() < BACKLOG || held.contains_key(&key) {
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
        let owner = Owner { server: "here".into(), id, name: "TrapBot".into() };
        let lobby = |fields: Value| serde_json::from_value::<LobbyState>(fields).unwrap();
        let connection = store::open(&path, &tables::SCHEMA).unwrap();
        let stored = lobby(json!({"blocked": ["pest", "wren"], "bot_games": [1], "capped_until": 9}));
        tables::save_lobby(&connection, &owner, &stored).unwrap();

        connection.pragma_update(None, "user_version", 99).unwrap();
        let (answers, mut events) = mpsc::channel(2);
        let mut writer = Writer::new(path, owner.server.clone(), answers, Health::default());
        let (reply, mut found) = oneshot::channel();
        writer.take(Job::LogIn { id, name: owner.name.clone(), reply });
        assert_eq!(found.try_recv().unwrap().lobby, LobbyState::default());
        connection.pragma_update(None, "user_version", tables::SCHEMA.migrations.len() as u32).unwrap();

        writer.flush();
        assert!(matches!(events.try_recv(), Ok(Event::Recovered(found)) if *found == stored));

        // The first two saves were queued before the bot had heard.
        for (own, games, all) in [
            (vec!["lark", "wren"], vec![2], vec!["lark", "pest", "wren"]),
            (vec![], vec![2], vec!["pest"]),
            (vec!["pest"], vec![1, 2], vec!["pest"]),
            (vec![], vec![1, 2], vec![]),
        ] {
            writer.take(Job::Keep(Box::new(lobby(json!({"blocked": own, "bot_games": games})))));
            writer.flush();
            let saved = tables::lobby(&connection, &owner, |complaint| panic!("{complaint}")).unwrap();
            assert_eq!(saved, lobby(json!({"blocked": all, "bot_games": [1, 2], "capped_until": 9})));
        }
    }
}
