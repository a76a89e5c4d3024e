//! SQL for accounts: creating, renaming, passwords, bans and deletion.

use rusqlite::{Connection, OptionalExtension, Result, Row, params};

use super::columns::{from_millis, parsed, to_millis};
use crate::server::domain::{Account, AccountKind, Name, Rating, Timestamp};
use crate::wire::UserId;

/// Inserts an account. Returns false, and does nothing, if its name or id is taken.
pub fn add(db: &Connection, account: &Account, now: Timestamp) -> Result<bool> {
    let sql = "INSERT OR IGNORE INTO accounts (id, name, kind, created_at) VALUES (?1, ?2, ?3, ?4)";
    let values = params![account.id.as_str(), &*account.name, account.kind.word(), to_millis(now)];
    Ok(db.prepare_cached(sql)?.execute(values)? == 1)
}

/// Adds a guest with a random four-digit number, trying one more digit each time that the number has been
/// used before.
pub fn add_guest(db: &Connection, now: Timestamp) -> Result<Account> {
    let mut retired = db.prepare_cached("SELECT 1 FROM retired WHERE id = ?1")?;
    for guest in (4..20).filter_map(Account::guest) {
        if !retired.exists([guest.id.as_str()])? && add(db, &guest, now)? {
            return Ok(guest);
        }
    }
    Err(rusqlite::Error::QueryReturnedNoRows)
}

pub fn by_id(db: &Connection, user: UserId) -> Result<Option<Account>> {
    db.prepare_cached("SELECT * FROM accounts WHERE id = ?1")?.query_row([user.as_str()], read).optional()
}

/// Finds an account by its name or its id, in any letter case. The match is unique, since no name equals
/// another account's id.
pub fn find(db: &Connection, name: &str) -> Result<Option<Account>> {
    let sql = "SELECT * FROM accounts WHERE (id = lower(?1) OR name = ?1 COLLATE NOCASE) AND id != ?2";
    db.prepare_cached(sql)?.query_row([name.trim(), Account::DELETED], read).optional()
}

/// Upgrades an account to a bot, and returns whether it is a bot now. Only an account that the operator
/// created and that has never played can be upgraded.
pub fn make_bot(db: &Connection, user: UserId) -> Result<bool> {
    let sql = "UPDATE accounts SET kind = 'bot' WHERE id = ?1 AND (kind = 'bot'
        OR kind = 'person' AND NOT EXISTS (SELECT 1 FROM games WHERE white = ?1 OR black = ?1))";
    Ok(db.execute(sql, [user.as_str()])? == 1)
}

/// The account that has this name, or had it before it was renamed. No other account may take it.
pub fn owner_of_name(db: &Connection, name: &Name) -> Result<Option<UserId>> {
    if let Some(account) = find(db, name.as_str())? {
        return Ok(Some(account.id));
    }
    let mut select = db.prepare_cached("SELECT account FROM former_names WHERE name = ?1")?;
    select.query_row([name.as_str()], |row| parsed(row, "account", str::parse)).optional()
}

/// Renames an account, and returns false if the new name is taken. The old name stays reserved. Call this in
/// a transaction.
pub fn rename(db: &Connection, user: UserId, name: &Name) -> Result<bool> {
    if owner_of_name(db, name)?.is_some_and(|owner| owner != user) {
        return Ok(false);
    }
    let keep = "INSERT OR IGNORE INTO former_names SELECT name, id FROM accounts
        WHERE id = ?1 AND kind != 'guest'";
    db.execute(keep, [user.as_str()])?;
    db.execute("UPDATE accounts SET name = ?2 WHERE id = ?1", [user.as_str(), name.as_str()]).map(|_| true)
}

/// Sets the password hash. This also turns a guest into a member, and cancels the account's reset link.
pub fn set_password(db: &Connection, user: UserId, hash: &str) -> Result<()> {
    db.execute("DELETE FROM tickets WHERE account = ?1", [user.as_str()])?;
    let sql = "UPDATE accounts SET password = ?2, kind = iif(kind = 'guest', 'member', kind) WHERE id = ?1";
    db.execute(sql, [user.as_str(), hash]).map(drop)
}

