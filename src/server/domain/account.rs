//! Accounts and their names.
//!
//! An account's id is its original name in lower case (`guest-4821` for a guest), and never changes. So a
//! guest who registers a name keeps their games, and the bot's memory of them.

use std::str::FromStr;
use std::sync::Arc;

use serde::Serialize;

use super::rating::Rating;
use crate::wire::{BOT_TITLE, UserId};

/// The name of the built-in bot's account, which the page sends its challenges to.
pub const BOT_NAME: &str = "TrapBot";

const GUEST_PREFIX: &str = "Guest-";

/// Names that mean something else in a route or in the chat.
const RESERVED: [&str; 3] = ["ai", "open", "lichess"];

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum AccountKind {
    /// Created anonymously by the page, and identified only by a cookie.
    Guest,
    /// A guest who has chosen a name and a password.
    Member,
    /// A person's account that the operator created with `trapchess token`.
    Person,
    /// A program's account that the operator created with `trapchess token`.
    Bot,
}

impl AccountKind {
    pub const ALL: [Self; 4] = [Self::Guest, Self::Member, Self::Person, Self::Bot];

    pub fn word(self) -> &'static str {
        match self {
            Self::Guest => "guest",
            Self::Member => "member",
            Self::Person => "person",
            Self::Bot => "bot",
        }
    }

    /// Whether the operator created the account. Guests and members are not trusted, since anybody can become
    /// one.
    pub fn is_trusted(self) -> bool {
        matches!(self, Self::Person | Self::Bot)
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Account {
    pub id: UserId,
    pub name: Arc<str>,
    pub kind: AccountKind,
    pub rating: Rating,
    pub banned: bool,
}

impl Account {
    /// The id of the placeholder account that replaces a deleted player in stored games. No valid name maps
    /// to this id.
    pub const DELETED: &str = "_deleted";

    pub fn new(name: &Name, kind: AccountKind) -> Self {
        Self { id: name.id, name: name.text.as_str().into(), kind, rating: Rating::NEW, banned: false }
    }

    /// A guest whose name ends in `digits` random digits. The name may be taken already.
    pub fn guest(digits: usize) -> Option<Self> {
        let number: String = (0..digits).map(|_| fastrand::digit(10)).collect();
        let text = format!("{GUEST_PREFIX}{number}");
        Some(Self::new(&Name { id: text.parse().ok()?, text }, AccountKind::Guest))
    }

    pub fn title(&self) -> Option<String> {
        (self.kind == AccountKind::Bot).then(|| BOT_TITLE.to_owned())
    }

    /// Whether this is the placeholder for a deleted player.
    pub fn is_deleted(&self) -> bool {
        self.id.as_str() == Self::DELETED
    }

    /// Whether this is the account [`BOT_NAME`]. It has a fixed rating for each level instead of a rating of
    /// its own.
    pub fn is_builtin_bot(&self) -> bool {
        self.id.as_str().eq_ignore_ascii_case(BOT_NAME)
    }
}

/// A validated account name.
#[derive(Debug, Clone)]
pub struct Name {
    id: UserId,
    text: String,
}

/// Why an account cannot have a name.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum InvalidName {
    #[error("a name has 2 to 30 letters, digits, hyphens or underscores, and starts with a letter or digit")]
    Spelling,
    #[error("the server keeps this name for its own use; choose another")]
    Reserved,
}

impl Name {
    pub fn of_the_bot() -> Self {
        BOT_NAME.parse().expect("the bot's name is a valid name")
    }

    /// Parses a name that a visitor wants to register, and rejects names that imitate the bot, a guest or the
    /// site's staff.
    pub fn chosen(text: &str) -> Result<Self, InvalidName> {
        let name: Self = text.parse()?;
        let letters = name.id.as_str().replace(['-', '_'], "").replace('0', "o");
        let stem = letters.trim_end_matches(|letter: char| letter.is_ascii_digit() || letter == 'o');
        let site = ["guest", "anonymous", "deleted", "server", "admin", "operator", "trapchess"];
        let poses = letters.starts_with(&BOT_NAME.to_ascii_lowercase()) || site.contains(&stem);
        if poses { Err(InvalidName::Reserved) } else { Ok(name) }
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// Whether this is [`BOT_NAME`], in any letter case.
    pub fn is_the_bots(&self) -> bool {
        self.text.eq_ignore_ascii_case(BOT_NAME)
    }
}

impl FromStr for Name {
    type Err = InvalidName;

    fn from_str(text: &str) -> Result<Self, InvalidName> {
        let text = text.trim();
        let id: UserId = text.parse().map_err(|_| InvalidName::Spelling)?;
        if !(2..=30).contains(&text.len()) || text.starts_with(['-', '_']) {
            return Err(InvalidName::Spelling);
        }
        if RESERVED.contains(&id.as_str()) || id.as_str().starts_with(&GUEST_PREFIX.to_ascii_lowercase()) {
            return Err(InvalidName::Reserved);
        }
        Ok(Self { id, text: text.to_owned() })
    }
}
