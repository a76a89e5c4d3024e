//! Reading many rows. A row that cannot be read costs only that row, and is named.

use rusqlite::{Connection, Row, Rows};

/// How many rows [`read_in_batches`] reads in one transaction.
const BATCH: usize = 64;

/// Whether the error lies in what one row holds, and not in the file or the disk.
fn is_spoilt(error: &rusqlite::Error) -> bool {
    use rusqlite::Error::{FromSqlConversionFailure, IntegralValueOutOfRange, InvalidColumnType, Utf8Error};
    matches!(
        error,
        FromSqlConversionFailure(..) | IntegralValueOutOfRange(..) | InvalidColumnType(..) | Utf8Error(..)
    )
}

/// The rows as `read` makes them, one at a time. A spoilt one is skipped, and `complain` is given a
/// sentence that names it by its column `id`.
pub fn readable<T>(
    mut rows: Rows<'_>,
    mut read: impl FnMut(&Row<'_>) -> rusqlite::Result<T>,
    mut complain: impl FnMut(String),
) -> impl Iterator<Item = rusqlite::Result<T>> {
    std::iter::from_fn(move || {
        loop {
            let row = match rows.next().transpose()? {
                Ok(row) => row,
                Err(error) => return Some(Err(error)),
            };
            match read(row) {
                Err(error) if is_spoilt(&error) => complain(describe(row, &error)),
                outcome => return Some(outcome),
            }
        }
    })
}

/// Yields the rows of `table` with these rowids, in that order, as [`readable`] does. A row that has been
/// deleted meanwhile is left out.
///
/// No transaction is open while the caller has a row, or while `complain` runs. So the caller may take its
/// time, as when it prints to a pager. An open transaction would keep the write-ahead log from being
/// reused, and the log would grow with every move.
pub fn read_in_batches<T>(
    connection: &Connection,
    table: &str,
    rowids: &[i64],
    mut read: impl FnMut(&Row<'_>) -> rusqlite::Result<T>,
    mut complain: impl FnMut(String),
) -> impl Iterator<Item = rusqlite::Result<T>> {
    let sql = format!("SELECT * FROM {table} WHERE rowid = ?1");
    rowids.chunks(BATCH).flat_map(move |rowids| {
        let mut items = Vec::new();
        let mut complaints = Vec::new();
        let mut read_batch = || {
            let transaction = connection.unchecked_transaction()?;
            let mut select = transaction.prepare_cached(&sql)?;
            for rowid in rowids {
                let rows = select.query([rowid])?;
                let item = readable(rows, &mut read, |complaint| complaints.push(complaint)).next();
                items.extend(item.transpose()?);
            }
            Ok(())
        };
        let failure = read_batch().err();
        complaints.into_iter().for_each(&mut complain);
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
    format!("the row {id} is spoilt, and is skipped ({fault})")
}
