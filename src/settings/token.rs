//! Finds the Lichess token. It is never a config key, so that a config file is safe to show and to commit.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use super::{Error, Settings, redact, text};
use crate::lichess::{InvalidToken, Token};

const VARIABLE: &str = "LICHESS_BOT_TOKEN";
/// The name of the systemd credential, and of the file beside the config.
pub const TOKEN_FILE_NAME: &str = "token";

impl Settings {
    /// Reads the token from the first of these that is set: `LICHESS_BOT_TOKEN`, `lichess.token_file`, the
    /// systemd credential, the file `token` beside the config file.
    pub fn token(&self) -> Result<Token, Error> {
        if let Some(value) = self.environment.variable(VARIABLE) {
            return parse(value).map_err(|problem| Error::BadToken { origin: VARIABLE.into(), problem });
        }
        let credentials = self.environment.variable("CREDENTIALS_DIRECTORY").map(Path::new);
        let credential = credentials.map(|folder| folder.join(TOKEN_FILE_NAME)).filter(|path| path.exists());
        let beside = self.token_beside_config();
        match (self.lichess.token_file.as_deref().map(read), credential) {
            // If only root may read the token file, use the copy that systemd provides as a credential.
            (Some(Err(Error::Unreadable { cause, .. })), Some(credential))
                if cause.kind() == ErrorKind::PermissionDenied =>
            {
                read_credential(&credential)
            }
            (Some(result), _) => result,
            (None, Some(credential)) => read_credential(&credential),
            (None, None) if beside.exists() => read(&beside),
            (None, None) => Err(Error::NoToken(beside)),
        }
    }

    /// Whether a usable token is set.
    pub fn has_token(&self) -> bool {
        self.token().is_ok()
    }

    fn token_beside_config(&self) -> PathBuf {
        match &self.file {
            Some(file) => file.with_file_name(TOKEN_FILE_NAME),
            None => self.environment.working_folder.join(TOKEN_FILE_NAME),
        }
    }
}

fn read(path: &Path) -> Result<Token, Error> {
    let origin = format!("the token file {}", path.display());
    let text = text::read(path).map_err(|error| match error {
        // The name of a missing file may be the token itself, pasted by mistake, so redact the name.
        Error::Unreadable { path, cause } if cause.kind() == ErrorKind::NotFound => {
            let name = redact(&path.file_name().unwrap_or_default().to_string_lossy());
            Error::Unreadable { path: path.with_file_name(name), cause }
        }
        error => error,
    })?;
    parse(&text).map_err(|problem| Error::BadToken { origin, problem })
}

/// Reads the token from a systemd credential. An error about its contents refers to the original file, which
/// is the one to fix, and not to systemd's copy.
fn read_credential(path: &Path) -> Result<Token, Error> {
    let origin = "the token file that the unit's LoadCredential names".to_owned();
    parse(&text::read(path)?).map_err(|problem| Error::BadToken { origin, problem })
}

/// Parses a token, ignoring what people often save with it: comments, quotes, an `Authorization:` header name
/// or a shell assignment.
fn parse(text: &str) -> Result<Token, InvalidToken> {
    let is_gap = |c: char| c.is_whitespace() || "\"'`=:\u{200b}“”‘’".contains(c);
    let labels = ["export", VARIABLE, "token", "authorization"];
    let words = text
        .lines()
        .flat_map(|line| line.split(is_gap).take_while(|word| !word.starts_with('#')))
        .skip_while(|word| word.is_empty() || labels.iter().any(|label| word.eq_ignore_ascii_case(label)));
    words.collect::<Vec<_>>().join(" ").parse()
}
