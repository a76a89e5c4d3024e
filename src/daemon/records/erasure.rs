//! Erases from `bot.db` the players who have deleted their accounts on the built-in server.
//!
//! The server supplies the ids of the player's games. Only rows of the built-in server are changed, so a
//! player of the same name on Lichess is unaffected. A running bot may save such a game again. [`save_game`]
//! then finds the id in `erased_games`, and leaves the player out.

use std::path::Path;

use rusqlite::{Connection, OptionalExtension, TransactionBehavior};

use super::tables::{self, BotAccount, OPPONENT_ID, SCHEMA};
use super::{BUILT_IN, FILE_NAME};
use crate::bot::{OpponentProfile, Record};
use crate::store::{self, Cause, Rebuild};
use crate::wire::{GameId, Player, UserId};

/// The name that replaces a deleted player's. The server uses the same name.
const DELETED: &str = "(deleted)";

/// How many games are erased in one transaction.
const BATCH: usize = 100;

/// Erases the opponent's name and rating and all chat from these games of the built-in server, and deletes
/// the opponent's profile. Then calls [`store::purge`], and returns its result.
pub fn erase_games(state_dir: &Path, games: &[GameId], rebuild: Rebuild) -> Result<bool, store::Error> {
    let path = state_dir.join(FILE_NAME);
    let mut connection = match store::open_existing(&path, &SCHEMA) {
        Err(store::Error { cause: Cause::Missing, .. }) => return Ok(true),
        Err(store::Error { cause: Cause::Older { .. }, .. }) => store::open(&path, &SCHEMA)?,
        visited => visited?,
    };
    let mut erase = || {
        for games in games.chunks(BATCH) {
            let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
            games.iter().try_for_each(|&game| erase_game(&transaction, game))?;
            transaction.commit()?;
        }
        store::purge(&connection, rebuild)
    };
    erase().map_err(|cause| store::Error::new(&path, cause))
}

fn erase_game(connection: &Connection, game: GameId) -> rusqlite::Result<()> {
    connection.execute("INSERT OR IGNORE INTO erased_games (id) VALUES (?1)", [game.as_str()])?;
    let select =
        format!("SELECT {OPPONENT_ID} FROM games INDEXED BY games_by_id WHERE server = ?1 AND id = ?2");
    let found = connection.query_row(&select, [BUILT_IN, game.as_str()], |row| row.get(0)).optional()?;
    let opponent: Option<String> = found.flatten();

    // Editing the row in SQL also erases a corrupt row, which could not be loaded as a `Record`.
    let anonymise = "UPDATE games INDEXED BY games_by_id SET
            opponent = json_object('name', ?3, 'title', iif(json_valid(opponent), opponent ->> 'title', NULL)),
            notes = iif(json_valid(notes), json_set(notes, '$.chat', json_array()), '{}')
        WHERE server = ?1 AND id = ?2";
    connection.execute(anonymise, [BUILT_IN, game.as_str(), DELETED])?;
    if let Some(opponent) = opponent
        && !has_games(connection, &opponent)?
    {
        connection.execute("DELETE FROM opponents WHERE server = ?1 AND id = ?2", [BUILT_IN, &opponent])?;
    }
    Ok(())
}

/// Saves a game, without its opponent and its chat if it has been erased.
pub fn save_game(connection: &Connection, owner: &BotAccount, record: &Record) -> rusqlite::Result<()> {
    let is_erased = owner.server == BUILT_IN
        && connection
            .prepare_cached("SELECT 1 FROM erased_games WHERE id = ?1")?
            .exists([record.id.as_str()])?;
    if !is_erased {
        return tables::save_game(connection, owner, record);
    }
    let mut record = record.clone();
    record.opponent =
        Player { name: Some(DELETED.to_owned()), title: record.opponent.title, ..Player::default() };
    record.notes.chat.clear();
    tables::save_game(connection, owner, &record)
}

/// Saves an opponent's profile, unless the opponent's games have been erased. Save the games first.
pub fn save_profile(
    connection: &Connection,
    owner: &BotAccount,
    opponent: UserId,
    profile: &OpponentProfile,
) -> rusqlite::Result<()> {
    if owner.server == BUILT_IN && !has_games(connection, opponent.as_str())? {
        return Ok(());
    }
    tables::save_profile(connection, owner, opponent, profile)
}

/// Whether any stored game on the built-in server has this opponent. The operator can give a deleted
/// account's id to a new account, whose profile is then saved as usual.
fn has_games(connection: &Connection, opponent: &str) -> rusqlite::Result<bool> {
    let sql =
        format!("SELECT 1 FROM games INDEXED BY games_by_opponent WHERE server = ?1 AND {OPPONENT_ID} = ?2");
    connection.prepare_cached(&sql)?.exists([BUILT_IN, opponent])
}
