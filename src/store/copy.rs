//! Consistent copies of a database that is in use. A copy gets its final name only when it is complete.

use std::path::Path;
use std::time::Duration;

use rusqlite::{Connection, OpenFlags};
use tempfile::NamedTempFile;

use super::error::{Cause, Error};
use super::files::{folder_of, sync_folder};
use super::stale_log::set_aside_stale_log;

pub(super) const BUSY_TIMEOUT: Duration = Duration::from_secs(5);

pub(super) const EMPTIED: &str = "the file has been emptied";

/// Copies the database at `path`, in whatever format, to a new file that only its owner can read, and
/// checks every page of the copy.
pub fn back_up(path: &Path, target: &Path) -> Result<(), Error> {
    let copy = |locking_mode: &str| {
        if !path.try_exists()? {
            return Err(Cause::Missing);
        }
        if path.metadata()?.len() == 0 {
            return Err(Cause::Corrupt(EMPTIED.to_owned()));
        }
        set_aside_stale_log(path)?;
        let connection =
            Connection::open_with_flags(path, OpenFlags::default() - OpenFlags::SQLITE_OPEN_CREATE)?;
        connection.busy_timeout(BUSY_TIMEOUT)?;
        connection.pragma_update(None, "locking_mode", locking_mode)?;
        let copy = copy_into(&connection, folder_of(target))?;
        check(&Connection::open(copy.path())?)?;
        copy.persist_noclobber(target).map_err(|failed| failed.error)?;
        sync_folder(target);
        Ok(())
    };
    // A full disk has no room for the `-shm` file, which exclusive locking mode does not need.
    let retry_exclusive =
        |cause| if matches!(cause, Cause::Disk(_)) { copy("EXCLUSIVE").or(Err(cause)) } else { Err(cause) };
    copy("NORMAL").or_else(retry_exclusive).map_err(|cause| Error::new(path, cause))
}

/// Copies the connection's database to a temporary file in `folder`, which is deleted unless the caller
/// persists it.
pub(super) fn copy_into(connection: &Connection, folder: &Path) -> Result<NamedTempFile, Cause> {
    let copy = tempfile::Builder::new().prefix("trapchess-").suffix(".part").tempfile_in(folder)?;
    connection.execute("VACUUM INTO ?1", [copy.path().to_string_lossy()])?;
    copy.as_file().sync_all()?;
    Ok(copy)
}

/// Runs SQLite's `quick_check`, which reads the whole file.
pub(super) fn check(connection: &Connection) -> Result<(), Cause> {
    let health: String = connection.query_row("PRAGMA quick_check(1)", [], |row| row.get(0))?;
    if health == "ok" { Ok(()) } else { Err(Cause::Corrupt(health.replace('\n', " "))) }
}
