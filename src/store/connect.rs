//! The three ways to open a database: as its owner, as a visitor that may write, and as a reader.

use std::fs;
use std::path::Path;

use rusqlite::config::DbConfig;
use rusqlite::{Connection, OpenFlags};
use rusqlite_migration::{M, Migrations};
use tracing::{info, warn};

use super::copy::{BUSY_TIMEOUT, EMPTIED, check, copy_into};
use super::error::{Cause, Error};
use super::files::{LOG, claim_folder, folder_of, if_present, remove_log, suffixed, sync_name, unused_name};
use super::privacy::{make_private, private_file_options};
use super::purge::{Rebuild, purge};
use super::stale_log::set_aside_stale_log;

/// A file up to this size is checked whole when its owner opens it. In a larger one, damage shows when it
/// is met, or in a backup.
const CHECKED_BYTES: u64 = 2 << 20;

/// A write-ahead log that has grown behind a long read, such as a backup, is cut back to this size.
const LOG_BYTES: i64 = 8 << 20;

/// One kind of database.
#[derive(Debug, Clone, Copy)]
pub struct Schema {
    /// Stored as SQLite's `application_id`, so that one kind of file is never taken for another.
    pub application_id: i32,
    /// The SQL that leads from each format to the next. Append only.
    pub migrations: &'static [&'static str],
}

impl Schema {
    fn apply(&self, connection: &mut Connection) -> Result<(), Cause> {
        Ok(Migrations::new(self.migrations.iter().map(|sql| M::up(sql)).collect()).to_latest(connection)?)
    }
}

/// Opens a database as its owner: creates it and its folder, makes it private, checks it, and upgrades it.
pub fn open(path: &Path, schema: &Schema) -> Result<Connection, Error> {
    own(path, schema).map_err(|cause| Error::new(path, cause))
}

/// Opens a database that another process may own. Nothing is created or migrated.
pub fn visit(path: &Path, schema: &Schema) -> Result<Connection, Error> {
    match inspect(path, schema, Sharing::Shared) {
        Ok((_, found)) if found < schema.migrations.len() => Err(Error::new(path, Cause::Older { found })),
        Ok((connection, _)) => Ok(connection),
        Err(cause) => Err(Error::new(path, cause)),
    }
}

/// Opens a database only to read it, in this format or any older one, and on a full disk too.
pub fn read(path: &Path, schema: &Schema) -> Result<Connection, Error> {
    let connect = || {
        let (connection, _) = inspect(path, schema, Sharing::Shared).or_else(|cause| match cause {
            Cause::Disk(_) => inspect(path, schema, Sharing::Alone).or(Err(cause)),
            _ => Err(cause),
        })?;
        connection.pragma_update(None, "query_only", true)?;
        Ok(connection)
    };
    connect().map_err(|cause: Cause| Error::new(path, cause))
}

fn own(path: &Path, schema: &Schema) -> Result<Connection, Cause> {
    if !path.exists() {
        create(path, schema)?;
    }
    let (mut connection, format) = inspect(path, schema, Sharing::Shared)?;
    make_private(path);
    if path.metadata()?.len() <= CHECKED_BYTES {
        check(&connection)?;
    }
    connection.pragma_update(None, "journal_mode", "WAL")?;
    connection.pragma_update(None, "journal_size_limit", LOG_BYTES)?;
    if format < schema.migrations.len() {
        upgrade(&mut connection, path, schema)?;
    }
    // The log is made at the first read, and its absence would later look like a deletion.
    connection.query_row("SELECT count(*) FROM sqlite_schema", [], |_| Ok(()))?;
    Ok(connection)
}

