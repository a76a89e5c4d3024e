//! Protects a restored backup from the write-ahead log of the database that it replaced.
//!
//! A crash leaves a log behind. If a backup is then copied over the database, SQLite applies that log to the
//! backup, and corrupts it. Our copies are not in WAL mode until their owner first opens them, and SQLite
//! records that change in the file's header before it writes to a log. So a log beside such a file is stale.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use tracing::warn;

use super::files::{WAL_SUFFIX, lock_folder, remove_wal, suffixed, unused_name};

/// The offset of the "file format write version" in SQLite's header: 1 for a rollback journal, 2 for WAL.
const WRITE_VERSION: usize = 18;

/// Closing a file drops all of the process's locks on it, those of SQLite included. So a database's header
/// is read only before this process first connects to it.
static CHECKED: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());

/// Renames the log beside `path` if it belongs to another database. Call this before every connection.
pub(super) fn set_aside_stale_log(path: &Path) -> io::Result<()> {
    let path = path.canonicalize()?;
    let mut checked = CHECKED.lock().unwrap_or_else(PoisonError::into_inner);
    if !checked.contains(&path) && has_stale_log(&path) {
        let _folder_lock = lock_folder(&path)?;
        // Another process may have dealt with it, and begun a log of its own.
        if has_stale_log(&path) {
            let name = unused_name(&path, "stale-log", "");
            fs::rename(suffixed(&path, WAL_SUFFIX), &name)?;
            remove_wal(&path)?;
            warn!(
                "{} was restored over another database, whose write-ahead log has been renamed to {}",
                path.display(),
                name.display()
            );
        }
    }
    checked.insert(path);
    Ok(())
}

fn has_stale_log(path: &Path) -> bool {
    let mut header = [0; WRITE_VERSION + 1];
    fs::metadata(suffixed(path, WAL_SUFFIX)).is_ok_and(|log| log.len() > 0)
        && File::open(path).and_then(|mut file| file.read_exact(&mut header)).is_ok()
        && header.starts_with(b"SQLite format 3")
        && header[WRITE_VERSION] == 1
}
