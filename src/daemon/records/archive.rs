//! Reads stored games for commands such as `trapchess games`, from a `bot.db` of any format. Every filter has
//! an index, so a query's cost depends on the games returned and not on the file's size.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use rusqlite::types::Value;
use rusqlite::{Connection, Row, params_from_iter};

use super::FILE_NAME;
use super::stored_game::StoredGame;
use super::tables::{self, OPPONENT_ID, SCHEMA};
use crate::store;
use crate::wire::{GameId, UserId};

/// A read-only connection to `bot.db`. The daemon may be running meanwhile.
pub struct Archive {
    connection: Connection,
    path: PathBuf,
}

/// Which games are wanted. The default is all.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct GameFilter {
    pub ids: Vec<GameId>,
    pub opponent: Option<UserId>,
    pub account: Option<UserId>,
    /// The start of the period (inclusive), in milliseconds since 1970.
    pub from: Option<u64>,
    /// The end of the period (exclusive), in milliseconds since 1970.
    pub before: Option<u64>,
    /// Keeps only this many of the matching games, the latest ones.
    pub last: Option<u32>,
}

impl GameFilter {
    /// Whether any filter other than `last` is set.
    pub fn is_narrowed(&self) -> bool {
        *self != Self { last: self.last, ..Self::default() }
    }

    /// The query for the rowids of the games, oldest first, and its parameters.
    pub(super) fn query(&self) -> (String, Vec<Value>) {
        let moment = |milliseconds: u64| Value::from(i64::try_from(milliseconds).unwrap_or(i64::MAX));
        let name = |id: UserId| Value::from(id.to_string());
        // A `+` before a column stops SQLite from using that column's index, so that it picks a more
        // selective one.
        let by_id = if self.ids.is_empty() { "" } else { "+" };
        let by_opponent = if self.opponent.is_none() { by_id } else { "+" };
        let (mut terms, mut values): (Vec<String>, Vec<Value>) = [
            self.opponent.map(|id| (format!("{by_id}{OPPONENT_ID} = ?"), name(id))),
            self.account.map(|id| (format!("{by_opponent}account = ?"), name(id))),
            self.from.map(|from| (format!("{by_id}created_at >= ?"), moment(from))),
            self.before.map(|before| (format!("{by_id}created_at < ?"), moment(before))),
        ]
        .into_iter()
        .flatten()
        .unzip();
        if !self.ids.is_empty() {
            terms.push(format!("id IN ({})", vec!["?"; self.ids.len()].join(", ")));
            values.extend(self.ids.iter().map(|id| Value::from(id.to_string())));
        }
        let mut condition = if terms.is_empty() { "TRUE".to_owned() } else { terms.join(" AND ") };
        if let Some(last) = self.last {
            condition = format!(
                "rowid IN (SELECT rowid FROM games WHERE {condition} ORDER BY created_at DESC, rowid DESC LIMIT {last})"
            );
        }
        (format!("SELECT rowid FROM games WHERE {condition} ORDER BY created_at, rowid"), values)
    }
}

impl Archive {
    pub fn open(state_dir: &Path) -> Result<Self, store::Error> {
        let path = state_dir.join(FILE_NAME);
        Ok(Self { connection: store::open_read_only(&path, &SCHEMA)?, path })
    }

    /// Calls `visit` for each selected game, oldest first, and `on_corrupt` for each row that cannot be read.
    /// Both may be slow, since no transaction is open while they run.
    pub fn for_each(
        &self,
        selection: &GameFilter,
        mut visit: impl FnMut(StoredGame),
        mut on_corrupt: impl FnMut(String),
    ) -> Result<(), store::Error> {
        let read = |row: &Row<'_>| {
            let record = tables::read_game(row)?;
            Ok(StoredGame { server: row.get("server")?, account: row.get("account_name")?, record })
        };
        let (sql, values) = selection.query();
        let walk = || -> rusqlite::Result<()> {
            let mut query = self.connection.prepare(&sql)?;
            let rowids: Vec<i64> =
                query.query_map(params_from_iter(values), |row| row.get(0))?.collect::<Result<_, _>>()?;
            let on_corrupt = |message| on_corrupt(format!("{}: {message}", self.path.display()));
            store::read_in_batches(&self.connection, "games", &rowids, read, on_corrupt)
                .try_for_each(|game| game.map(&mut visit))
        };
        walk().map_err(|error| store::Error::new(&self.path, error))
    }

    /// The declined challenges of the selected period and account, as (reason, cause, count). A minute that
    /// the period touches counts whole.
    pub(super) fn declines(
        &self,
        selection: &GameFilter,
    ) -> Result<Vec<(String, String, u64)>, store::Error> {
        const MINUTE_MS: u64 = 60_000;
        const FIRST_FORMAT: i64 = 4;
        let from = selection.from.map_or(0, |from| (from / MINUTE_MS).cast_signed());
        let before = selection.before.map_or(i64::MAX, |before| before.div_ceil(MINUTE_MS).cast_signed());
        let account = selection.account.map(|id| id.to_string());
        let read = || {
            if tables::schema_version(&self.connection)? < FIRST_FORMAT {
                return Ok(Vec::new());
            }
            let mut query = self.connection.prepare(
                "SELECT reason, cause, sum(count) FROM declines
                 WHERE minute >= ?1 AND minute < ?2 AND (?3 IS NULL OR account = ?3) GROUP BY reason, cause",
            )?;
            let read_row =
                |row: &Row<'_>| Ok((row.get(0)?, row.get(1)?, row.get::<_, i64>(2)?.unsigned_abs()));
            query.query_map((from, before, account), read_row)?.collect::<rusqlite::Result<_>>()
        };
        read().map_err(|error| store::Error::new(&self.path, error))
    }

    /// How many of the players, each given with their server, had played before the selected period.
    pub(super) fn count_earlier_players(
        &self,
        selection: &GameFilter,
        players: impl Iterator<Item = (String, UserId)>,
    ) -> Result<u64, store::Error> {
        const EARLIER: &str =
            "created_at < ?1 AND status NOT IN ('aborted', 'noStart') AND (?2 IS NULL OR +account = ?2)";
        let Some(from) = selection.from.map(u64::cast_signed) else { return Ok(0) };
        let account = selection.account.map(|id| id.to_string());
        let count = || -> rusqlite::Result<u64> {
            if tables::schema_version(&self.connection)? == 1 {
                // Format 1 has no index of opponents, so one table scan is cheaper than a query for each
                // player.
                let sql = format!("SELECT DISTINCT server, {OPPONENT_ID} FROM games WHERE {EARLIER}");
                let mut query = self.connection.prepare(&sql)?;
                let earlier: HashSet<(String, Option<String>)> = query
                    .query_map((from, &account), |row| Ok((row.get(0).unwrap_or_default(), row.get(1).ok())))?
                    .collect::<Result<_, _>>()?;
                let is_known =
                    |(server, id): (String, UserId)| earlier.contains(&(server, Some(id.to_string())));
                return Ok(players.map(is_known).map(u64::from).sum());
            }
            let sql = format!("SELECT 1 FROM games WHERE {EARLIER} AND +server = ?3 AND {OPPONENT_ID} = ?4");
            let mut query = self.connection.prepare(&sql)?;
            players
                .map(|(server, id)| query.exists((from, &account, server, id.as_str())).map(u64::from))
                .sum()
        };
        count().map_err(|error| store::Error::new(&self.path, error))
    }
}
