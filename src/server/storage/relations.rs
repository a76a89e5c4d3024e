//! Who has muted or blocked whom.

use rusqlite::{Connection, Result};

use crate::wire::UserId;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Relation {
    /// The other player's chat is hidden.
    Mute,
    /// The other player's chat is hidden, and the two cannot start a game with each other.
    Block,
}

impl Relation {
    fn word(self) -> &'static str {
        if self == Self::Mute { "mute" } else { "block" }
    }
}

pub fn set(db: &Connection, user: UserId, other: UserId, relation: Relation, holds: bool) -> Result<()> {
    let sql = if holds {
        "INSERT OR IGNORE INTO relations (account, other, kind) VALUES (?1, ?2, ?3)"
    } else {
        "DELETE FROM relations WHERE account = ?1 AND other = ?2 AND kind = ?3"
    };
    db.execute(sql, [user.as_str(), other.as_str(), relation.word()]).map(drop)
}

/// The names of the players whom `user` has muted or blocked, according to `relation`.
pub fn names(db: &Connection, user: UserId, relation: Relation) -> Result<Vec<String>> {
    let sql = "SELECT name FROM relations JOIN accounts ON id = other
        WHERE account = ?1 AND relations.kind = ?2 ORDER BY name COLLATE NOCASE";
    db.prepare_cached(sql)?.query_map([user.as_str(), relation.word()], |row| row.get(0))?.collect()
}

/// Whether `user` has muted or blocked `other`.
pub fn ignores(db: &Connection, user: UserId, other: UserId) -> Result<bool> {
    let sql = "SELECT 1 FROM relations WHERE account = ?1 AND other = ?2";
    db.prepare_cached(sql)?.exists([user.as_str(), other.as_str()])
}

/// Whether either account has blocked the other.
pub fn either_blocks(db: &Connection, one: UserId, other: UserId) -> Result<bool> {
    let sql = "SELECT 1 FROM relations
        WHERE kind = 'block' AND (account = ?1 AND other = ?2 OR account = ?2 AND other = ?1)";
    db.prepare_cached(sql)?.exists([one.as_str(), other.as_str()])
}

pub fn holds(db: &Connection, user: UserId, other: UserId, relation: Relation) -> Result<bool> {
    let sql = "SELECT 1 FROM relations WHERE account = ?1 AND other = ?2 AND kind = ?3";
    db.prepare_cached(sql)?.exists([user.as_str(), other.as_str(), relation.word()])
}
