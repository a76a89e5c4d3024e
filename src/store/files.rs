//! Operations on a database's files: the main file, the write-ahead log (`-wal`) and the log's index
//! (`-shm`).

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use super::privacy::create_private_folder;

pub(super) const WAL_SUFFIX: &str = "-wal";
const SHM_SUFFIX: &str = "-shm";

/// Renames a damaged database, with its log, so that a new one can take its place. Returns the new name.
/// Close every connection to it first.
pub fn set_aside(path: &Path) -> io::Result<PathBuf> {
    set_aside_as(path, "corrupt")
}

pub(super) fn set_aside_as(path: &Path, label: &str) -> io::Result<PathBuf> {
    let target = unused_name(path, label, "");
    for suffix in [WAL_SUFFIX, SHM_SUFFIX] {
        ignore_not_found(fs::rename(suffixed(path, suffix), suffixed(&target, suffix)))?;
    }
    fs::rename(path, &target)?;
    Ok(target)
}

/// Deletes the write-ahead log. SQLite would apply a leftover log to the next database of the same name, and
/// corrupt it.
pub(super) fn remove_wal(path: &Path) -> io::Result<()> {
    [WAL_SUFFIX, SHM_SUFFIX]
        .iter()
        .try_for_each(|suffix| ignore_not_found(fs::remove_file(suffixed(path, suffix))))
}

/// Creates the file's folder and locks it, so that no other process creates a database there until the result
/// is dropped. Returns `None` if the file system cannot lock folders.
pub(super) fn lock_folder(path: &Path) -> io::Result<Option<File>> {
    create_private_folder(folder_of(path))?;
    Ok(File::open(folder_of(path)).ok().filter(|folder| folder.lock().is_ok()))
}

/// Syncs the file's folder, so that a rename survives a power cut. Does nothing where folders cannot be
/// synced.
pub(super) fn sync_folder(path: &Path) {
    let _ = File::open(folder_of(path)).and_then(|folder| folder.sync_all());
}

pub(super) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// The first path that does not exist among `PATH.LABEL`, `PATH.LABEL-2` and so on, each followed by
/// `extension`.
pub(super) fn unused_name(path: &Path, label: &str, extension: &str) -> PathBuf {
    let mut name = suffixed(path, &format!(".{label}{extension}"));
    let mut number = 1;
    while name.exists() {
        number += 1;
        name = suffixed(path, &format!(".{label}-{number}{extension}"));
    }
    name
}

pub(super) fn suffixed(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

pub(super) fn ignore_not_found(outcome: io::Result<()>) -> io::Result<()> {
    outcome.or_else(|error| if error.kind() == io::ErrorKind::NotFound { Ok(()) } else { Err(error) })
}
