//! The API's enumerations: colours, chat rooms, speeds, variants and game statuses.

use std::fmt;
use std::ops::Not;
use std::time::Duration;

use serde::ser::SerializeMap;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Color {
    White,
    Black,
}

impl Not for Color {
    type Output = Self;

    fn not(self) -> Self {
        match self {
            Self::White => Self::Black,
            Self::Black => Self::White,
        }
    }
}

/// The colour that a challenger asks for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ColorChoice {
    White,
    Black,
    #[default]
    Random,
}

/// One of a game's two chats.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Room {
    Player,
    /// Also stands for any unknown room, so that a spectator is never mistaken for a player.
    #[default]
    Spectator,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Speed {
    UltraBullet,
    Bullet,
    Blitz,
    Rapid,
    Classical,
    /// Includes games with no clock at all.
    Correspondence,
    #[default]
    #[serde(other)]
    Unknown,
}

/// The time that a clock gives each side for forty moves.
pub fn game_length(limit: Duration, increment: Duration) -> Duration {
    limit.saturating_add(increment.saturating_mul(40))
}

impl Speed {
    /// The class of a clock, judged by its [`game_length`].
    pub fn of_clock(limit: Duration, increment: Duration) -> Self {
        match game_length(limit, increment).as_secs() {
            0..30 => Self::UltraBullet,
            30..180 => Self::Bullet,
            180..480 => Self::Blitz,
            480..1500 => Self::Rapid,
            1500..21_600 => Self::Classical,
            _ => Self::Correspondence,
        }
    }

    /// The name shown to people, which is also the `name` of a `perf`.
    pub fn name(self) -> &'static str {
        match self {
            Self::UltraBullet => "UltraBullet",
            Self::Bullet => "Bullet",
            Self::Blitz => "Blitz",
            Self::Rapid => "Rapid",
            Self::Classical => "Classical",
            Self::Correspondence => "Correspondence",
            Self::Unknown => "Unknown",
        }
    }
}

/// Written as `{key, name, short}`; read from that or from the bare key.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Variant {
    #[default]
    Standard,
    FromPosition,
    /// Any variant that the bot does not play.
    Other,
}

impl Variant {
    pub fn key(self) -> &'static str {
        self.names()[0]
    }

    fn names(self) -> [&'static str; 3] {
        match self {
            Self::Standard => ["standard", "Standard", "Std"],
            Self::FromPosition => ["fromPosition", "From Position", "FEN"],
            Self::Other => ["other", "Other", "Other"],
        }
    }
}

impl Serialize for Variant {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(["key", "name", "short"].into_iter().zip(self.names()))
    }
}

impl<'de> Deserialize<'de> for Variant {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let value = Value::deserialize(deserializer)?;
        let key = value.get("key").unwrap_or(&value).as_str();
        let known =
            [Self::Standard, Self::FromPosition].into_iter().find(|variant| Some(variant.key()) == key);
        Ok(known.unwrap_or(Self::Other))
    }
}

/// A game's status. Serialised as its name, and parsed from either the name or `{id, name}`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Status {
    Created = 10,
    #[default]
    Started = 20,
    Aborted = 25,
    Mate = 30,
    Resign = 31,
    Stalemate = 32,
    /// A player left. A fallen flag is [`Status::OutOfTime`].
    Timeout = 33,
    Draw = 34,
    OutOfTime = 35,
    Cheat = 36,
    NoStart = 37,
    /// Also any status that we do not know.
    UnknownFinish = 38,
    InsufficientMaterialClaim = 39,
    VariantEnd = 60,
}

impl Status {
    const NAMES: [(Self, &'static str); 14] = [
        (Self::Created, "created"),
        (Self::Started, "started"),
        (Self::Aborted, "aborted"),
        (Self::Mate, "mate"),
        (Self::Resign, "resign"),
        (Self::Stalemate, "stalemate"),
        (Self::Timeout, "timeout"),
        (Self::Draw, "draw"),
        (Self::OutOfTime, "outoftime"),
        (Self::Cheat, "cheat"),
        (Self::NoStart, "noStart"),
        (Self::UnknownFinish, "unknownFinish"),
        (Self::InsufficientMaterialClaim, "insufficientMaterialClaim"),
        (Self::VariantEnd, "variantEnd"),
    ];

    pub fn from_name(name: &str) -> Self {
        Self::NAMES
            .iter()
            .find(|(_, known)| *known == name)
            .map_or(Self::UnknownFinish, |&(status, _)| status)
    }

    pub fn name(self) -> &'static str {
        Self::NAMES.iter().find(|(status, _)| *status == self).map_or("unknownFinish", |&(_, name)| name)
    }

    pub fn is_over(self) -> bool {
        !matches!(self, Self::Created | Self::Started)
    }

    /// Writes the `{id, name}` form.
    pub(super) fn serialize_with_id<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(Some(2))?;
        map.serialize_entry("id", &(*self as u8))?;
        map.serialize_entry("name", self.name())?;
        map.end()
    }
}

impl fmt::Display for Status {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}

impl Serialize for Status {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

impl<'de> Deserialize<'de> for Status {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let value = Value::deserialize(deserializer)?;
        Ok(value.get("name").unwrap_or(&value).as_str().map(Self::from_name).unwrap_or_default())
    }
}
