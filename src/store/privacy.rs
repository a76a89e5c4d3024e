//! Keeps the databases private. They hold password hashes and chat, so only their owner may read them,
//! whatever the umask is.

use std::fs::{self, DirBuilder, OpenOptions};
use std::io;
use std::path::Path;

/// Creates a folder that only its owner can enter, unless it exists. An existing folder keeps its mode,
/// because the user may have made it for other things too. Missing parents get the usual mode.
pub fn create_private_folder(folder: &Path) -> io::Result<()> {
    if let Some(parent) = folder.parent() {
        fs::create_dir_all(parent)?;
    }
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder)
}

/// Options that create a missing file as readable by its owner alone, and open it for appending.
pub fn private_file_options() -> OpenOptions {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.create(true).append(true);
    options
}

/// Takes all access away from the group and others: for the database at `path`, its write-ahead log, and
/// the copies beside it, whose names begin with the database's. A failure is logged, and stops nothing.
#[cfg(unix)]
pub fn make_private(path: &Path) {
    use std::os::unix::fs::PermissionsExt;

    // If the path is a link, SQLite keeps the log beside its target, and we keep the copies beside the link.
    let target = path.canonicalize().ok().filter(|_| path.is_symlink());
    for database in [Some(path), target.as_deref()].into_iter().flatten() {
        let name = database.file_name().unwrap_or_default().as_encoded_bytes();
        for entry in database.with_file_name(".").read_dir().into_iter().flatten().flatten() {
            let is_related = entry.file_name().as_encoded_bytes().starts_with(name);
            let Some(file) = entry.metadata().ok().filter(|file| is_related && file.is_file()) else {
                continue;
            };
            let mode = file.permissions().mode();
            // Set the mode by path, because closing a descriptor of the file would drop this process's locks
            // on it.
            if mode & 0o077 != 0
                && let Err(error) =
                    fs::set_permissions(entry.path(), fs::Permissions::from_mode(mode & 0o700))
                && error.kind() != io::ErrorKind::NotFound
            {
                tracing::warn!("cannot hide {} from other users: {error}", entry.path().display());
            }
        }
    }
}

/// Does nothing, since only Unix has file modes.
#[cfg(not(unix))]
pub fn make_private(_path: &Path) {}
