//! Reads many rows, skipping and reporting any row that is corrupt.

use rusqlite::{Connection, Row, Rows};

/// How many rows [`read_in_batches`] reads in one transaction.
const BATCH: usize = 64;

/// Whether the error is caused by one row's contents, rather than by the file or the disk.
fn is_corrupt_row(error: &rusqlite::Error) -> bool {
    use rusqlite::Error::{FromSqlConversionFailure, IntegralValueOutOfRange, InvalidColumnType, Utf8Error};
    matches!(
        error,
        FromSqlConversionFailure(..) | IntegralValueOutOfRange(..) | InvalidColumnType(..) | Utf8Error(..)
    )
}

/// Converts each row with `read`. A corrupt row is skipped, and `on_corrupt` gets a message with the row's
/// `id` column.
pub fn skip_corrupt_rows<T>(
    mut rows: Rows<'_>,
    mut read: impl FnMut(&Row<'_>) -> rusqlite::Result<T>,
    mut on_corrupt: impl FnMut(String),
) -> impl Iterator<Item = rusqlite::Result<T>> {
    std::iter::from_fn(move || {
        loop {
            let row = match rows.next().transpose()? {
                Ok(row) => row,
                Err(error) => return Some(Err(error)),
            };
            match read(row) {
                Err(error) if is_corrupt_row(&error) => on_corrupt(describe(row, &error)),
                outcome => return Some(outcome),
            }
        }
    })
}

/// Yields the rows of `table` with these rowids, in that order, as [`skip_corrupt_rows`] does. A row that
/// has been deleted meanwhile is left out.
///
/// No transaction is open while the caller has a row, or while `on_corrupt` runs. So the caller may take its
/// time, as when it prints to a pager. An open transaction would keep the write-ahead log from being
/// reused, and the log would grow with every move.
pub fn read_in_batches<T>(
    connection: &Connection,
    table: &str,
    rowids: &[i64],
    mut read: impl FnMut(&Row<'_>) -> rusqlite::Result<T>,
    mut on_corrupt: impl FnMut(String),
) -> impl Iterator<Item = rusqlite::Result<T>> {
    let sql = format!("SELECT * FROM {table} WHERE rowid = ?1");
    rowids.chunks(BATCH).flat_map(move |rowids| {
        let mut items = Vec::new();
        let mut messages = Vec::new();
        let mut read_batch = || {
            let transaction = connection.unchecked_transaction()?;
            let mut select = transaction.prepare_cached(&sql)?;
            for rowid in rowids {
                let rows = select.query([rowid])?;
                let item = skip_corrupt_rows(rows, &mut read, |message| messages.push(message)).next();
                items.extend(item.transpose()?);
            }
            Ok(())
        };
        let failure = read_batch().err();
        messages.into_iter().for_each(&mut on_corrupt);
        items.into_iter().map(Ok).chain(failure.map(Err))
    })
}

fn describe(row: &Row<'_>, error: &rusqlite::Error) -> String {
    let id = row.get_ref("id").ok().and_then(|id| id.as_bytes().ok()).unwrap_or(b"?");
    let id: String = String::from_utf8_lossy(id).escape_debug().take(40).collect();
    let column =
        |index: usize| row.as_ref().column_name(index).map_or(String::new(), |name| format!("{name}: "));
    let fault = match error {
        rusqlite::Error::FromSqlConversionFailure(index, _, cause) => format!("{}{cause}", column(*index)),
        rusqlite::Error::IntegralValueOutOfRange(index, value) => {
            format!("{}{value} is out of range", column(*index))
        }
        error => error.to_string(),
    };
    let fault: String = fault.chars().filter(|letter| !letter.is_control()).take(160).collect();
    format!("the row {id} is corrupt, and is skipped ({fault})")
}
