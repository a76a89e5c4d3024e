//! The three ways to open a database: as the process that owns and migrates it, as another process that may
//! write, and read-only.

use std::fs;
use std::path::Path;

use rusqlite::config::DbConfig;
use rusqlite::{Connection, OpenFlags};
use rusqlite_migration::{M, Migrations};
use tracing::{info, warn};

use super::copy::{BUSY_TIMEOUT, EMPTIED, check, copy_into};
use super::error::{Cause, Error};
use super::files::{
    WAL_SUFFIX, folder_of, ignore_not_found, lock_folder, remove_wal, suffixed, sync_folder, unused_name,
};
use super::privacy::{make_private, private_file_options};
use super::purge::{Rebuild, purge};
use super::stale_log::set_aside_stale_log;

/// The owner runs an integrity check on opening a file up to this size. In a larger file, corruption is found
/// when a query or a backup reads the page.
const MAX_CHECKED_BYTES: u64 = 2 << 20;

/// A write-ahead log that has grown behind a long read, such as a backup, is cut back to this size.
const MAX_WAL_BYTES: i64 = 8 << 20;

/// The identity and the migrations of one kind of database.
#[derive(Debug, Clone, Copy)]
pub struct Schema {
    /// Stored as SQLite's `application_id`, so that one kind of file is never taken for another.
    pub application_id: i32,
    /// The SQL that upgrades each format to the next. Only append to this list.
    pub migrations: &'static [&'static str],
}

impl Schema {
    fn apply(&self, connection: &mut Connection) -> Result<(), Cause> {
        Ok(Migrations::new(self.migrations.iter().map(|sql| M::up(sql)).collect()).to_latest(connection)?)
    }
}

/// Opens a database as its owner: creates it and its folder, makes it private, checks it, and upgrades it.
pub fn open(path: &Path, schema: &Schema) -> Result<Connection, Error> {
    open_as_owner(path, schema).map_err(|cause| Error::new(path, cause))
}

/// Opens a database that another process may own. Nothing is created or migrated.
pub fn open_existing(path: &Path, schema: &Schema) -> Result<Connection, Error> {
    match inspect(path, schema, LockingMode::Shared) {
        Ok((_, found)) if found < schema.migrations.len() => Err(Error::new(path, Cause::Older { found })),
        Ok((connection, _)) => Ok(connection),
        Err(cause) => Err(Error::new(path, cause)),
    }
}

/// Opens a database read-only. Accepts older formats, and works on a full disk.
pub fn open_read_only(path: &Path, schema: &Schema) -> Result<Connection, Error> {
    let connect = || {
        let (connection, _) = inspect(path, schema, LockingMode::Shared).or_else(|cause| match cause {
            Cause::Disk(_) => inspect(path, schema, LockingMode::Exclusive).or(Err(cause)),
            _ => Err(cause),
        })?;
        connection.pragma_update(None, "query_only", true)?;
        Ok(connection)
    };
    connect().map_err(|cause: Cause| Error::new(path, cause))
}

fn open_as_owner(path: &Path, schema: &Schema) -> Result<Connection, Cause> {
    if !path.exists() {
        create(path, schema)?;
    }
    let (mut connection, format) = inspect(path, schema, LockingMode::Shared)?;
    make_private(path);
    if path.metadata()?.len() <= MAX_CHECKED_BYTES {
        check(&connection)?;
    }
    connection.pragma_update(None, "journal_mode", "WAL")?;
    connection.pragma_update(None, "journal_size_limit", MAX_WAL_BYTES)?;
    if format < schema.migrations.len() {
        upgrade(&mut connection, path, schema)?;
    }
    // SQLite creates the write-ahead log at the first read. Without this read, the missing log would later be
    // taken for a deletion.
    connection.query_row("SELECT count(*) FROM sqlite_schema", [], |_| Ok(()))?;
    Ok(connection)
}

