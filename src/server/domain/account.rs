//! Accounts and their names.
//!
//! An account's id is its first name in lower case (`guest-4821` for a visitor), and never changes. So a guest who takes a name keeps
//! their games, and all that the bot remembers of them.

use std::str::FromStr;
use std::sync::Arc;

use serde::Serialize;

use super::rating::Rating;
use crate::wire::{BOT_TITLE, UserId};

/// The account of the built-in bot, and the one that the page challenges.
pub const BOT_NAME: &str = "TrapBot";

const GUEST_PREFIX: &str = "Guest-";

/// Names that mean something else in a route or in the chat.
const RESERVED: [&str; 3] = ["ai", "open", "lichess"];

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// Made by the page, and held by a cookie.
    Guest,
    /// A guest who has chosen a name and a password.
    Member,
    /// Made by the operator.
    Person,
    /// Made by the operator, for a program.
    Bot,
}

impl Kind {
    pub const ALL: [Self; 4] = [Self::Guest, Self::Member, Self::Person, Self::Bot];

    pub fn word(self) -> &'static str {
        match self {
            Self::Guest => "guest",
            Self::Member => "member",
            Self::Person => "person",
            Self::Bot => "bot",
        }
    }

    /// Whether the operator has vouched for the account. Anybody can become a guest or a member.
    pub fn is_trusted(self) -> bool {
        matches!(self, Self::Person | Self::Bot)
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Account {
    pub id: UserId,
    pub name: Arc<str>,
    pub kind: Kind,
    pub rating: Rating,
    pub banned: bool,
}

impl Account {
    /// Takes the seats of every account that has been deleted. No name gives this id.
    pub const DELETED: &str = "_deleted";

    pub fn new(name: &Name, kind: Kind) -> Self {
        Self { id: name.id, name: name.text.as_str().into(), kind, rating: Rating::NEW, banned: false }
    }

    /// A guest with a random number of so many digits, which may be taken already.
    pub fn guest(digits: usize) -> Option<Self> {
        let number: String = (0..digits).map(|_| fastrand::digit(10)).collect();
        let text = format!("{GUEST_PREFIX}{number}");
        Some(Self::new(&Name { id: text.parse().ok()?, text }, Kind::Guest))
    }

    pub fn title(&self) -> Option<String> {
        (self.kind == Kind::Bot).then(|| BOT_TITLE.to_owned())
    }

    /// Whether this only stands in a game for an account that has been deleted.
    pub fn is_deleted(&self) -> bool {
        self.id.as_str() == Self::DELETED
    }

    /// Whether this is [`BOT_NAME`], which has a fixed rating for each level and none of its own.
    pub fn is_house_bot(&self) -> bool {
        self.id.as_str().eq_ignore_ascii_case(BOT_NAME)
    }
}

/// A name that an account may be given.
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

    /// Reads a name that a visitor chooses, who must not pass for the bot, a guest or the site.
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
