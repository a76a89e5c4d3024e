//! The lock file that stops two servers from using the same state directory.

use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::net::SocketAddr;
use std::path::{Path, PathBuf};

use crate::store;

const LOCK_FILE: &str = "server.lock";

/// An exclusive lock on a state directory. The operating system releases it when the process ends.
#[derive(Debug)]
pub struct FolderLock {
    file: File,
    address: Option<SocketAddr>,
}

/// Why a state directory cannot be locked.
#[derive(Debug, thiserror::Error)]
pub enum LockError {
    #[error(
        "another trapchess is already serving the games in {} at {address}; \
         open that, or give this one its own state_dir",
        folder.display()
    )]
    Taken { folder: PathBuf, address: String },
    #[error("cannot write to {}: {cause}; set state_dir to a writable folder", folder.display())]
    Io { folder: PathBuf, cause: io::Error },
}

impl FolderLock {
    pub fn take(folder: &Path) -> Result<Self, LockError> {
        let path = folder.join(LOCK_FILE);
        let failed = |cause| LockError::Io { folder: folder.to_owned(), cause };
        store::create_private_folder(folder).map_err(failed)?;
        let file = store::private_file_options().open(&path).map_err(failed)?;
        // Any user who can open the file can lock it, and so keep the server from starting.
        store::make_private(&path);
        match file.try_lock() {
            Ok(()) => Ok(Self { file, address: None }),
            Err(TryLockError::Error(cause)) => Err(failed(cause)),
            Err(TryLockError::WouldBlock) => {
                let address = fs::read_to_string(&path).ok().filter(|address| !address.is_empty());
                let address = address.unwrap_or_else(|| "an unknown address".to_owned());
                Err(LockError::Taken { folder: folder.to_owned(), address })
            }
        }
    }

    /// Writes the server's address into the lock file, for the error message of a second server. Failures are
    /// ignored.
    pub fn write_address(&mut self, address: SocketAddr) {
        self.address = Some(address);
        let _ = self.file.set_len(0).and_then(|()| write!(self.file, "http://{address}"));
    }

    /// The address that the most recent server wrote into the lock file.
    pub fn last_address(folder: &Path) -> Option<SocketAddr> {
        fs::read_to_string(folder.join(LOCK_FILE)).ok()?.strip_prefix("http://")?.parse().ok()
    }

    /// Takes the lock again if the lock file has been deleted.
    pub fn renew(&mut self, folder: &Path) {
        if !folder.join(LOCK_FILE).exists()
            && let Ok(mut lock) = Self::take(folder)
        {
            if let Some(address) = self.address {
                lock.write_address(address);
            }
            *self = lock;
        }
    }
}
