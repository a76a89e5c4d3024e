//! Removes the traces of deleted rows from a database's files.
//!
//! Every connection has `secure_delete` on, so a deleted row is overwritten with zeros. Two kinds of copy
//! survive that. The write-ahead log holds earlier versions of each page until it is emptied. And when
//! SQLite moves a row to another page, it now and then leaves the old bytes in the unused part of the first
//! page, until the whole file is rebuilt.

use std::thread;
use std::time::{Duration, Instant};

use rusqlite::Connection;

use super::copy::BUSY_TIMEOUT;
use super::error::Cause;

/// Rebuilding a file of this size keeps other writers waiting for about ten milliseconds.
const SMALL_BYTES: i64 = 1 << 20;

/// How long to keep trying to empty the log while other connections read from it.
const TIMEOUT: Duration = Duration::from_secs(3);

const RETRY_INTERVAL: Duration = Duration::from_millis(20);

/// When a purge may rebuild the file. Nobody else can write during a rebuild.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rebuild {
    /// Rebuild only a small file, for which it is quick. Use this while games are being played.
    IfSmall,
    Always,
}

/// Rebuilds the file if `rebuild` allows it, and empties the log. Returns whether it rebuilt the file.
pub fn purge(connection: &Connection, rebuild: Rebuild) -> Result<bool, Cause> {
    let size = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size";
    let bytes: i64 = connection.query_row(size, [], |row| row.get(0))?;
    let rebuilds = rebuild == Rebuild::Always || bytes <= SMALL_BYTES;
    // A rebuild needs room for a second copy. The log is emptied even if there is none.
    let rebuilt = if rebuilds { connection.execute_batch("VACUUM") } else { Ok(()) };

    // SQLite's busy handler would hold the write lock while it waits for readers, which would block every
    // game.
    connection.busy_timeout(Duration::ZERO)?;
    let emptied = truncate_wal(connection);
    connection.busy_timeout(BUSY_TIMEOUT)?;
    emptied?;
    rebuilt?;
    Ok(rebuilds)
}

fn truncate_wal(connection: &Connection) -> Result<(), Cause> {
    let is_blocked = |pragma| connection.query_row(pragma, [], |row| row.get::<_, bool>(0));
    let began = Instant::now();
    loop {
        // The passive checkpoint does most of the copying without the write lock.
        if !is_blocked("PRAGMA wal_checkpoint(PASSIVE)")? && !is_blocked("PRAGMA wal_checkpoint(TRUNCATE)")? {
            return Ok(());
        }
        if began.elapsed() >= TIMEOUT {
            return Err(Cause::Locked);
        }
        thread::sleep(RETRY_INTERVAL);
    }
}
