//! Where a rehearsal is held, and with whom.

use crate::wire::UserId;

#[derive(Clone, Debug)]
pub struct Venue {
    /// The server's address, without a slash at its end.
    pub site: String,
    /// The operator's own account.
    pub operator: UserId,
}

impl Venue {
    /// How to allow takebacks for the account called `name`.
    pub(super) fn allow_takebacks(&self, name: impl std::fmt::Display) -> String {
        let site = &self.site;
        format!(
            "Signed in as {name}, allow takebacks in casual games:\n{site}/account/preferences/game-behavior"
        )
    }
}
