//! Keeps the files in a state directory private, and owned by the directory's owner even when root runs a
//! command.
//!
//! `sudo trapchess token` may create a database that the service must then write to. Dropping root privileges
//! first would not work: systemd keeps the directory under `/var/lib/private`, which only root may enter.

use std::path::{Path, PathBuf};

use crate::{daemon, server, store};

/// Makes both databases and their copies unreadable to other users, since releases up to 0.2 left them
/// readable. This is done at startup because a process may open only one database, or none until it has
/// logged in.
pub(super) fn make_databases_private(state_dir: &Path) {
    for name in [daemon::DATABASE, server::FILE] {
        store::make_private(&state_dir.join(name));
    }
}

/// When dropped in a process that runs as root, gives root's files in the state directory to the directory's
/// owner.
#[derive(Debug)]
#[cfg_attr(not(unix), expect(dead_code, reason = "only Unix has owners to restore"))]
pub(super) struct OwnershipGuard {
    directory: PathBuf,
    /// Whether the directory existed before the command ran.
    existed: bool,
}

impl OwnershipGuard {
    pub(super) fn new(directory: &Path) -> Self {
        Self { directory: directory.to_owned(), existed: directory.exists() }
    }
}

#[cfg(unix)]
impl Drop for OwnershipGuard {
    fn drop(&mut self) {
        if nix::unistd::geteuid().is_root()
            && self.directory.exists()
            && let Err(error) = self.restore_owner()
        {
            eprintln!(
                "warning: cannot give the files in {} back to that folder's owner: {error}",
                self.directory.display()
            );
        }
    }
}

#[cfg(unix)]
impl OwnershipGuard {
    /// The id of the user and group `nobody`. A new service directory belongs to `nobody` until the service
    /// first starts, when systemd gives it to the service's user.
    const NOBODY: u32 = 65534;

    fn restore_owner(&self) -> std::io::Result<()> {
        use std::os::unix::fs::{MetadataExt, chown, lchown};

        if !self.existed && self.directory.starts_with(crate::settings::SERVICE_STATE_ROOT) {
            chown(&self.directory, Some(Self::NOBODY), Some(Self::NOBODY))?;
        }
        let owner = self.directory.metadata()?;
        if owner.uid() == 0 {
            return Ok(());
        }
        for entry in self.directory.read_dir()? {
            let entry = entry?;
            // Skip a file that the service has just deleted. Skip links too: they may lead to a file that the
            // service must not own.
            if entry.metadata().is_ok_and(|file| file.uid() == 0 && file.is_file() && file.nlink() == 1) {
                lchown(entry.path(), Some(owner.uid()), Some(owner.gid()))?;
            }
        }
        Ok(())
    }
}
