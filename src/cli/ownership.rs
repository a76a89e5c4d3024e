//! Keeps the files in a state directory private, and its owner's even when root runs a command on it.
//!
//! `sudo trapchess token` may create a database that the service must then write. Giving up root
//! first is no way out: systemd keeps the directory under `/var/lib/private`, which only root may enter.

use std::path::{Path, PathBuf};

use crate::{daemon, server, store};

/// Hides both databases and their copies from other users, since releases up to 0.2 left them readable.
/// A process that starts may open only one of them, or neither until it has logged in.
pub(super) fn make_databases_private(state_dir: &Path) {
    for name in [daemon::DATABASE, server::FILE] {
        store::make_private(&state_dir.join(name));
    }
}

/// A state directory as it was before the command ran. Dropping it hands root's files back.
#[derive(Debug)]
#[cfg_attr(not(unix), expect(dead_code, reason = "only Unix has owners to restore"))]
pub(super) struct Visit {
    directory: PathBuf,
    existed: bool,
}

impl Visit {
    pub(super) fn begin(directory: &Path) -> Self {
        Self { directory: directory.to_owned(), existed: directory.exists() }
    }
}

#[cfg(unix)]
impl Drop for Visit {
    fn drop(&mut self) {
        if nix::unistd::geteuid().is_root()
            && self.directory.exists()
            && let Err(error) = self.hand_back()
        {
            eprintln!("warning: cannot give the files in {} to its owner: {error}", self.directory.display());
        }
    }
}

#[cfg(unix)]
impl Visit {
    /// Holds a directory until its service first starts, when systemd gives it to the service's user.
    const NOBODY: u32 = 65534;

    fn hand_back(&self) -> std::io::Result<()> {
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
            // The service may delete a file at any moment. A link may lead to a file that is not its own.
            if entry.metadata().is_ok_and(|file| file.uid() == 0 && file.is_file() && file.nlink() == 1) {
                lchown(entry.path(), Some(owner.uid()), Some(owner.gid()))?;
            }
        }
        Ok(())
    }
}
