//! The `[matchmaking]` table: which bots an idle bot challenges.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{InvalidSetting, value, within};
use crate::wire::{TimeControl, UserId};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Matchmaking {
    /// Bots that play Trap Chess. With none, matchmaking is off.
    pub opponents: Vec<UserId>,
    /// How long the bot must have been without a real-time game.
    #[serde(deserialize_with = "value::duration")]
    pub idle: Duration,
    #[serde(deserialize_with = "value::clock", serialize_with = "value::clock_text")]
    pub clock: TimeControl,
}

impl Default for Matchmaking {
    fn default() -> Self {
        let clock = TimeControl::Clock { limit: Duration::from_secs(300), increment: Duration::from_secs(3) };
        Self { opponents: Vec::new(), idle: Duration::from_secs(600), clock }
    }
}

impl Matchmaking {
    pub(super) fn validate(&self) -> Result<(), InvalidSetting> {
        within("matchmaking.idle", self.idle, Duration::from_secs(1), Duration::from_secs(24 * 3600))
    }
}
