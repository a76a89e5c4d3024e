//! The SQL that saves and loads games, opponents' profiles, the lobby state and declined challenges.

use std::str::FromStr;
use std::sync::Arc;
use std::time::Duration;

use rusqlite::types::{FromSql, FromSqlError, FromSqlResult, ToSqlOutput, ValueRef};
use rusqlite::{Connection, Row, ToSql, named_params};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::bot::{History, LobbyState, OpponentProfile, Record};
use crate::engine::Level;
use crate::store::{Schema, skip_corrupt_rows};
use crate::wire::{Clock, UserId};

pub const SCHEMA: Schema = Schema {
    application_id: i32::from_be_bytes(*b"TrBo"),
    migrations: &[
        include_str!("format-1.sql"),
        include_str!("format-2.sql"),
        include_str!("format-3.sql"),
        include_str!("format-4.sql"),
    ],
};

/// The expression of the index `games_by_opponent`.
pub const OPPONENT_ID: &str = "(CASE WHEN json_valid(opponent) THEN json_extract(opponent, '$.id') END)";

/// How many of an opponent's latest games are read to repair the opponent's profile.
const GAMES_FOR_REPAIR: u32 = 50;

/// The server and the bot account that a row belongs to.
pub struct BotAccount {
    pub server: String,
    pub id: UserId,
    pub name: String,
}

pub fn save_game(connection: &Connection, owner: &BotAccount, record: &Record) -> rusqlite::Result<()> {
    // The update leaves the indexed date alone, so saving a move writes no index page.
    const UPSERT: &str = "
        INSERT INTO games VALUES (
            :server, :account, :id, :account_name, :created_at, :color, :opponent, :rated, :initial_ms,
            :increment_ms, :days, :fen, :rules, :level, :seed, :plies, :status, :winner, :result,
            :trap_result, :notes)
        ON CONFLICT DO UPDATE SET
            level = :level, seed = :seed, plies = :plies, status = :status, winner = :winner,
            result = :result, trap_result = :trap_result, notes = :notes";
    let milliseconds = |time: Duration| i64::try_from(time.as_millis()).unwrap_or(i64::MAX);
    connection.prepare_cached(UPSERT)?.execute(named_params! {
        ":server": owner.server,
        ":account": owner.id.as_str(),
        ":id": record.id.as_str(),
        ":account_name": owner.name,
        ":created_at": record.created_at.cast_signed(),
        ":color": SerdeColumn(record.color),
        ":opponent": SerdeColumn(&record.opponent),
        ":rated": record.rated,
        ":initial_ms": record.clock.map(|clock| milliseconds(clock.initial)),
        ":increment_ms": record.clock.map(|clock| milliseconds(clock.increment)),
        ":days": record.days_per_turn,
        ":fen": record.fen,
        ":rules": record.rules.name(),
        ":level": record.level.number(),
        ":seed": record.seed.cast_signed(),
        ":plies": SerdeColumn(&record.plies),
        ":status": record.status.name(),
        ":winner": record.winner.map(SerdeColumn),
        ":result": record.result().map(SerdeColumn),
        ":trap_result": record.trap_result.map(SerdeColumn),
        ":notes": SerdeColumn(&record.notes),
    })?;
    Ok(())
}

pub fn schema_version(connection: &Connection) -> rusqlite::Result<i64> {
    connection.pragma_query_value(None, "user_version", |row| row.get(0))
}

pub fn unfinished_games(
    connection: &Connection,
    owner: &BotAccount,
    on_corrupt: impl FnMut(String),
) -> rusqlite::Result<Vec<Record>> {
    let mut query = connection.prepare(
        "SELECT * FROM games INDEXED BY unfinished_games
         WHERE server = ?1 AND account = ?2 AND status IN ('created', 'started')",
    )?;
    skip_corrupt_rows(query.query((&owner.server, owner.id.as_str()))?, read_game, on_corrupt).collect()
}

