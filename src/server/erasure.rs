//! Finishes the deletion of accounts: erases the bot's records of their games, and purges the files.
//!
//! A running server does this on a blocking thread with its own connection. If no server is running,
//! `accounts remove` does it.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use super::http::App;
use super::hub::TvChannel;
use super::storage::erasure::{self, ErasureBacklog, ErasureProgress};
use super::storage::{FILE, SCHEMA, Writer, in_transaction};
use crate::store::{self, Cause, Rebuild};
use crate::wire::GameId;

/// How often the server checks for deleted accounts. It purges at most this often, however many accounts are
/// deleted.
const INTERVAL: Duration = Duration::from_secs(1);

/// The wait after a failed purge. It does not apply if the database was only locked by a long read, such as a
/// backup.
const RETRY_INTERVAL: Duration = Duration::from_secs(60);

/// The minimum time between two rebuilds of large database files. Any visitor can cause a rebuild by deleting
/// an account.
const REBUILD_INTERVAL: Duration = Duration::from_secs(600);

/// How many games are removed from the backlog in one transaction. The `PAUSE` between batches lets the hub
/// store moves.
const BATCH: usize = 500;
const PAUSE: Duration = Duration::from_millis(10);

/// A function that erases the opponent and the chat from these games in the state directory's `bot.db`, and
/// then runs [`store::purge`] on that file. The server must not depend on the bot's code, so the caller
/// supplies it.
pub type EraseBotGames = fn(&Path, &[GameId], Rebuild) -> Result<bool, store::Error>;

/// Erases the remains of deleted accounts from both databases in a state directory.
#[derive(Clone)]
pub(super) struct Eraser {
    pub folder: PathBuf,
    pub erase_bot_games: EraseBotGames,
}

impl Eraser {
    /// Purges both databases, and then marks `backlog` as done. It is safe to call again after a failure.
    pub fn erase(&self, backlog: &ErasureBacklog, rebuild: Rebuild) -> Result<(), store::Error> {
        let path = self.folder.join(FILE);
        let db = store::open_existing(&path, &SCHEMA)?;
        // Try both purges before returning an error, so that one database is purged even if the other cannot
        // be.
        let of_server = store::purge(&db, rebuild).map_err(|cause| store::Error::new(&path, cause));
        let of_bot = (self.erase_bot_games)(&self.folder, &backlog.bot_games, rebuild);
        let rebuilt = of_server? & of_bot?;

        let note = || -> Result<(), Cause> {
            for games in backlog.games.chunks(BATCH) {
                in_transaction(&db, |db| erasure::remove_from_backlog(db, games))?;
                thread::sleep(PAUSE);
            }
            erasure::note_purge(&db, backlog.deleted, rebuilt)?;
            Ok(store::sync_now(&path)?)
        };
        note().map_err(|cause| store::Error::new(&path, cause))
    }

    /// Does a rebuild that was still waiting for a quiet moment when the server stopped. Call this before any
    /// clock runs. Errors are left to [`Self::run`], which tries again.
    pub fn catch_up(&self, writer: &Writer) {
        let progress =
            writer.read(erasure::progress).ok().filter(|it| it.rebuilt < it.deleted && !it.awaits_hub);
        if let Some(backlog) = progress.and_then(|it| writer.read(|db| erasure::backlog(db, it.deleted)).ok())
        {
            let _ = self.erase(&backlog, Rebuild::Always);
        }
    }

    /// Polls a running server's database for deleted accounts and erases their remains. Never returns.
    pub async fn run(self, app: Arc<App>) {
        let mut last_rebuild: Option<Instant> = None;
        loop {
            tokio::time::sleep(INTERVAL).await;
            let may_rebuild = last_rebuild.is_none_or(|then| then.elapsed() >= REBUILD_INTERVAL);
            let Some((backlog, rebuild)) = next_task(&app, may_rebuild).await else { continue };
            if rebuild == Rebuild::Always {
                last_rebuild = Some(Instant::now());
            }
            let eraser = self.clone();
            let erased = tokio::task::spawn_blocking(move || eraser.erase(&backlog, rebuild)).await;
            if let Ok(Err(error)) = erased
                && !matches!(error.cause, Cause::Locked)
            {
                app.health().notice(format!(
                    "cannot erase a deleted account's data yet, and will try again: {error}"
                ));
                tokio::time::sleep(RETRY_INTERVAL).await;
            }
        }
    }
}

/// The purge that is due now, if any. Errors are dropped here, since the hub and the readers log them.
async fn next_task(app: &App, may_rebuild: bool) -> Option<(ErasureBacklog, Rebuild)> {
    let due = app.hub.ask(move |hub| {
        let ErasureProgress { deleted, purged, rebuilt, awaits_hub } = hub.read(erasure::progress)?;
        Ok(if awaits_hub || rebuilt == deleted {
            None
        } else if may_rebuild && hub.snapshot().live(TvChannel::BEST, 1).is_empty() {
            // Nobody has moved for ten minutes, so a slow rebuild (`VACUUM`) is unlikely to delay a move.
            Some((deleted, Rebuild::Always))
        } else {
            (purged < deleted).then_some((deleted, Rebuild::IfSmall))
        })
    });
    let (deleted, rebuild) = due.await.ok()??;
    let backlog = app.read(move |db| erasure::backlog(db, deleted)).await.ok()?;

    // Close the pages' streams of these games. Each page reconnects, and gets the game without the deleted
    // player.
    let games = backlog.games.clone();
    let closed = app.hub.ask(move |hub| {
        hub.streams().close_page_streams(&games);
        Ok(())
    });
    closed.await.ok()?;
    Some((backlog, rebuild))
}
