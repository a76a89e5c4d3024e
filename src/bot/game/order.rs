//! Reading a command out of a line of chat.

use super::view::View;
use crate::engine::Level;
use crate::rules::Square;
use crate::wire::{CHAT_LIMIT, ChatLine, Room, UserId};

/// The name under which the server itself speaks.
const SYSTEM: &str = "lichess";

/// A command, and whom to answer. It keeps none of what was typed, so nobody can put words in the bot's mouth.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Order {
    pub wish: Wish,
    pub room: Room,
    pub from_opponent: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wish {
    Help,
    Rules,
    Why,
    /// With `None` if what followed is no square.
    WhySquare(Option<Square>),
    Trapped,
    Eval,
    Level,
    SetLevel(Option<Level>),
    Chess,
    Trap,
    Hint,
    /// With `None` to switch over.
    Coach(Option<bool>),
    Unknown,
}

impl Wish {
    /// Whether its answer may be untrue after the next move.
    pub fn is_about_the_position(self) -> bool {
        matches!(self, Self::Why | Self::WhySquare(Some(_)) | Self::Trapped | Self::Eval | Self::Hint)
    }

    /// Whether only the opponent may have it, and only while the game lasts.
    pub fn is_privileged(self) -> bool {
        matches!(self, Self::SetLevel(_) | Self::Chess | Self::Trap | Self::Hint | Self::Coach(_))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Speaker {
    Us,
    System,
    Opponent,
    Spectator,
}

impl Speaker {
    pub fn of(line: &ChatLine, view: &View) -> Self {
        let id = line.username.parse::<UserId>().ok();
        if id == Some(view.account.id) || line.username == view.account.username {
            Self::Us
        } else if line.username.eq_ignore_ascii_case(SYSTEM) {
            Self::System
        } else if line.room == Room::Player || id.is_some() && id == view.record.opponent.id {
            Self::Opponent
        } else {
            Self::Spectator
        }
    }
}

impl Order {
    pub fn read(line: &ChatLine, view: &View) -> Option<Self> {
        let from_opponent = match Speaker::of(line, view) {
            Speaker::Us | Speaker::System => return None,
            speaker => speaker == Speaker::Opponent,
        };
        let command = line.text.trim_start().strip_prefix('!')?;
        let command: String =
            command.chars().take(CHAT_LIMIT).map(|letter| letter.to_ascii_lowercase()).collect();
        let mut words = command.split(|letter: char| !letter.is_alphanumeric());
        let name = words.next().filter(|name| !name.is_empty())?;
        let wish = match (name, words.find(|word| !word.is_empty())) {
            ("help" | "commands", _) => Wish::Help,
            ("rules" | "rule", _) => Wish::Rules,
            ("why", None) => Wish::Why,
            // People name the piece too, as in "Nd6".
            ("why", Some(word)) => {
                Wish::WhySquare(word.get(word.len().saturating_sub(2)..).and_then(|name| name.parse().ok()))
            }
            ("trapped", _) => Wish::Trapped,
            ("eval", _) => Wish::Eval,
            ("level", None) => Wish::Level,
            ("level", Some(word)) => Wish::SetLevel(word.parse().ok()),
            ("chess", _) => Wish::Chess,
            ("trap", _) => Wish::Trap,
            ("hint", _) => Wish::Hint,
            ("coach", Some("on" | "yes")) => Wish::Coach(Some(true)),
            ("coach", Some("off" | "no" | "stop")) => Wish::Coach(Some(false)),
            ("coach", _) => Wish::Coach(None),
            _ => Wish::Unknown,
        };
        Some(Self { wish, room: line.room, from_opponent })
    }
}
