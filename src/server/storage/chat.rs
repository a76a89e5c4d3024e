//! The games' chat.

use rusqlite::{Connection, Result, Row};

use crate::server::domain::Account;
use crate::wire::{GameId, PastChatLine, Room, UserId};

/// Returns false, and stores nothing, if one of the game's players has been deleted.
pub fn add(db: &Connection, id: GameId, room: Room, author: UserId, text: &str) -> Result<bool> {
    let sql = "INSERT INTO chat (game, number, room, author, text)
        SELECT id, (SELECT coalesce(max(number), 0) + 1 FROM chat WHERE game = ?1), ?2, ?3, ?4
        FROM games WHERE id = ?1 AND ?5 NOT IN (white, black)";
    let room = if room == Room::Player { "player" } else { "spectator" };
    Ok(db.prepare_cached(sql)?.execute([id.as_str(), room, author.as_str(), text, Account::DELETED])? == 1)
}

pub fn count(db: &Connection, id: GameId, author: UserId) -> Result<u32> {
    let sql = "SELECT count(*) FROM chat WHERE game = ?1 AND lower(author) = ?2";
    db.prepare_cached(sql)?.query_row([id.as_str(), author.as_str()], |row| row.get(0))
}

/// The number of the game's latest chat line, or 0 if there is none.
pub fn latest(db: &Connection, id: GameId) -> Result<u32> {
    let sql = "SELECT coalesce(max(number), 0) FROM chat WHERE game = ?1";
    db.prepare_cached(sql)?.query_row([id.as_str()], |row| row.get(0))
}

/// The players' chat, oldest first, without the lines of anybody whom `reader` has muted or blocked.
pub fn history(db: &Connection, id: GameId, reader: UserId) -> Result<Vec<PastChatLine>> {
    history_until(db, id, reader, u32::MAX)
}

/// Like [`history`], but only up to the line whose number is `latest`.
pub fn history_until(db: &Connection, id: GameId, reader: UserId, latest: u32) -> Result<Vec<PastChatLine>> {
    let sql = "SELECT coalesce(name, author), text FROM chat LEFT JOIN accounts ON id = lower(author)
        WHERE game = ?1 AND number <= ?3 AND room = 'player'
        AND NOT EXISTS (SELECT 1 FROM relations WHERE account = ?2 AND other = lower(author)) ORDER BY number";
    let text = |row: &Row<'_>, index| {
        row.get_ref(index)
            .map(|text| String::from_utf8_lossy(text.as_bytes().unwrap_or_default()).into_owned())
    };
    let line = |row: &Row<'_>| Ok(PastChatLine { user: text(row, 0)?, text: text(row, 1)? });
    db.prepare_cached(sql)?.query_map((id.as_str(), reader.as_str(), latest), line)?.collect()
}
