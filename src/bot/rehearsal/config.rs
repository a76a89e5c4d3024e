//! The server on which a rehearsal is played, and the operator who plays in it.

use crate::wire::{Capabilities, UserId};

#[derive(Clone, Debug)]
pub struct RehearsalConfig {
    /// The server's address, without a slash at its end.
    pub site: String,
    pub server: Capabilities,
    /// The operator's own account.
    pub operator: UserId,
}

impl RehearsalConfig {
    /// How to allow takebacks for the account called `name`.
    pub(super) fn allow_takebacks(&self, name: impl std::fmt::Display) -> String {
        format!(
            "Signed in as {name}, allow takebacks in casual games{}",
            self.link("preferences/game-behavior")
        )
    }

    /// The end of a sentence about an account's settings: a link to that `page` on Lichess, or else a full stop.
    pub(super) fn link(&self, page: &str) -> String {
        if self.server.is_lichess { format!(":\n{}/account/{page}", self.site) } else { ".".to_owned() }
    }
}
