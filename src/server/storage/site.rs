//! SQL for site-wide state: the site's id, start-up, the heartbeat, and change notices from the operator's
//! commands.

use std::time::Duration;

use rusqlite::{Connection, Result};

use super::columns::{in_transaction, parsed, to_millis};
use crate::server::domain::Timestamp;
use crate::wire::UserId;

/// How long a guest who never played is kept.
const IDLE_GUEST_TTL: Duration = Duration::from_secs(30 * 86_400);

/// The site's id, which distinguishes its cookies from those of other sites on the same host.
pub fn id(db: &Connection) -> Result<String> {
    db.query_row("SELECT id FROM site", [], |row| row.get(0))
}

/// Runs at start-up. Shifts the start of every running game's turn by the time since the last heartbeat, so
/// that downtime is not charged, and deletes expired guests and tickets. Guests that an earlier start has
/// examined are not read again.
pub fn start(db: &Connection, now: Timestamp) -> Result<()> {
    let downtime = "UPDATE games SET turn_began = ?1 - max(0, (SELECT at FROM heartbeat) - turn_began)
        WHERE status = 'started'";
    let idle_guests = "DELETE FROM accounts WHERE kind = 'guest'
        AND created_at >= (SELECT swept_until FROM site) AND created_at < ?1
        AND NOT EXISTS (SELECT 1 FROM games WHERE white = accounts.id OR black = accounts.id)
        AND NOT EXISTS (SELECT 1 FROM puzzle_attempts WHERE account = accounts.id)";
    let (at, old) = (to_millis(now), to_millis(now.saturating_sub(IDLE_GUEST_TTL)));
    in_transaction(db, |db| {
        db.execute(downtime, [at])?;
        db.execute(idle_guests, [old])?;
        db.execute("DELETE FROM tickets WHERE expires_at < ?1", [at])?;
        db.execute("UPDATE site SET listed_since = min(listed_since, ?1), swept_until = ?2", [at, old])?;
        heartbeat(db, now)
    })
}

/// Records that the clocks have run until `now`.
pub fn heartbeat(db: &Connection, now: Timestamp) -> Result<()> {
    db.prepare_cached("UPDATE heartbeat SET at = ?1")?.execute([to_millis(now)]).map(drop)
}

/// Asks a running server to reload this account.
pub fn note_change(db: &Connection, user: UserId) -> Result<()> {
    db.execute("INSERT OR IGNORE INTO changes (account) VALUES (?1)", [user.as_str()]).map(drop)
}

pub fn changes(db: &Connection) -> Result<Vec<UserId>> {
    let mut select = db.prepare_cached("SELECT account FROM changes LIMIT 64")?;
    select.query_map([], |row| parsed(row, "account", str::parse))?.collect()
}

pub fn forget_change(db: &Connection, user: UserId) -> Result<()> {
    db.execute("DELETE FROM changes WHERE account = ?1", [user.as_str()]).map(drop)
}

/// Clears the change notices. Use this only when no server is running: the next server reloads every account
/// anyway.
pub fn forget_all_changes(db: &Connection) -> Result<()> {
    db.execute("DELETE FROM changes", []).map(drop)
}

pub(super) fn write_probe_data(db: &Connection) -> Result<()> {
    db.execute_batch("UPDATE site SET ballast = randomblob(65536)")
}

pub(super) fn clear_probe_data(db: &Connection) -> Result<()> {
    db.execute_batch("UPDATE site SET ballast = NULL")
}

/// The size of the database in bytes, as it will be after a WAL checkpoint.
pub fn bytes(db: &Connection) -> Result<u64> {
    let sql = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size";
    db.query_row(sql, [], |row| row.get(0).map(i64::unsigned_abs))
}