pub fn latest_games(
    connection: &Connection,
    owner: &BotAccount,
    opponent: UserId,
    on_corrupt: impl FnMut(String),
) -> rusqlite::Result<Vec<Record>> {
    let mut query = connection.prepare(&format!(
        "SELECT * FROM games INDEXED BY games_by_opponent WHERE server = ?1 AND account = ?2 AND {OPPONENT_ID} = ?3
         ORDER BY created_at DESC LIMIT {GAMES_FOR_REPAIR}"
    ))?;
    skip_corrupt_rows(
        query.query((&owner.server, owner.id.as_str(), opponent.as_str()))?,
        read_game,
        on_corrupt,
    )
    .collect()
}

/// Counts an opponent's finished games. Only the latest game and their best wins are read whole.
pub fn load_history(
    connection: &Connection,
    owner: &BotAccount,
    opponent: UserId,
    mut on_corrupt: impl FnMut(String),
) -> rusqlite::Result<History> {
    let theirs = format!(
        "FROM games INDEXED BY games_by_opponent WHERE server = ?1 AND account = ?2 AND {OPPONENT_ID} = ?3
         AND status NOT IN ('created', 'started') AND coalesce(trap_result, result) IN ('win', 'draw', 'loss')"
    );
    let key = (&owner.server, owner.id.as_str(), opponent.as_str());
    let mut history = History::default();

    let mut query = connection.prepare_cached(&format!(
        "SELECT coalesce(trap_result, result) AS score, count(*) AS games {theirs} GROUP BY 1"
    ))?;
    for row in query.query_map(key, |row| Ok((text(row, "score")?, row.get("games")?)))? {
        let (score, games) = row?;
        history.count(score, games);
    }
    let mut query =
        connection.prepare_cached(&format!("SELECT * {theirs} ORDER BY created_at DESC LIMIT 1"))?;
    history.last_game =
        skip_corrupt_rows(query.query(key)?, read_game, &mut on_corrupt).next().transpose()?.map(Arc::new);

    let mut query = connection
        .prepare_cached(&format!("SELECT * {theirs} AND trap_result = 'loss' ORDER BY level DESC"))?;
    for record in skip_corrupt_rows(query.query(key)?, read_game, on_corrupt) {
        let record = record?;
        if history.best_level >= Some(record.level) {
            break;
        }
        history.best_level = history.best_level.max(record.beaten_level());
    }
    Ok(history)
}

pub fn read_game(row: &Row<'_>) -> rusqlite::Result<Record> {
    let time = |column| {
        row.get::<_, Option<i64>>(column).map(|ms| ms.map(|ms| Duration::from_millis(ms.unsigned_abs())))
    };
    let level = row.get("level")?;
    Ok(Record {
        id: text(row, "id")?,
        created_at: row.get::<_, i64>("created_at")?.cast_unsigned(),
        color: text(row, "color")?,
        opponent: text(row, "opponent")?,
        rated: row.get("rated")?,
        clock: time("initial_ms")?
            .zip(time("increment_ms")?)
            .map(|(initial, increment)| Clock { initial, increment }),
        days_per_turn: row.get("days")?,
        fen: row.get("fen")?,
        rules: row.get("rules").map(|ParsedColumn(rules)| rules)?,
        level: Level::new(level).ok_or(rusqlite::Error::IntegralValueOutOfRange(
            row.as_ref().column_index("level")?,
            level.into(),
        ))?,
        seed: row.get::<_, i64>("seed")?.cast_unsigned(),
        plies: text(row, "plies")?,
        status: text(row, "status")?,
        winner: text(row, "winner")?,
        trap_result: text(row, "trap_result")?,
        notes: text(row, "notes")?,
    })
}

pub fn save_profile(
    connection: &Connection,
    owner: &BotAccount,
    opponent: UserId,
    profile: &OpponentProfile,
) -> rusqlite::Result<()> {
    let mut statement =
        connection.prepare_cached("INSERT OR REPLACE INTO opponents VALUES (?1, ?2, ?3, ?4)")?;
    statement.execute((&owner.server, owner.id.as_str(), opponent.as_str(), SerdeColumn(profile)))?;
    Ok(())
}

