//! Totals over finished games: ratings, counts of wins, draws and losses, and head-to-head scores.
//!
//! The totals are updated with each result, so reading them costs the same however many games there are.

use rusqlite::{Connection, OptionalExtension, Result, Row, params};
use serde::Serialize;

use super::accounts;
use super::columns::{from_millis, to_millis};
use crate::server::domain::{Account, ByColor, COLORS, HostedGame, Rating, Timestamp};
use crate::store::{self, Health};
use crate::wire::{Color, Status, UserId};

/// Counts of wins, draws and losses.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
pub struct Tally {
    pub wins: u32,
    pub draws: u32,
    pub losses: u32,
}

impl Tally {
    pub fn games(self) -> u32 {
        self.wins + self.draws + self.losses
    }

    fn of(game: &HostedGame, side: Color) -> Self {
        let count = |winner| u32::from(game.winner() == winner);
        Self { wins: count(Some(side)), draws: count(None), losses: count(Some(!side)) }
    }

    fn read(row: &Row<'_>) -> Result<Self> {
        Ok(Self { wins: row.get("wins")?, draws: row.get("draws")?, losses: row.get("losses")? })
    }
}

/// Adds a game that has just ended to the totals, and returns the rating changes. Call this in the
/// transaction that stores the result.
pub(super) fn record(db: &Connection, game: &HostedGame, now: Timestamp) -> Result<Option<ByColor<i32>>> {
    if !game.listed || game.status() == Status::Aborted {
        return Ok(None);
    }
    let add = "UPDATE accounts SET wins = wins + ?2, draws = draws + ?3, losses = losses + ?4 WHERE id = ?1";
    let mut found = 0;
    for side in COLORS {
        let Tally { wins, draws, losses } = Tally::of(game, side);
        found +=
            db.prepare_cached(add)?.execute(params![game.players[side].id.as_str(), wins, draws, losses])?;
    }
    // One of the players was deleted while this game was suspended.
    if found < COLORS.len() || COLORS.iter().any(|&side| game.players[side].id.as_str() == Account::DELETED) {
        return Ok(None);
    }
    let first = if game.players.white.id < game.players.black.id { Color::White } else { Color::Black };
    let Tally { wins, draws, losses } = Tally::of(game, first);
    let score = "INSERT INTO scores (first, second, wins, draws, losses) VALUES (?1, ?2, ?3, ?4, ?5)
        ON CONFLICT DO UPDATE SET wins = wins + ?3, draws = draws + ?4, losses = losses + ?5";
    let ids = [first, !first].map(|side| game.players[side].id);
    db.prepare_cached(score)?.execute(params![ids[0].as_str(), ids[1].as_str(), wins, draws, losses])?;
    game.is_rated().then(|| rate(db, game, now)).transpose()
}

/// Updates both ratings. It starts from the stored ratings, since other games may have ended during this
/// game.
fn rate(db: &Connection, game: &HostedGame, now: Timestamp) -> Result<ByColor<i32>> {
    let current = |side| match game.fixed_rating(side) {
        Some(fixed_rating) => Ok(fixed_rating),
        None => accounts::by_id(db, game.players[side].id).map(|it| it.map_or(Rating::NEW, |it| it.rating)),
    };
    let before = ByColor { white: current(Color::White)?, black: current(Color::Black)? };
    let mut diff = ByColor::both(0);
    for side in COLORS.into_iter().filter(|&side| game.fixed_rating(side).is_none()) {
        let new = before[side].after(&before[!side], game.winner().map(|winner| winner == side), now);
        let (user, at) = (game.players[side].id, to_millis(now));
        let set = "UPDATE accounts SET rating = ?2, deviation = ?3, volatility = ?4, rated_games = ?5,
            rated_at = ?6 WHERE id = ?1";
        let values = params![user.as_str(), new.value, new.deviation, new.volatility, new.games, at];
        db.prepare_cached(set)?.execute(values)?;
        let note =
            "INSERT OR REPLACE INTO ratings (account, number, game, at, rating) VALUES (?1, ?2, ?3, ?4, ?5)";
        db.prepare_cached(note)?.execute(params![
            user.as_str(),
            new.games,
            game.id.as_str(),
            at,
            new.points()
        ])?;
        diff[side] = new.points().cast_signed() - before[side].points().cast_signed();
    }
    Ok(diff)
}

/// An account's results, and the time at which the account was created.
pub fn tally(db: &Connection, user: UserId) -> Result<(Tally, Timestamp)> {
    let mut select =
        db.prepare_cached("SELECT wins, draws, losses, created_at FROM accounts WHERE id = ?1")?;
    let read = |row: &Row<'_>| Ok((Tally::read(row)?, from_millis(row.get("created_at")?)));
    select.query_row([user.as_str()], read).optional().map(Option::unwrap_or_default)
}

/// The results of `user` against `other`.
pub fn head_to_head(db: &Connection, user: UserId, other: UserId) -> Result<Tally> {
    let sql = "SELECT wins, draws, losses FROM scores WHERE first = ?1 AND second = ?2
        UNION ALL SELECT losses, draws, wins FROM scores WHERE first = ?2 AND second = ?1";
    let found = db.prepare_cached(sql)?.query_row([user.as_str(), other.as_str()], Tally::read).optional();
    found.map(Option::unwrap_or_default)
}

/// An account's rating after each of its latest rated games, oldest first.
pub fn history(db: &Connection, user: UserId, max: u32) -> Result<Vec<(Timestamp, u32)>> {
    let sql = "SELECT at, rating FROM
        (SELECT * FROM ratings WHERE account = ?1 ORDER BY number DESC LIMIT ?2) ORDER BY number";
    let point = |row: &Row<'_>| Ok((from_millis(row.get(0)?), row.get(1)?));
    db.prepare_cached(sql)?.query_map(params![user.as_str(), max], point)?.collect()
}

/// The people with the highest ratings.
pub fn leaders(db: &Connection, max: u32, health: &Health) -> Result<Vec<Account>> {
    let sql = "SELECT * FROM accounts WHERE rated_games > 0 AND NOT banned AND kind != 'bot'
        ORDER BY rating DESC LIMIT ?1";
    let mut select = db.prepare_cached(sql)?;
    let rows = select.query([max])?;
    store::skip_corrupt_rows(rows, accounts::read, corrupt_row_logger(health)).collect()
}

/// Every account with its results and creation time, oldest first.
pub fn all_accounts(db: &Connection, health: &Health) -> Result<Vec<(Account, Tally, Timestamp)>> {
    let mut select = db.prepare("SELECT * FROM accounts WHERE id != ?1 ORDER BY created_at, id")?;
    let read =
        |row: &Row<'_>| Ok((accounts::read(row)?, Tally::read(row)?, from_millis(row.get("created_at")?)));
    store::skip_corrupt_rows(select.query([Account::DELETED])?, read, corrupt_row_logger(health)).collect()
}

fn corrupt_row_logger(health: &Health) -> impl Fn(String) {
    |text| health.notice(format!("among the server's accounts, {text}"))
}
