//! Stores the bot's games, its opponents' profiles, its lobby state and counts of declined challenges in
//! `bot.db`.
//!
//! The event loop only queues jobs, and the [writer] thread runs them. So a slow, full or broken disk can
//! lose records, but never delays a move.

mod archive;
mod db_handle;
mod erasure;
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

pub use self::archive::{Archive, GameFilter};
pub use self::erasure::erase_games;
pub use self::stats::{ResultCounts, Stats};
pub use self::stored_game::StoredGame;
use self::tables::Decline;
pub use self::writer::RestoredState;
use self::writer::{Writer, WriterJob};
use super::ServerKind;
use crate::bot::{Event, LobbyState, OpponentProfile, Record, RequestId};
use crate::lichess::Address;
use crate::store::Health;
use crate::wire::{Account, DeclineReason, UserId};

pub const FILE_NAME: &str = "bot.db";

/// Stored in place of the built-in server's address, which may change between starts.
const BUILT_IN: &str = "built-in";

/// The capacity of the writer's queue, and the most unsaved games or profiles that the writer keeps while the
/// disk fails.
const QUEUE_CAPACITY: usize = 1024;

/// How long shutdown waits for the disk, and how long startup waits before it reports a slow disk.
const DISK_TIMEOUT: Duration = Duration::from_secs(5);

const NOT_KEEPING_UP: &str = "the disk is not keeping up, so records are being lost; games go on";

/// The event loop's handle to the writer thread.
pub struct Records {
    writer_handle: WriterHandle,
    loaded: mpsc::Receiver<Event>,
    /// Closes when the writer has ended.
    ended: oneshot::Receiver<()>,
    overflowing: bool,
}

/// A handle to the writer thread for the task that logs in.
#[derive(Clone)]
pub struct WriterHandle {
    jobs: SyncSender<WriterJob>,
    health: Health,
}

impl WriterHandle {
    /// Tells the writer which account is playing, and loads that account's unfinished games and lobby state.
    /// Waits for a slow disk, because a game that resumes without its record may change its level.
    pub async fn log_in(&self, account: &Account) -> RestoredState {
        let (reply, mut restored) = oneshot::channel();
        let _ =
            self.jobs.try_send(WriterJob::LogIn { id: account.id, name: account.username.clone(), reply });
        if let Ok(restored) = timeout(DISK_TIMEOUT, &mut restored).await {
            return restored.unwrap_or_default();
        }
        if self.health.problem().is_none() {
            self.health
                .fail("bot.db is slow or locked, and the bot is waiting to read it before it starts playing");
        }
        restored.await.unwrap_or_default()
    }
}

impl Records {
    pub fn start(state_dir: &Path, server: &Address, home: ServerKind) -> io::Result<Self> {
        let server = if home == ServerKind::BuiltIn { BUILT_IN.to_owned() } else { server.to_string() };
        let (jobs, queue) = blocking::sync_channel(QUEUE_CAPACITY);
        let (events, loaded) = mpsc::channel(QUEUE_CAPACITY);
        let (health, (end, ended)) = (Health::default(), oneshot::channel());
        let writer = Writer::new(state_dir.join(FILE_NAME), server, events, health.clone());
        thread::Builder::new().name("records".to_owned()).spawn(move || {
            writer.run(&queue);
            let _ = end.send(());
        })?;
        Ok(Self { writer_handle: WriterHandle { jobs, health }, loaded, ended, overflowing: false })
    }

    pub fn writer_handle(&self) -> WriterHandle {
        self.writer_handle.clone()
    }

    pub fn save(&mut self, record: Box<Record>) {
        self.submit(WriterJob::Save(record));
    }

    pub fn save_opponent(&mut self, opponent: UserId, profile: OpponentProfile) {
        self.submit(WriterJob::SaveOpponent(opponent, profile));
    }

    pub fn save_lobby(&mut self, lobby: Box<LobbyState>) {
        self.submit(WriterJob::SaveLobby(lobby));
    }

    pub fn count_decline(&mut self, reason: DeclineReason, cause: String, unix_time: Duration) {
        let minute = unix_time.as_secs() / 60;
        self.submit(WriterJob::CountDecline(Decline { minute, reason: reason.key(), cause }));
    }

    /// Calls `callback` on the writer thread, with whether everything queued so far has been stored.
    pub fn after_flush(&mut self, callback: impl FnOnce(bool) + Send + 'static) {
        self.submit(WriterJob::AfterFlush(Box::new(callback)));
    }

    /// Loads an opponent's profile, which [`Records::next_loaded`] then returns. Nothing is returned if the
    /// database cannot be read.
    pub fn load_opponent(&mut self, request_id: RequestId, opponent: UserId, with_history: bool) {
        self.submit(WriterJob::LoadOpponent { request_id, opponent, with_history });
    }

    /// Waits for data that the writer has loaded for the bot: an opponent's profile, or a lobby state that
    /// could not be read at startup.
    pub async fn next_loaded(&mut self) -> Event {
        match self.loaded.recv().await {
            Some(event) => event,
            None => std::future::pending().await,
        }
    }

    /// Why games are not being recorded, if they are not.
    pub fn problem(&self) -> Option<String> {
        self.health().problem().or_else(|| self.overflowing.then(|| NOT_KEEPING_UP.to_owned()))
    }

    pub fn health(&self) -> &Health {
        &self.writer_handle.health
    }

    /// Waits for the queued jobs to be written. Drop every [`WriterHandle`] first.
    pub async fn close(self) {
        drop(self.writer_handle);
        if timeout(DISK_TIMEOUT, self.ended).await.is_err() {
            warn!("the database does not answer, so the last records may be lost");
        }
    }

    fn submit(&mut self, job: WriterJob) {
        let lost = self.writer_handle.jobs.try_send(job).is_err();
        if lost && !self.overflowing {
            warn!("{NOT_KEEPING_UP}");
        }
        self.overflowing = lost;
    }
}
