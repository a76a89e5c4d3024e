//! Parses a command from a line of chat.

use crate::bot::Language;
use crate::bot::game::view::GameView;
use crate::engine::Level;
use crate::rules::Square;
use crate::wire::{CHAT_LIMIT, ChatLine, Room, UserId};

/// The name under which the server itself speaks.
const SYSTEM: &str = "lichess";

/// A parsed chat command, and where it came from. It keeps none of the typed text, so nobody can make the bot
/// say it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ChatCommand {
    pub kind: ChatCommandKind,
    pub room: Room,
    pub from_opponent: bool,
}

/// Which chat command was typed, with its argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ChatCommandKind {
    Help,
    Rules,
    Why,
    /// `None` if the argument is not a square.
    WhySquare(Option<Square>),
    Trapped,
    Eval,
    Level,
    SetLevel(Option<Level>),
    /// `!level auto`.
    AutoLevel,
    Stats,
    Review,
    /// `None` if no language was named, or one that the bot does not speak.
    Language(Option<Language>),
    Chess,
    Trap,
    Hint,
    /// `None` toggles the coach.
    Coach(Option<bool>),
    Unknown,
}

impl ChatCommandKind {
    /// Whether the answer to this command may be untrue after the next move.
    pub fn is_about_the_position(self) -> bool {
        matches!(self, Self::Why | Self::WhySquare(Some(_)) | Self::Trapped | Self::Eval | Self::Hint)
    }

    /// Whether using this command shows that the player knows the rule. Newcomers use the others too.
    pub fn shows_knowledge(self) -> bool {
        matches!(
            self,
            Self::Why | Self::WhySquare(_) | Self::Trapped | Self::Chess | Self::Trap | Self::Coach(_)
        )
    }

    /// Whether only the opponent may use this command, and only during the game.
    pub fn is_privileged(self) -> bool {
        matches!(
            self,
            Self::SetLevel(_)
                | Self::AutoLevel
                | Self::Language(Some(_))
                | Self::Chess
                | Self::Trap
                | Self::Hint
                | Self::Coach(_)
        )
    }
}

/// Who wrote a chat line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Speaker {
    Us,
    System,
    Opponent,
    Spectator,
}

impl Speaker {
    pub fn of(line: &ChatLine, view: &GameView) -> Self {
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

impl ChatCommand {
    pub fn read(line: &ChatLine, view: &GameView) -> Option<Self> {
        let from_opponent = match Speaker::of(line, view) {
            Speaker::Us | Speaker::System => return None,
            speaker => speaker == Speaker::Opponent,
        };
        let command = line.text.trim_start().strip_prefix('!')?;
        let command: String =
            command.chars().take(CHAT_LIMIT).map(|letter| letter.to_ascii_lowercase()).collect();
        let mut words = command.split(|letter: char| !letter.is_alphanumeric());
        let name = words.next().filter(|name| !name.is_empty())?;
        let kind = match (name, words.find(|word| !word.is_empty())) {
            ("help" | "commands", _) => ChatCommandKind::Help,
            ("rules" | "rule", _) => ChatCommandKind::Rules,
            ("why", None) => ChatCommandKind::Why,
            // People name the piece too, as in "Nd6".
            ("why", Some(word)) => ChatCommandKind::WhySquare(
                word.get(word.len().saturating_sub(2)..).and_then(|name| name.parse().ok()),
            ),
            ("trapped", _) => ChatCommandKind::Trapped,
            ("eval", _) => ChatCommandKind::Eval,
            ("level", None) => ChatCommandKind::Level,
            ("level", Some("auto" | "adaptive")) => ChatCommandKind::AutoLevel,
            ("stats", _) => ChatCommandKind::Stats,
            ("review", _) => ChatCommandKind::Review,
            // A code such as `pt-BR` is one word here.
            ("lang" | "language", word) => {
                let whole = command.split_whitespace().nth(1).and_then(|code| code.parse().ok());
                ChatCommandKind::Language(whole.or_else(|| word?.parse().ok()))
            }
            ("level", Some(word)) => ChatCommandKind::SetLevel(word.parse().ok()),
            ("chess", _) => ChatCommandKind::Chess,
            ("trap", _) => ChatCommandKind::Trap,
            ("hint", _) => ChatCommandKind::Hint,
            ("coach", Some("on" | "yes")) => ChatCommandKind::Coach(Some(true)),
            ("coach", Some("off" | "no" | "stop")) => ChatCommandKind::Coach(Some(false)),
            ("coach", _) => ChatCommandKind::Coach(None),
            _ => ChatCommandKind::Unknown,
        };
        Some(Self { kind, room: line.room, from_opponent })
    }
}
