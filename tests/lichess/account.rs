//! The bot's account and token, and the other accounts.

use std::time::Duration;

use super::call::Refused;
use crate::wire::{BOT_TITLE, Player};

pub const BOT_NAME: &str = "TrapBot";

pub fn player(name: &str) -> Player {
    Player { id: name.parse().ok(), name: Some(name.to_owned()), rating: Some(1500), ..Player::default() }
}

/// The account's preference for who may challenge it, with Lichess's numeric codes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Challengers {
    Nobody = 1,
    Friends = 3,
    /// What a new account has, before and after the upgrade.
    Registered = 4,
    Anybody = 5,
}

/// The bot's account. The default is one set up as the manual says.
#[derive(Clone, Debug)]
pub struct Account {
    pub is_bot: bool,
    pub has_played: bool,
    pub bio: String,
    /// 1 never, 2 in casual games, 3 always.
    pub takeback: u8,
    pub challenge: Challengers,
    /// Until then the account shows as online, which lasts for up to 30 seconds after a program has stopped.
    pub online_until: Duration,
    pub revoked: bool,
    /// The token's scopes, separated by commas.
    pub scopes: &'static str,
    /// When the token expires, in milliseconds since 1970.
    pub expires: Option<u128>,
}

impl Default for Account {
    fn default() -> Self {
        Self {
            is_bot: true,
            has_played: false,
            bio: "I play Trap Chess.".to_owned(),
            takeback: 3,
            challenge: Challengers::Anybody,
            online_until: Duration::ZERO,
            revoked: false,
            scopes: "preference:read,bot:play",
            expires: None,
        }
    }
}

impl Account {
    pub fn player(&self) -> Player {
        Player { title: self.is_bot.then(|| BOT_TITLE.to_owned()), ..player(BOT_NAME) }
    }

    /// Refuses the request unless the token has at least one of `scopes`.
    pub(super) fn require(&self, scopes: &[&str]) -> Result<(), Refused> {
        let held = self.scopes.split(',').any(|scope| scopes.contains(&scope));
        held.then_some(()).ok_or(Refused::new(403, "Missing scope"))
    }

    pub(super) fn allows_takebacks(&self, rated: bool) -> bool {
        self.takeback >= if rated { 3 } else { 2 }
    }

    pub(super) fn admits(&self, challenger: Option<&Player>) -> bool {
        match self.challenge {
            Challengers::Anybody => true,
            Challengers::Registered => challenger.is_some(),
            Challengers::Friends | Challengers::Nobody => false,
        }
    }

    pub(super) fn upgrade(&mut self) -> Result<(), Refused> {
        if self.has_played {
            return Err(Refused::new(400, "The account has games"));
        }
        (self.is_bot, self.takeback) = (true, 1);
        Ok(())
    }
}

/// Somebody whom the bot can challenge.
#[derive(Clone, Debug)]
pub struct User {
    pub player: Player,
    pub is_online: bool,
    /// Without one, a bot is left off the list of online bots.
    pub has_biography: bool,
    pub takes_challenges: bool,
    /// Challenging a follower costs no credit.
    pub follows_bot: bool,
    /// Whether this bot has reached its daily limit of games against bots.
    pub is_capped: bool,
}

impl From<Player> for User {
    fn from(player: Player) -> Self {
        Self {
            player,
            is_online: true,
            has_biography: false,
            takes_challenges: true,
            follows_bot: false,
            is_capped: false,
        }
    }
}
