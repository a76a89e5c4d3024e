//! The errors of opening and using a database. Only I/O errors come with advice about the disk.

use std::io;
use std::path::{Path, PathBuf};

use rusqlite::ErrorCode;

const DISK_ADVICE: &str =
    "check that state_dir is writable and has space, and that no limit on file sizes is set";

/// Why a database cannot be used.
#[derive(Debug, thiserror::Error)]
#[error("cannot use the database {}: {cause}", path.display())]
pub struct Error {
    pub path: PathBuf,
    pub cause: Cause,
}

impl Error {
    pub fn new(path: &Path, cause: impl Into<Cause>) -> Self {
        Self { path: path.to_owned(), cause: cause.into() }
    }
}

/// What is wrong with a database file.
#[derive(Debug, thiserror::Error)]
pub enum Cause {
    #[error("it does not exist yet")]
    Missing,
    #[error(
        "a newer trapchess wrote it (format {found}, and this one reads up to {known}); \
         upgrade, or restore the .bak copy beside it"
    )]
    Newer { found: usize, known: usize },
    #[error("it has the older format {found}; restart the bot or server that uses it, which will upgrade it")]
    Older { found: usize },
    #[error("it holds another program's data; move it away, or choose another state_dir")]
    Foreign,
    #[error("it is damaged ({0})")]
    Corrupt(String),
    #[error("it was deleted while in use, and cannot be written back ({cause}); {}", spare_advice(spare.as_deref()))]
    Deleted { cause: Box<Self>, spare: Option<PathBuf> },
    #[error("another program keeps it locked")]
    Locked,
    #[error("{0}; {advice}", advice = io_advice(.0))]
    Io(#[from] io::Error),
    #[error("{0}; {DISK_ADVICE}")]
    Disk(rusqlite::Error),
    #[error("{0}")]
    Sqlite(rusqlite::Error),
    #[error("upgrading it failed, and it was left as it was ({0})")]
    Migration(#[from] rusqlite_migration::Error),
}

impl Cause {
    /// The error's message without the advice about `state_dir`, for files that are elsewhere.
    pub fn fault(&self) -> String {
        match self {
            Self::Io(error) => error.to_string(),
            Self::Disk(error) => error.to_string(),
            cause => cause.to_string(),
        }
    }
}

impl From<rusqlite::Error> for Cause {
    fn from(error: rusqlite::Error) -> Self {
        match error.sqlite_error_code() {
            Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase) => Self::Corrupt(error.to_string()),
            Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked) => Self::Locked,
            Some(
                ErrorCode::DiskFull
                | ErrorCode::SystemIoFailure
                | ErrorCode::CannotOpen
                | ErrorCode::ReadOnly
                | ErrorCode::PermissionDenied
                | ErrorCode::NoLargeFileSupport,
            ) => Self::Disk(error),
            _ => Self::Sqlite(error),
        }
    }
}

fn io_advice(error: &io::Error) -> &'static str {
    if error.kind() == io::ErrorKind::PermissionDenied {
        "if it belongs to a service, use sudo, and otherwise check the owner and mode of state_dir and its files"
    } else {
        DISK_ADVICE
    }
}

fn spare_advice(spare: Option<&Path>) -> String {
    match spare {
        Some(spare) => format!("a copy is kept as {}, so restore that", spare.display()),
        None => "recreate its folder before this process stops, or all its data will be lost".to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_refused_permission_suggests_sudo() {
        let message =
            |kind: io::ErrorKind| Error::new(Path::new("bot.db"), io::Error::from(kind)).to_string();
        assert!(message(io::ErrorKind::PermissionDenied).contains("use sudo"));
        assert!(message(io::ErrorKind::StorageFull).ends_with(DISK_ADVICE));
    }
}