/// No password works for the account until a new one is set.
pub fn clear_password(db: &Connection, user: UserId) -> Result<()> {
    db.execute("UPDATE accounts SET password = NULL WHERE id = ?1", [user.as_str()]).map(drop)
}

pub fn password(db: &Connection, user: UserId) -> Result<Option<String>> {
    let sql = "SELECT password FROM accounts WHERE id = ?1";
    db.query_row(sql, [user.as_str()], |row| row.get(0)).optional().map(Option::flatten)
}

/// Bans or unbans an account. Returns false for an account that is being deleted, which stays banned.
pub fn set_banned(db: &Connection, user: UserId, banned: bool) -> Result<bool> {
    let sql = "UPDATE accounts SET banned = ?2 WHERE id = ?1 AND id NOT IN removals";
    Ok(db.execute(sql, params![user.as_str(), banned])? == 1)
}

/// Bans an account and queues it for deletion. Call this in a transaction.
pub fn begin_removal(db: &Connection, user: UserId) -> Result<()> {
    set_banned(db, user, true)?;
    db.execute("INSERT OR IGNORE INTO removals SELECT id FROM accounts WHERE id = ?1", [user.as_str()])
        .map(drop)
}

/// An account whose deletion has begun and not ended.
pub fn next_removal(db: &Connection) -> Result<Option<UserId>> {
    let mut select = db.prepare_cached("SELECT account FROM removals LIMIT 1")?;
    select.query_row([], |row| parsed(row, "account", str::parse)).optional()
}

/// Does one short step of deleting an account, and returns whether the account is gone. Its games are kept
/// for its opponents, but without its name and rating. All chat in those games is deleted, since the
/// opponent's lines may name the player too. End the account's running games first, or their results count
/// for neither player.
pub fn erase_step(db: &Connection, user: UserId) -> Result<bool> {
    let some = "SELECT id FROM games WHERE white = ?1 OR black = ?1 LIMIT 50";
    let games: Vec<String> =
        db.prepare_cached(some)?.query_map([user.as_str()], |row| row.get(0))?.collect::<Result<_>>()?;
    for game in &games {
        let values = [user.as_str(), game, Account::DELETED];
        for side in ["white", "black"] {
            let seat = format!(
                "UPDATE games SET {side} = ?3, {side}_rating = NULL, {side}_diff = NULL
                WHERE id = ?2 AND {side} = ?1"
            );
            db.prepare_cached(&seat)?.execute(values)?;
        }
        db.prepare_cached("DELETE FROM chat WHERE game = ?1")?.execute([game])?;
        db.prepare_cached("INSERT OR IGNORE INTO erased_games (game) VALUES (?1)")?.execute([game])?;
    }
    if games.is_empty() && db.execute("DELETE FROM accounts WHERE id = ?1", [user.as_str()])? == 1 {
        let challenges = "DELETE FROM challenges WHERE
            CASE WHEN json_valid(body) THEN ?1 IN (body ->> 'owner', body ->> 'challenger', body ->> 'target') END";
        db.execute(challenges, [user.as_str()])?;
        db.execute("UPDATE site SET deletions = deletions + 1", [])?;
    }
    Ok(games.is_empty())
}

pub(super) fn read(row: &Row<'_>) -> Result<Account> {
    let kind =
        |word: &str| AccountKind::ALL.into_iter().find(|kind| kind.word() == word).ok_or("unknown kind");
    Ok(Account {
        id: parsed(row, "id", str::parse)?,
        name: row.get::<_, String>("name")?.into(),
        kind: parsed(row, "kind", kind)?,
        rating: Rating {
            value: row.get("rating")?,
            deviation: row.get("deviation")?,
            volatility: row.get("volatility")?,
            games: row.get("rated_games")?,
            at: from_millis(row.get("rated_at")?),
        },
        banned: row.get("banned")?,
    })
}
