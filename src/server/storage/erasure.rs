//! What is left to do after accounts have been deleted. It is stored, so that a crash only delays it.

use rusqlite::{Connection, Result};

use super::columns::parsed;
use crate::server::domain::BOT_NAME;
use crate::wire::GameId;

/// Counts of deleted accounts.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Progress {
    pub deleted: i64,
    /// How many of them the bot's records and the write-ahead logs have been purged of.
    pub purged: i64,
    /// How many of them had been deleted when both files were last rebuilt.
    pub rebuilt: i64,
    /// Whether `changes` still holds the id of a deleted account, which may be its name. The hub removes
    /// that row in its next round, and a purge has to come after that.
    pub awaits_hub: bool,
}

pub fn progress(db: &Connection) -> Result<Progress> {
    let sql = "SELECT deletions, purged_deletions, rebuilt_deletions,
        EXISTS (SELECT 1 FROM changes WHERE NOT EXISTS (SELECT 1 FROM accounts WHERE id = account)) FROM site";
    db.prepare_cached(sql)?.query_row([], |row| {
        Ok(Progress {
            deleted: row.get(0)?,
            purged: row.get(1)?,
            rebuilt: row.get(2)?,
            awaits_hub: row.get(3)?,
        })
    })
}

/// The work that was waiting at one moment.
#[derive(Debug)]
pub struct Backlog {
    /// [`Progress::deleted`] at that moment.
    pub deleted: i64,
    /// The games that have lost a player.
    pub games: Vec<GameId>,
    /// Those of them that the site's own bot played.
    pub bot_games: Vec<GameId>,
}

/// `deleted` must have been read first, so that it counts no account whose games are missing here.
pub fn backlog(db: &Connection, deleted: i64) -> Result<Backlog> {
    let sql = "SELECT game, lower(?1) IN (white, black) FROM erased_games CROSS JOIN games ON id = game";
    let mut select = db.prepare(sql)?;
    let mut rows = select.query([BOT_NAME])?;
    let mut backlog = Backlog { deleted, games: Vec::new(), bot_games: Vec::new() };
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

/// Notes that the files have been purged of the first `deleted` accounts.
pub fn note_purge(db: &Connection, deleted: i64, rebuilt: bool) -> Result<()> {
    let sql = "UPDATE site SET purged_deletions = ?1, rebuilt_deletions = iif(?2, ?1, rebuilt_deletions)";
    db.execute(sql, (deleted, rebuilt)).map(drop)
}