fn upgrade(connection: &mut Connection, path: &Path, schema: &Schema) -> Result<(), Cause> {
    let claim = claim_folder(path)?;
    // Another connection may have upgraded the file while this one waited for the folder.
    let format: u32 = connection.pragma_query_value(None, "user_version", |row| row.get(0))?;
    if format as usize >= schema.migrations.len() {
        return Ok(());
    }
    let name = unused_name(path, &format!("format-{format}"), ".bak");
    copy_into(connection, folder_of(path))?.persist(&name).map_err(|failed| failed.error)?;
    sync_name(&name);
    // The next attempt makes its own copy, and a heap of them would fill the disk.
    schema.apply(connection).inspect_err(|_| drop(fs::remove_file(&name)))?;
    drop(claim);
    info!("upgraded {}, and kept the old one as {}", path.display(), name.display());
    // Releases up to 0.2 left deleted and overwritten rows readable in the file's free space.
    if let Err(cause) = purge(connection, Rebuild::Always) {
        warn!("cannot clear the free space in {}: {}", path.display(), cause.fault());
    }
    Ok(())
}

/// A database gets its name only once it has its tables, so a file without any is known to have lost them.
fn create(path: &Path, schema: &Schema) -> Result<(), Cause> {
    let _claim = claim_folder(path)?;
    if path.try_exists()? {
        return Ok(());
    }
    let draft = suffixed(path, ".new");
    if_present(fs::remove_file(&draft))?;
    let fill = || {
        // SQLite gives the log and its index the mode of the database.
        private_file_options().open(&draft)?;
        let mut connection = Connection::open(&draft)?;
        connection.execute_batch("PRAGMA journal_mode = MEMORY; PRAGMA synchronous = NORMAL")?;
        connection.pragma_update(None, "application_id", schema.application_id)?;
        schema.apply(&mut connection).map_err(|cause| match cause {
            Cause::Migration(rusqlite_migration::Error::RusqliteError { err, .. }) => err.into(),
            cause => cause,
        })?;
        drop(connection);
        remove_log(path)?;
        fs::rename(&draft, path)?;
        sync_name(path);
        Ok(())
    };
    fill().inspect(|()| info!("began a new database, {}", path.display())).inspect_err(|_: &Cause| {
        let _ = fs::remove_file(&draft);
    })
}

#[derive(PartialEq)]
enum Sharing {
    Shared,
    /// Keeps the log's index in memory, where it takes no disk space, and so locks others out.
    Alone,
}

/// Connects and reads the format, without writing to the file.
fn inspect(path: &Path, schema: &Schema, sharing: Sharing) -> Result<(Connection, usize), Cause> {
    if !path.try_exists()? {
        return Err(Cause::Missing);
    }
    // SQLite would take it for a new one, and delete its log.
    if path.metadata().is_ok_and(|file| file.is_file() && file.len() == 0) {
        return Err(Cause::Corrupt(EMPTIED.to_owned()));
    }
    set_aside_stale_log(path)?;
    // Closing would otherwise fold a log that a crash left behind into a file that we refuse.
    let has_log = fs::metadata(suffixed(path, LOG)).is_ok_and(|log| log.len() > 0);
    let connection = Connection::open_with_flags(path, OpenFlags::default() - OpenFlags::SQLITE_OPEN_CREATE)?;
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, has_log)?;
    connection.busy_timeout(BUSY_TIMEOUT)?;
    if sharing == Sharing::Alone {
        connection.pragma_update(None, "locking_mode", "EXCLUSIVE")?;
    }

    let (application_id, format, tables): (i32, i64, i64) = connection.query_row(
        "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema)
         FROM pragma_application_id, pragma_user_version",
        [],
        |row| Ok((row.get(0)?, row.get(1)?, row.get(2)?)),
    )?;
    let (found, known) = (usize::try_from(format).map_err(|_| Cause::Foreign)?, schema.migrations.len());
    if tables == 0 {
        return Err(Cause::Corrupt(EMPTIED.to_owned()));
    }
    if application_id != schema.application_id {
        return Err(Cause::Foreign);
    }
    if found > known {
        return Err(Cause::Newer { found, known });
    }

    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, false)?;
    // Otherwise a query on a table with a partial index may be planned afresh for each value bound to it.
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG, true)?;
    connection
        .execute_batch("PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON")?;
    Ok((connection, found))
}
