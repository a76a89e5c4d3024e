//! Tracks the clean-up that remains after accounts have been deleted. The state is stored, so a crash only
//! delays the clean-up.

use rusqlite::{Connection, Result};

use super::columns::parsed;
use crate::server::domain::BOT_NAME;
use crate::wire::GameId;

/// How many deleted accounts have reached each stage of erasure.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct ErasureProgress {
    pub deleted: i64,
    /// How many deleted accounts have been purged from the bot's records and from the write-ahead logs.
    pub purged: i64,
    /// How many accounts had been deleted when both database files were last rebuilt.
    pub rebuilt: i64,
    /// Whether the `changes` table still holds the id of a deleted account, which may be its name. The hub
    /// removes that row in its next tick, and the purge must wait until then.
    pub awaits_hub: bool,
}

pub fn progress(db: &Connection) -> Result<ErasureProgress> {
    let sql = "SELECT deletions, purged_deletions, rebuilt_deletions,
        EXISTS (SELECT 1 FROM changes WHERE NOT EXISTS (SELECT 1 FROM accounts WHERE id = account)) FROM site";
    db.prepare_cached(sql)?.query_row([], |row| {
        Ok(ErasureProgress {
            deleted: row.get(0)?,
            purged: row.get(1)?,
            rebuilt: row.get(2)?,
            awaits_hub: row.get(3)?,
        })
    })
}

/// The games that still have to be erased because one of their players was deleted.
#[derive(Debug)]
pub struct ErasureBacklog {
    /// [`ErasureProgress::deleted`] when the backlog was read.
    pub deleted: i64,
    /// The games in which a player has been deleted.
    pub games: Vec<GameId>,
    /// The subset of `games` that the built-in bot played.
    pub bot_games: Vec<GameId>,
}

/// Reads the backlog. Read `deleted` before calling this, so that it counts no account whose games are
/// missing from the result.
pub fn backlog(db: &Connection, deleted: i64) -> Result<ErasureBacklog> {
    let sql = "SELECT game, lower(?1) IN (white, black) FROM erased_games CROSS JOIN games ON id = game";
    let mut select = db.prepare(sql)?;
    let mut rows = select.query([BOT_NAME])?;
    let mut backlog = ErasureBacklog { deleted, games: Vec::new(), bot_games: Vec::new() };
    while let Some(row) = rows.next()? {
        let game = parsed(row, "game", str::parse)?;
        backlog.games.push(game);
        if row.get(1)? {
            backlog.bot_games.push(game);
        }
    }
    Ok(backlog)
}

pub fn remove_from_backlog(db: &Connection, games: &[GameId]) -> Result<()> {
    let mut delete = db.prepare_cached("DELETE FROM erased_games WHERE game = ?1")?;
    games.iter().try_for_each(|game| delete.execute([game.as_str()]).map(drop))
}

/// Records that the first `deleted` accounts have been purged from the files.
pub fn note_purge(db: &Connection, deleted: i64, rebuilt: bool) -> Result<()> {
    let sql = "UPDATE site SET purged_deletions = ?1, rebuilt_deletions = iif(?2, ?1, rebuilt_deletions)";
    db.execute(sql, (deleted, rebuilt)).map(drop)
}
