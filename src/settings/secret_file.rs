//! Reads a secret from a file of its own, which may be readable by root alone. systemd gives a service a copy of
//! such a file, called a credential, when the service starts.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use super::{Error, Settings, redact, text};

/// The file from which a secret was read.
#[derive(Clone, Debug)]
pub(super) struct SecretFile {
    /// The file that the operator edits.
    pub path: PathBuf,
    /// The text came from systemd's copy, so an edit takes effect only at the next start.
    pub is_credential: bool,
}

impl SecretFile {
    /// Names the file to fix in an error. `kind` says what the file holds, such as `token`.
    pub(super) fn describe(&self, kind: &str) -> String {
        if self.is_credential {
            format!("the {kind} file that the unit's LoadCredential names")
        } else {
            format!("the {kind} file {}", self.path.display())
        }
    }
}

impl Settings {
    /// Reads the first of these that is set: the `configured` file, the systemd credential `name`, the file
    /// `name` beside the config file.
    pub(super) fn read_secret(
        &self,
        configured: Option<&Path>,
        name: &str,
    ) -> Result<Option<(SecretFile, String)>, Error> {
        let path = configured.map_or_else(|| self.beside_config(name), Path::to_owned);
        let credential = self.credential(name);
        let (text, is_credential) = match (configured.map(read), credential) {
            (Some(Err(error)), Some(credential)) if error.is_permission_denied() => {
                // A blank credential is the unit's fallback, and no copy of the configured file.
                (Some(text::read(&credential)?).filter(|text| !text.trim().is_empty()).ok_or(error)?, true)
            }
            (Some(text), _) => (text?, false),
            (None, Some(credential)) => (text::read(&credential)?, true),
            (None, None) if path.exists() => (read(&path)?, false),
            (None, None) => return Ok(None),
        };
        Ok(Some((SecretFile { path, is_credential }, text)))
    }

    /// The path of the systemd credential `name`, if there is one.
    pub(super) fn credential(&self, name: &str) -> Option<PathBuf> {
        let folder = self.environment.variable("CREDENTIALS_DIRECTORY")?;
        Some(Path::new(folder).join(name)).filter(|path| path.exists())
    }

    pub(super) fn beside_config(&self, name: &str) -> PathBuf {
        match &self.file {
            Some(file) => file.with_file_name(name),
            None => self.environment.working_folder.join(name),
        }
    }
}

fn read(path: &Path) -> Result<String, Error> {
    text::read(path).map_err(|error| match error {
        Error::Unreadable { path, cause } if cause.kind() == ErrorKind::NotFound => {
            Error::Unreadable { path: with_name_redacted(&path), cause }
        }
        error => error,
    })
}

/// The printable path of a file that is missing. Its name may be the secret itself, pasted by mistake.
pub(super) fn with_name_redacted(path: &Path) -> PathBuf {
    path.with_file_name(redact(&path.file_name().unwrap_or_default().to_string_lossy()))
}