/// Loads an opponent's profile. Returns the default for an unknown opponent or a corrupt row.
pub fn load_profile(
    connection: &Connection,
    owner: &BotAccount,
    opponent: UserId,
    on_corrupt: impl FnMut(String),
) -> rusqlite::Result<OpponentProfile> {
    let mut query = connection
        .prepare_cached("SELECT id, memory FROM opponents WHERE server = ?1 AND account = ?2 AND id = ?3")?;
    let rows = query.query((&owner.server, owner.id.as_str(), opponent.as_str()))?;
    skip_corrupt_rows(rows, |row| text(row, "memory"), on_corrupt)
        .next()
        .unwrap_or_else(|| Ok(OpponentProfile::default()))
}

pub fn save_lobby(connection: &Connection, owner: &BotAccount, lobby: &LobbyState) -> rusqlite::Result<()> {
    let mut statement = connection
        .prepare_cached("INSERT OR REPLACE INTO lobbies (server, id, lobby) VALUES (?1, ?2, ?3)")?;
    statement.execute((&owner.server, owner.id.as_str(), SerdeColumn(lobby)))?;
    Ok(())
}

/// Loads the lobby state. Returns the default for a new account or a corrupt row.
pub fn load_lobby(
    connection: &Connection,
    owner: &BotAccount,
    on_corrupt: impl FnMut(String),
) -> rusqlite::Result<LobbyState> {
    if schema_version(connection)? == 1 {
        return Ok(LobbyState::default());
    }
    let mut query = connection.prepare("SELECT id, lobby FROM lobbies WHERE server = ?1 AND id = ?2")?;
    let rows = query.query((&owner.server, owner.id.as_str()))?;
    skip_corrupt_rows(rows, |row| text(row, "lobby"), on_corrupt)
        .next()
        .unwrap_or_else(|| Ok(LobbyState::default()))
}

/// When and why a challenge was declined: the key of a row of `declines`.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Decline {
    /// Minutes since 1970.
    pub minute: u64,
    pub reason: &'static str,
    pub cause: String,
}

pub fn add_declines(
    connection: &Connection,
    owner: &BotAccount,
    decline: &Decline,
    count: u32,
) -> rusqlite::Result<()> {
    let mut statement = connection.prepare_cached(
        "INSERT INTO declines VALUES (?1, ?2, ?3, ?4, ?5, ?6) ON CONFLICT DO UPDATE SET count = count + ?6",
    )?;
    let Decline { minute, reason, cause } = decline;
    statement.execute((minute.cast_signed(), &owner.server, owner.id.as_str(), reason, cause, count))?;
    Ok(())
}

fn text<T: DeserializeOwned>(row: &Row<'_>, column: &str) -> rusqlite::Result<T> {
    row.get(column).map(|SerdeColumn(value)| value)
}

/// A text column that is converted with serde: an enum as a bare word, and a list or struct as JSON.
struct SerdeColumn<T>(T);

impl<T: Serialize> ToSql for SerdeColumn<T> {
    fn to_sql(&self) -> rusqlite::Result<ToSqlOutput<'_>> {
        let json = serde_json::to_string(&self.0)
            .map_err(|error| rusqlite::Error::ToSqlConversionFailure(error.into()))?;
        Ok(json.trim_matches('"').to_owned().into())
    }
}

impl<T: DeserializeOwned> FromSql for SerdeColumn<T> {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        let parsed = match value.as_str_or_null()? {
            Some(json) if json.starts_with(['[', '{']) => serde_json::from_str(json),
            word => T::deserialize(Value::from(word)),
        };
        parsed.map(Self).map_err(FromSqlError::other)
    }
}

/// A text column that is parsed with `FromStr`.
struct ParsedColumn<T>(T);

impl<T: FromStr<Err: std::error::Error + Send + Sync + 'static>> FromSql for ParsedColumn<T> {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        value.as_str()?.parse().map(Self).map_err(FromSqlError::other)
    }
}
