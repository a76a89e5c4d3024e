//! Errors in the configuration or the token. No error message contains a secret.

use std::io;
use std::path::PathBuf;

use crate::daemon::InvalidWebhook;
use crate::lichess::InvalidToken;

/// A problem with the configuration or the token that stops the program from starting.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the config file {} does not exist; `trapchess init` with the same options writes it", .0.display())]
    MissingFile(PathBuf),
    #[error("cannot read {}: {cause}{}", path.display(), remedy(cause))]
    Unreadable { path: PathBuf, cause: io::Error },
    #[error("{}: {problem}", path.display())]
    Syntax { path: PathBuf, problem: String },
    /// A key is unknown or has an invalid value. `origin` is the file or environment variable that set the
    /// key.
    #[error("{origin}: `{key}`: {problem}")]
    Invalid { origin: String, key: String, problem: String },
    #[error("there is no home folder to keep games in; set `state_dir` or TRAPCHESS_STATE_DIR")]
    NoStateDirectory,
    /// `advice` says how to create a token on the configured server.
    #[error(
        "no token: put it in {}, or set LICHESS_BOT_TOKEN or `lichess.token_file`; {advice}",
        path.display()
    )]
    NoToken { path: PathBuf, advice: String },
    #[error("{origin} cannot be used: {problem}; put the token there and nothing else; {advice}")]
    BadToken { origin: String, problem: InvalidToken, advice: String },
    #[error("{origin} cannot be used: {problem}")]
    BadWebhook { origin: String, problem: InvalidWebhook },
}

impl Error {
    pub(super) fn is_permission_denied(&self) -> bool {
        matches!(self, Self::Unreadable { cause, .. } if cause.kind() == io::ErrorKind::PermissionDenied)
    }

    /// Whether this error concerns the key `wanted`, or a misspelling of that key.
    pub fn is_about(&self, wanted: &str) -> bool {
        matches!(self, Self::Invalid { key, problem, .. }
            if key.ends_with(wanted) || problem.contains(&format!("`{wanted}`?")))
    }
}

fn remedy(cause: &io::Error) -> &'static str {
    match cause.kind() {
        io::ErrorKind::PermissionDenied => "; if it belongs to the service, run this command with sudo",
        io::ErrorKind::NotFound => "; create it, or correct the path",
        _ => "",
    }
}
