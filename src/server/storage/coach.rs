//! Reviews of games, and the ratings of puzzles and of those who solve them.

use std::collections::{HashMap, HashSet};

use rusqlite::{Connection, OptionalExtension, Result, Row, params};

use crate::analysis::puzzle::PuzzleRating;
use crate::server::domain::Timestamp;
use crate::wire::{GameId, UserId};

/// The version of the stored review format. A review of another version is recomputed when it is next
/// requested.
const REVIEW_VERSION: u32 = 1;

pub fn review(db: &Connection, game: GameId) -> Result<Option<String>> {
    let sql = "SELECT plies FROM reviews WHERE game = ?1 AND version = ?2";
    db.prepare_cached(sql)?.query_row(params![game.as_str(), REVIEW_VERSION], |row| row.get(0)).optional()
}

/// Stores a game's review. Does nothing if the game has been deleted meanwhile.
pub fn save_review(db: &Connection, game: GameId, review: &str) -> Result<()> {
    let sql =
        "INSERT OR REPLACE INTO reviews (game, version, plies) SELECT id, ?2, ?3 FROM games WHERE id = ?1";
    db.execute(sql, params![game.as_str(), REVIEW_VERSION, review]).map(drop)
}

fn standing(row: &Row<'_>) -> Result<PuzzleRating> {
    Ok(PuzzleRating { rating: row.get(0)?, plays: row.get(1)? })
}

pub fn solver(db: &Connection, user: UserId) -> Result<PuzzleRating> {
    let sql = "SELECT rating, played FROM puzzle_solvers WHERE account = ?1";
    Ok(db
        .prepare_cached(sql)?
        .query_row([user.as_str()], standing)
        .optional()?
        .unwrap_or(PuzzleRating::NEWCOMER))
}

/// A puzzle's rating. Returns `estimate` until somebody has tried the puzzle.
pub fn puzzle(db: &Connection, id: &str, estimate: u16) -> Result<PuzzleRating> {
    let sql = "SELECT rating, plays FROM puzzle_ratings WHERE puzzle = ?1";
    Ok(db
        .prepare_cached(sql)?
        .query_row([id], standing)
        .optional()?
        .unwrap_or(PuzzleRating::estimated(estimate)))
}

/// The ratings of the puzzles that somebody has tried.
pub fn puzzle_ratings(db: &Connection) -> Result<HashMap<String, f64>> {
    let mut query = db.prepare_cached("SELECT puzzle, rating FROM puzzle_ratings")?;
    query.query_map([], |row| Ok((row.get(0)?, row.get(1)?)))?.collect()
}

pub fn tried(db: &Connection, user: UserId) -> Result<HashSet<String>> {
    let mut query = db.prepare_cached("SELECT puzzle FROM puzzle_attempts WHERE account = ?1")?;
    query.query_map([user.as_str()], |row| row.get(0))?.collect()
}

/// One account's result on one puzzle.
#[derive(Debug, Clone, Copy)]
pub struct PuzzleResult {
    pub id: &'static str,
    pub estimate: u16,
    pub won: bool,
    pub rated: bool,
}

/// Records an attempt, and returns the change in the solver's rating. Only the first attempt at a puzzle is
/// stored and rated.
pub fn record(db: &Connection, user: UserId, round: PuzzleResult, now: Timestamp) -> Result<Option<i32>> {
    let sql = "INSERT OR IGNORE INTO puzzle_attempts (account, puzzle, won, at) VALUES (?1, ?2, ?3, ?4)";
    let is_first = db.execute(sql, params![user.as_str(), round.id, round.won, now.as_millis() as i64])? == 1;
    if !is_first || !round.rated {
        return Ok(None);
    }
    let before = solver(db, user)?;
    let (after, puzzle) = before.after(puzzle(db, round.id, round.estimate)?, round.won);
    let sql = "INSERT OR REPLACE INTO puzzle_solvers (account, rating, played) VALUES (?1, ?2, ?3)";
    db.execute(sql, params![user.as_str(), after.rating, after.plays])?;
    let sql = "INSERT OR REPLACE INTO puzzle_ratings (puzzle, rating, plays) VALUES (?1, ?2, ?3)";
    db.execute(sql, params![round.id, puzzle.rating, puzzle.plays])?;
    Ok(Some(after.points() - before.points()))
}
