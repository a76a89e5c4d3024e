//! A long-lived connection whose data survives the deletion of the database's files.
//!
//! On Unix, a deleted file stays readable and writable while it is open. SQLite notices nothing, and the data
//! is lost when the connection closes. [`Database::restore_if_deleted`] detects the deletion, and writes
//! the data to a new file.

use std::env;
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use rusqlite::Connection;
use rusqlite::config::DbConfig;

use super::connect::{Schema, open, open_existing};
use super::copy::copy_into;
use super::error::{Cause, Error};
use super::files::{
    WAL_SUFFIX, folder_of, lock_folder, remove_wal, set_aside_as, suffixed, sync_folder, unused_name,
};
use super::health::Health;
use super::sync::Syncer;

/// How often the emergency copy is refreshed while a deleted database cannot be restored.
const EMERGENCY_COPY_INTERVAL: Duration = Duration::from_secs(60);

/// The connection of the process that owns a database.
#[derive(Debug)]
pub struct Database {
    connection: Connection,
    syncer: Syncer,
    path: PathBuf,
    schema: Schema,
    /// The identities of the open files: the database and its write-ahead log.
    files: [Option<FileId>; 2],
    shared: bool,
    /// A restored file that then failed to open. The next attempt may overwrite this file.
    restored_file: Option<FileId>,
    spare: Option<(PathBuf, Instant)>,
}

impl Database {
    /// Creates, checks and upgrades the file as [`open`] does.
    pub fn open(path: &Path, schema: &Schema) -> Result<Self, Error> {
        let connection = open(path, schema)?;
        let syncer = Syncer::for_database(path).map_err(|cause| Error::new(path, cause))?;
        let (path, schema, files) = (path.to_owned(), *schema, identify_files(path));
        Ok(Self { connection, syncer, path, schema, files, shared: false, restored_file: None, spare: None })
    }

    /// Runs `work`, which may write. Another thread syncs its commits to the disk within a second.
    pub fn write<T>(&mut self, work: impl FnOnce(&mut Connection) -> T) -> T {
        let changes = self.connection.total_changes();
        let outcome = work(&mut self.connection);
        if self.connection.total_changes() != changes {
            self.syncer.request();
        }
        outcome
    }

    /// Calls `sync` in place of syncing the log.
    #[cfg(test)]
    pub fn sync_with(&mut self, sync: impl FnMut() -> std::io::Result<()> + Send + 'static) {
        self.syncer = Syncer::start(sync).unwrap();
    }

    /// Declares that other processes write to this database too. After a deletion, a new file at the path may
    /// then be another process's restored copy. So that file is adopted, and our data is saved beside it.
    #[must_use]
    pub fn shared(mut self) -> Self {
        self.shared = true;
        self
    }

    /// Cheaply checks that the database's files still exist. If they do not, restores them from the open
    /// connection, reports that to `health`, and returns `true`. The caller must then reopen any other
    /// connections to the file. After an error the old connection still works, but its data is lost when it
    /// closes.
    pub fn restore_if_deleted(&mut self, health: &Health) -> Result<bool, Error> {
        if let Some(error) = self.syncer.take_failure() {
            let path = self.path.display();
            health.notice(format!("cannot sync {path}, so a power cut may lose its last writes: {error}"));
        }
        if self.is_in_place() {
            return Ok(false);
        }
        match self.restore() {
            Ok(outcome) => {
                let path = self.path.display();
                health.notice(format!("{path} was deleted or replaced while in use; {outcome}"));
                Ok(true)
            }
            Err(cause @ Cause::Corrupt(_)) => Err(Error::new(&self.path, cause)),
            Err(cause) => {
                if self.spare.as_ref().is_none_or(|(_, made)| made.elapsed() >= EMERGENCY_COPY_INTERVAL) {
                    let _ = self.save_emergency_copy();
                }
                let spare = self.spare.as_ref().map(|(spare, _)| spare.clone());
                Err(Error::new(&self.path, Cause::Deleted { cause: Box::new(cause), spare }))
            }
        }
    }

