//! The games played and what is remembered of opponents, in `bot.db`.
//!
//! The event loop only ever puts a job on a queue; the [writer] thread does the rest. So a disk that
//! is slow, full or broken costs records and never a move.

mod archive;
mod erasure;
mod keeper;
mod stats;
mod stored_game;
mod tables;
mod writer;

#[cfg(test)]
mod tests;

use std::path::Path;
use std::sync::mpsc::{self as blocking, SyncSender};
use std::time::Duration;
use std::{io, thread};

use tokio::sync::{mpsc, oneshot};
use tokio::time::timeout;
use tracing::warn;

pub use self::archive::{Archive, Selection};
pub use self::erasure::erase_games;
pub use self::stats::{Results, Stats};
pub use self::stored_game::StoredGame;
pub use self::writer::Recollection;
use self::writer::{Job, Writer};
use super::Home;
use crate::bot::{Event, LobbyState, OpponentProfile, Record, RequestId};
use crate::lichess::Address;
use crate::store::Health;
use crate::wire::{Account, UserId};

pub const FILE_NAME: &str = "bot.db";

/// Stands for the built-in server's address, which may change.
const BUILT_IN: &str = "built-in";

/// The most jobs that wait for the writer, and the most records that it holds for a failing disk.
const BACKLOG: usize = 1024;

/// How long stopping waits for the disk, and starting waits without a word.
const PATIENCE: Duration = Duration::from_secs(5);

const NOT_KEEPING_UP: &str = "the disk is not keeping up, so records are being lost; games go on";

pub struct Records {
    recorder: Recorder,
    recalled: mpsc::Receiver<Event>,
    /// Closes when the writer has ended.
    ended: oneshot::Receiver<()>,
    overflowing: bool,
}

/// The way to the writer, for the task that logs in.
#[derive(Clone)]
pub struct Recorder {
    jobs: SyncSender<Job>,
    condition: Health,
}

impl Recorder {
    /// Says whose records follow, and gives what that account left off with. A slow disk is waited for,
    /// since a game that resumes without its record changes its level.
    pub async fn log_in(&self, account: &Account) -> Recollection {
        let (reply, mut recollection) = oneshot::channel();
        let _ = self.jobs.try_send(Job::LogIn { id: account.id, name: account.username.clone(), reply });
        if let Ok(recollection) = timeout(PATIENCE, &mut recollection).await {
            return recollection.unwrap_or_default();
        }
        if self.condition.problem().is_none() {
            self.condition
                .fail("bot.db is slow or locked, and the bot waits for its records before it plays");
        }
        recollection.await.unwrap_or_default()
    }
}

impl Records {
    pub fn start(state_dir: &Path, server: &Address, home: Home) -> io::Result<Self> {
        let server = if home == Home::BuiltIn { BUILT_IN.to_owned() } else { server.to_string() };
        let (jobs, queue) = blocking::sync_channel(BACKLOG);
        let (answers, recalled) = mpsc::channel(BACKLOG);
        let (condition, (end, ended)) = (Health::default(), oneshot::channel());
        let writer = Writer::new(state_dir.join(FILE_NAME), server, answers, condition.clone());
        thread::Builder::new().name("records".to_owned()).spawn(move || {
            writer.run(&queue);
            let _ = end.send(());
        })?;
        Ok(Self { recorder: Recorder { jobs, condition }, recalled, ended, overflowing: false })
    }

    pub fn recorder(&self) -> Recorder {
        self.recorder.clone()
    }

    pub fn save(&mut self, record: Box<Record>) {
        self.submit(Job::Save(record));
    }

    pub fn remember(&mut self, opponent: UserId, memory: OpponentProfile) {
        self.submit(Job::SaveOpponent(opponent, memory));
    }

    pub fn keep(&mut self, lobby: Box<LobbyState>) {
        self.submit(Job::Keep(lobby));
    }

    /// Calls `waiter`, on another thread, with whether all that came before is stored.
    pub fn then(&mut self, waiter: impl FnOnce(bool) + Send + 'static) {
        self.submit(Job::Then(Box::new(waiter)));
    }

    /// Answered through [`Records::next_recalled`], unless the database cannot be read.
    pub fn recall(&mut self, request_id: RequestId, opponent: UserId) {
        self.submit(Job::LoadOpponent(request_id, opponent));
    }

    /// Waits for what the writer has to tell the bot: a memory, or a lobby that the start could not read.
    pub async fn next_recalled(&mut self) -> Event {
        match self.recalled.recv().await {
            Some(event) => event,
            None => std::future::pending().await,
        }
    }

    /// Why games are not being recorded, if they are not.
    pub fn problem(&self) -> Option<String> {
        self.condition().problem().or_else(|| self.overflowing.then(|| NOT_KEEPING_UP.to_owned()))
    }

    pub fn condition(&self) -> &Health {
        &self.recorder.condition
    }

    /// Waits for what is queued to be written. Every other [`Recorder`] must be gone.
    pub async fn close(self) {
        drop(self.recorder);
        if timeout(PATIENCE, self.ended).await.is_err() {
            warn!("the database does not answer, so the last records may be lost");
        }
    }

    fn submit(&mut self, job: Job) {
        let lost = self.recorder.jobs.try_send(job).is_err();
        if lost && !self.overflowing {
            warn!("{NOT_KEEPING_UP}");
        }
        self.overflowing = lost;
    }
}
