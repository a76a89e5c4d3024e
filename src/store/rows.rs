//! A row that cannot be read costs that row, and is named.

use rusqlite::{Row, Rows};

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