    fn is_in_place(&self) -> bool {
        identify_files(&self.path) == self.files
    }

    /// Writes the open database to a new file. Returns a description of what was done, for the log.
    fn restore(&mut self) -> Result<String, Cause> {
        let path = self.path.clone();
        let folder_lock = lock_folder(&path)?;
        let found = identify(&path).filter(|&found| Some(found) != self.restored_file);
        let adopts = self.shared && found.is_some() && found != self.files[0];
        let adopted = if adopts { open_existing(&path, &self.schema).ok() } else { None };
        let copy = copy_into(&self.connection, folder_of(&path))?;
        // Closing must not touch a log that now belongs to another file.
        self.connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
        let outcome = if adopted.is_some() {
            let name = unused_name(&path, "rescued", "");
            copy.persist(&name).map_err(|failed| failed.error)?;
            format!(
                "the replacement file is now in use, and the previous database is saved as {}",
                name.display()
            )
        } else {
            let aside = found.map(|_| set_aside_as(&path, "replaced")).transpose()?;
            remove_wal(&path)?;
            copy.persist(&path).map_err(|failed| failed.error)?;
            self.restored_file = identify(&path);
            let aside = aside
                .map(|name| format!(", and the file that had replaced it is renamed to {}", name.display()));
            format!("all its data has been written back{}", aside.unwrap_or_default())
        };
        sync_folder(&path);
        drop(folder_lock);
        let connection = open(&path, &self.schema).map_err(|error| error.cause)?;
        self.syncer = Syncer::for_database(&path)?;
        self.connection = connection;
        self.files = identify_files(&path);
        self.restored_file = None;
        self.spare = None;
        Ok(outcome)
    }

    /// Saves an emergency copy in the cache or temporary directory. systemd's sandbox forbids recreating the
    /// state directory, so the units provide `CACHE_DIRECTORY` for this.
    fn save_emergency_copy(&mut self) -> Result<(), Cause> {
        let folder = env::var_os("CACHE_DIRECTORY").map_or_else(env::temp_dir, PathBuf::from);
        let copy = copy_into(&self.connection, &folder)?;
        let name = self.spare.as_ref().map_or_else(
            || copy.path().with_extension(self.path.file_name().unwrap_or_default()),
            |(name, _)| name.clone(),
        );
        copy.persist(&name).map_err(|failed| failed.error)?;
        self.spare = Some((name, Instant::now()));
        Ok(())
    }
}

impl Drop for Database {
    fn drop(&mut self) {
        if let Err(error) = self.restore_if_deleted(&Health::default()) {
            let _ = self.save_emergency_copy();
            tracing::error!("{error}");
        }
    }
}

impl Deref for Database {
    type Target = Connection;

    fn deref(&self) -> &Connection {
        &self.connection
    }
}

/// Distinguishes a file from a later file with the same path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct FileId {
    device: u64,
    inode: u64,
}

/// Identifies the database and its write-ahead log. A database of zero bytes counts as deleted, but an empty
/// log is normal.
fn identify_files(path: &Path) -> [Option<FileId>; 2] {
    let has_pages = path.metadata().is_ok_and(|file| file.len() > 0);
    [identify(path).filter(|_| has_pages), identify(&suffixed(path, WAL_SUFFIX))]
}

#[cfg(unix)]
fn identify(path: &Path) -> Option<FileId> {
    use std::os::unix::fs::MetadataExt;
    path.metadata().ok().map(|file| FileId { device: file.dev(), inode: file.ino() })
}

/// On other platforms an open file cannot be deleted or replaced, so its existence is enough.
#[cfg(not(unix))]
fn identify(path: &Path) -> Option<FileId> {
    path.exists().then_some(FileId { device: 0, inode: 0 })
}
