//! A database that its owner keeps open for months, and that must outlive the deletion of its files.
//!
//! An open file stays readable and writable after it has lost its name, so SQLite notices nothing, and
//! all is lost when it closes. [`Database::keep`] notices, and gives the data a name again.

use std::env;
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use rusqlite::Connection;
use rusqlite::config::DbConfig;

use super::connect::{Schema, open, visit};
use super::copy::copy_into;
use super::error::{Cause, Error};
use super::files::{
    LOG, claim_folder, folder_of, remove_log, set_aside_as, suffixed, sync_name, unused_name,
};
use super::health::Health;
use super::sync::Syncer;

/// How often the spare copy is made afresh while the database cannot be written back.
const SPARE_INTERVAL: Duration = Duration::from_secs(60);

/// The owner's connection.
#[derive(Debug)]
pub struct Database {
    connection: Connection,
    syncer: Syncer,
    path: PathBuf,
    schema: Schema,
    /// Which files it has open: the database and its log.
    files: [Option<Identity>; 2],
    shared: bool,
    /// The copy that was written back but could not be opened, which the next one may replace.
    written_back: Option<Identity>,
    spare: Option<(PathBuf, Instant)>,
}

impl Database {
    /// Creates, checks and upgrades the file as [`open`] does.
    pub fn open(path: &Path, schema: &Schema) -> Result<Self, Error> {
        let connection = open(path, schema)?;
        let syncer = Syncer::for_database(path).map_err(|cause| Error::new(path, cause))?;
        let (path, schema, files) = (path.to_owned(), *schema, identify_files(path));
        Ok(Self { connection, syncer, path, schema, files, shared: false, written_back: None, spare: None })
    }

    /// Does work that may write. What it commits is synced to the disk within a second, on another thread.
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

    /// Says that other processes write to it too. A file found in its place may then be their rescue, so
    /// that one is adopted and ours is put beside it, and not the other way round.
    #[must_use]
    pub fn shared(mut self) -> Self {
        self.shared = true;
        self
    }

    /// Looks whether the files are still there, which costs little. If not, it writes back all that they
    /// held, tells `health`, and returns `true`: this is then a new connection, and any others to the
    /// file must be opened again. After an error the old connection still works, but stores nothing for good.
    pub fn keep(&mut self, condition: &Health) -> Result<bool, Error> {
        if let Some(error) = self.syncer.take_failure() {
            let path = self.path.display();
            condition.notice(format!("cannot sync {path}, so a power cut may lose its last writes: {error}"));
        }
        if self.is_in_place() {
            return Ok(false);
        }
        match self.write_back() {
            Ok(outcome) => {
                let path = self.path.display();
                condition.notice(format!("{path} was deleted or replaced while in use; {outcome}"));
                Ok(true)
            }
            Err(cause @ Cause::Corrupt(_)) => Err(Error::new(&self.path, cause)),
            Err(cause) => {
                if self.spare.as_ref().is_none_or(|(_, made)| made.elapsed() >= SPARE_INTERVAL) {
                    let _ = self.make_spare();
                }
                let spare = self.spare.as_ref().map(|(spare, _)| spare.clone());
                Err(Error::new(&self.path, Cause::Deleted { cause: Box::new(cause), spare }))
            }
        }
    }

    fn is_in_place(&self) -> bool {
        identify_files(&self.path) == self.files
    }

    /// Says what it has done.
    fn write_back(&mut self) -> Result<String, Cause> {
        let path = self.path.clone();
        let claim = claim_folder(&path)?;
        let found = identify(&path).filter(|&found| Some(found) != self.written_back);
        let adopts = self.shared && found.is_some() && found != self.files[0];
        let adopted = adopts.then(|| visit(&path, &self.schema).ok()).flatten();
        let copy = copy_into(&self.connection, folder_of(&path))?;
        // Closing must not touch a log that now belongs to another file.
        self.connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
        let outcome = if adopted.is_some() {
            let name = unused_name(&path, "rescued", "");
            copy.persist(&name).map_err(|failed| failed.error)?;
            format!("the file in its place is now used, and what was open is saved as {}", name.display())
        } else {
            let aside = found.map(|_| set_aside_as(&path, "replaced")).transpose()?;
            remove_log(&path)?;
            copy.persist(&path).map_err(|failed| failed.error)?;
            self.written_back = identify(&path);
            let aside = aside.map(|name| format!(", and the file in its place is now {}", name.display()));
            format!("all that it held has been written back{}", aside.unwrap_or_default())
        };
        sync_name(&path);
        drop(claim);
        let connection = open(&path, &self.schema).map_err(|error| error.cause)?;
        self.syncer = Syncer::for_database(&path)?;
        self.connection = connection;
        (self.files, self.written_back, self.spare) = (identify_files(&path), None, None);
        Ok(outcome)
    }

    /// A sandbox forbids making the state directory again, so a unit has a cache directory for this.
    fn make_spare(&mut self) -> Result<(), Cause> {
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
        if let Err(error) = self.keep(&Health::default()) {
            let _ = self.make_spare();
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

/// Tells one file from another of the same name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Identity {
    device: u64,
    inode: u64,
}

/// An emptied database counts as gone. Its log is often empty.
fn identify_files(path: &Path) -> [Option<Identity>; 2] {
    let has_pages = path.metadata().is_ok_and(|file| file.len() > 0);
    [identify(path).filter(|_| has_pages), identify(&suffixed(path, LOG))]
}

#[cfg(unix)]
fn identify(path: &Path) -> Option<Identity> {
    use std::os::unix::fs::MetadataExt;
    path.metadata().ok().map(|file| Identity { device: file.dev(), inode: file.ino() })
}

/// Elsewhere an open file cannot be deleted.
#[cfg(not(unix))]
fn identify(path: &Path) -> Option<Identity> {
    path.exists().then_some(Identity { device: 0, inode: 0 })
}
