//! Helpers for converting column values, and for running transactions.

use std::time::Duration;

use rusqlite::types::Type;
use rusqlite::{Connection, Error, Result, Row, Transaction, TransactionBehavior};
use serde::Serialize;
use serde::de::DeserializeOwned;

pub fn to_millis(time: Duration) -> i64 {
    i64::try_from(time.as_millis()).unwrap_or(i64::MAX)
}

pub fn from_millis(millis: i64) -> Duration {
    Duration::from_millis(u64::try_from(millis).unwrap_or(0))
}

/// Reads a text column through `parse`.
pub fn parsed<T, E>(row: &Row<'_>, column: &str, parse: impl FnOnce(&str) -> Result<T, E>) -> Result<T>
where
    E: Into<Box<dyn std::error::Error + Send + Sync>>,
{
    let index = row.as_ref().column_index(column)?;
    let text: Option<String> = row.get(index)?;
    parse(text.as_deref().unwrap_or_default())
        .map_err(|error| Error::FromSqlConversionFailure(index, Type::Text, error.into()))
}

pub fn to_json(value: &impl Serialize) -> Result<String> {
    serde_json::to_string(value).map_err(|error| Error::ToSqlConversionFailure(error.into()))
}

/// Reads a JSON column. SQL `NULL` gives the default value.
pub fn from_json<T: DeserializeOwned + Default>(row: &Row<'_>, column: &str) -> Result<T> {
    parsed(row, column, |text| if text.is_empty() { Ok(T::default()) } else { serde_json::from_str(text) })
}

/// Runs `work` in a write transaction, and commits only if `work` succeeds.
pub fn in_transaction<T>(db: &Connection, work: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
    let transaction = Transaction::new_unchecked(db, TransactionBehavior::Immediate)?;
    let outcome = work(&transaction)?;
    transaction.commit().map(|()| outcome)
}
