//! API tokens, browser sessions, and the tickets in one-time links. Only their hashes are stored.

use rusqlite::{Connection, OptionalExtension, Result, params};

use super::accounts;
use super::columns::{parsed, to_millis};
use crate::server::auth::TokenHash;
use crate::server::domain::{Account, Timestamp};
use crate::wire::UserId;

/// The maximum number of sessions for one account. Another login ends the oldest session.
const MAX_SESSIONS: u32 = 50;

/// Finds the account that a token belongs to. Nearly every request runs this query.
pub(super) const HOLDER: &str = "SELECT accounts.* FROM tokens JOIN accounts ON id = account WHERE hash = ?1";

/// Whether a token is a program's API token or a browser's session.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TokenKind {
    Program,
    Browser,
}

pub fn add(db: &Connection, user: UserId, hash: TokenHash, kind: TokenKind, now: Timestamp) -> Result<()> {
    let insert = "INSERT INTO tokens (hash, account, created_at, session) VALUES (?1, ?2, ?3, ?4)";
    let values = params![hash.0, user.as_str(), to_millis(now), kind == TokenKind::Browser];
    db.prepare_cached(insert)?.execute(values)?;
    let oldest = "DELETE FROM tokens WHERE hash IN
        (SELECT hash FROM tokens WHERE account = ?1 AND session ORDER BY created_at DESC LIMIT -1 OFFSET ?2)";
    db.prepare_cached(oldest)?.execute(params![user.as_str(), MAX_SESSIONS]).map(drop)
}

pub fn holder(db: &Connection, hash: TokenHash) -> Result<Option<Account>> {
    db.prepare_cached(HOLDER)?.query_row([hash.0], accounts::read).optional()
}

pub fn end_session(db: &Connection, hash: TokenHash) -> Result<()> {
    db.execute("DELETE FROM tokens WHERE hash = ?1 AND session", [hash.0]).map(drop)
}

pub fn revoke_all(db: &Connection, user: UserId, kind: TokenKind) -> Result<()> {
    let sql = "DELETE FROM tokens WHERE account = ?1 AND session = ?2";
    db.execute(sql, params![user.as_str(), kind == TokenKind::Browser]).map(drop)
}

/// What a one-time ticket allows its holder to do.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TicketPurpose {
    Registration,
    Reset(UserId),
}

/// Stores a ticket. A reset ticket replaces the account's earlier reset ticket.
pub fn add_ticket(db: &Connection, hash: TokenHash, ticket: TicketPurpose, expires: Timestamp) -> Result<()> {
    let user = if let TicketPurpose::Reset(user) = &ticket { Some(user.as_str()) } else { None };
    db.execute("DELETE FROM tickets WHERE account = ?1", [user])?;
    let sql = "INSERT INTO tickets (hash, account, expires_at) VALUES (?1, ?2, ?3)";
    db.execute(sql, params![hash.0, user, to_millis(expires)]).map(drop)
}

pub fn ticket(db: &Connection, hash: TokenHash, now: Timestamp) -> Result<Option<TicketPurpose>> {
    let sql = "SELECT account FROM tickets WHERE hash = ?1 AND expires_at > ?2";
    let purpose = |user: &str| {
        if user.is_empty() { Ok(TicketPurpose::Registration) } else { user.parse().map(TicketPurpose::Reset) }
    };
    db.query_row(sql, params![hash.0, to_millis(now)], |row| parsed(row, "account", purpose)).optional()
}

pub fn spend_ticket(db: &Connection, hash: TokenHash) -> Result<()> {
    db.execute("DELETE FROM tickets WHERE hash = ?1", [hash.0]).map(drop)
}