fn upgrade(connection: &mut Connection, path: &Path, schema: &Schema) -> Result<(), Cause> {
    let folder_lock = lock_folder(path)?;
    // Another connection may have upgraded the file while this one waited for the folder.
    let format: u32 = connection.pragma_query_value(None, "user_version", |row| row.get(0))?;
    if format as usize >= schema.migrations.len() {
        return Ok(());
    }
    let copy = copy_into(connection, folder_of(path))?;
    // A rollback restores the backup with the plain name, so that name must hold the newest copy. A backup
    // from an earlier upgrade moves to a numbered name.
    let name = suffixed(path, &format!(".format-{format}.bak"));
    let earlier = name.exists().then(|| unused_name(path, &format!("format-{format}"), ".bak"));
    if let Some(earlier) = &earlier {
        fs::rename(&name, earlier)?;
    }
    let back_up_and_migrate = || -> Result<(), Cause> {
        copy.persist(&name).map_err(|failed| failed.error)?;
        sync_folder(&name);
        schema.apply(connection)
    };
    if let Err(cause) = back_up_and_migrate() {
        // Discard the new backup: every attempt makes one, and they would fill the disk.
        let _ = match &earlier {
            Some(earlier) => fs::rename(earlier, &name),
            None => fs::remove_file(&name),
        };
        return Err(cause);
    }
    drop(folder_lock);
    info!("upgraded {}, and kept the old one as {}", path.display(), name.display());
    if let Some(earlier) = &earlier {
        info!("renamed the backup from an earlier upgrade to {}", earlier.display());
    }
    // Releases up to 0.2 left deleted and overwritten rows readable in the file's free space.
    if let Err(cause) = purge(connection, Rebuild::Always) {
        warn!("cannot clear the free space in {}: {}", path.display(), cause.fault());
    }
    Ok(())
}

/// Builds the new database under a temporary name, and then renames it. So a file without tables is always
/// corrupt, and never half created.
fn create(path: &Path, schema: &Schema) -> Result<(), Cause> {
    let _folder_lock = lock_folder(path)?;
    if path.try_exists()? {
        return Ok(());
    }
    let temporary = suffixed(path, ".new");
    ignore_not_found(fs::remove_file(&temporary))?;
    let fill = || {
        // SQLite gives the `-wal` and `-shm` files the same permissions as the database.
        private_file_options().open(&temporary)?;
        let mut connection = Connection::open(&temporary)?;
        connection.execute_batch("PRAGMA journal_mode = MEMORY; PRAGMA synchronous = NORMAL")?;
        connection.pragma_update(None, "application_id", schema.application_id)?;
        schema.apply(&mut connection).map_err(|cause| match cause {
            Cause::Migration(rusqlite_migration::Error::RusqliteError { err, .. }) => err.into(),
            cause => cause,
        })?;
        drop(connection);
        remove_wal(path)?;
        fs::rename(&temporary, path)?;
        sync_folder(path);
        Ok(())
    };
    fill().inspect(|()| info!("created a new database, {}", path.display())).inspect_err(|_: &Cause| {
        let _ = fs::remove_file(&temporary);
    })
}

#[derive(PartialEq)]
enum LockingMode {
    Shared,
    /// SQLite's exclusive locking mode. It needs no `-shm` file, so it works on a full disk, but it locks out
    /// other connections.
    Exclusive,
}

/// Connects and reads the format, without writing to the file.
fn inspect(path: &Path, schema: &Schema, locking_mode: LockingMode) -> Result<(Connection, usize), Cause> {
    if !path.try_exists()? {
        return Err(Cause::Missing);
    }
    // SQLite would treat an empty file as a new database, and delete its write-ahead log.
    if path.metadata().is_ok_and(|file| file.is_file() && file.len() == 0) {
        return Err(Cause::Corrupt(EMPTIED.to_owned()));
    }
    set_aside_stale_log(path)?;
    // A file that is rejected below must stay untouched, so closing must not checkpoint a log that a crash
    // left behind.
    let has_log = fs::metadata(suffixed(path, WAL_SUFFIX)).is_ok_and(|log| log.len() > 0);
    let connection = Connection::open_with_flags(path, OpenFlags::default() - OpenFlags::SQLITE_OPEN_CREATE)?;
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, has_log)?;
    connection.busy_timeout(BUSY_TIMEOUT)?;
    if locking_mode == LockingMode::Exclusive {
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
