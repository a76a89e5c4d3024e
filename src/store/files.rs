//! A database as files: its own, and the log and the log's index beside it.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use super::privacy::create_private_folder;

pub(super) const LOG: &str = "-wal";
const LOG_INDEX: &str = "-shm";

/// Renames a damaged database, with its log, so that a new one can take its place. Returns the new name.
/// Close every connection to it first.
pub fn set_aside(path: &Path) -> io::Result<PathBuf> {
    set_aside_as(path, "corrupt")
}

pub(super) fn set_aside_as(path: &Path, label: &str) -> io::Result<PathBuf> {
    let target = unused_name(path, label, "");
    for suffix in [LOG, LOG_INDEX] {
        if_present(fs::rename(suffixed(path, suffix), suffixed(&target, suffix)))?;
    }
    fs::rename(path, &target)?;
    Ok(target)
}

/// A log that has outlived its database would be played into the next one of that name, and damage it.
pub(super) fn remove_log(path: &Path) -> io::Result<()> {
    [LOG, LOG_INDEX].iter().try_for_each(|suffix| if_present(fs::remove_file(suffixed(path, suffix))))
}

/// Makes the file's folder, and keeps other processes from putting a database in it until this is dropped.
/// Where folders cannot be locked, that is done without.
pub(super) fn claim_folder(path: &Path) -> io::Result<Option<File>> {
    create_private_folder(folder_of(path))?;
    Ok(File::open(folder_of(path)).ok().filter(|folder| folder.lock().is_ok()))
}

/// Makes the name that a file has just been given survive a power cut, where folders can be synced.
pub(super) fn sync_name(path: &Path) {
    let _ = File::open(folder_of(path)).and_then(|folder| folder.sync_all());
}

pub(super) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// `PATH.LABEL`, or `PATH.LABEL-2` and so on, followed by `extension`.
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

pub(super) fn if_present(outcome: io::Result<()>) -> io::Result<()> {
    outcome.or_else(|error| if error.kind() == io::ErrorKind::NotFound { Ok(()) } else { Err(error) })
}
