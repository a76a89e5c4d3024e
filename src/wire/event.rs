//! The lines of an account's event stream.

use serde::{Deserialize, Serialize, Serializer};

use super::{Challenge, ChatLine, Color, GameId, Speed, Status, UserId, Variant, lenient};

/// A line of `GET /api/stream/event`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum Event {
    /// Repeated for every running game whenever the stream is opened.
    GameStart {
        game: GameInfo,
    },
    GameFinish {
        game: GameInfo,
    },
    /// A challenge that the account has received or sent.
    Challenge {
        challenge: Box<Challenge>,
        #[serde(default, deserialize_with = "lenient::or_default", skip_serializing_if = "Option::is_none")]
        compat: Option<Compat>,
    },
    ChallengeCanceled {
        challenge: Box<Challenge>,
    },
    ChallengeDeclined {
        challenge: Box<Challenge>,
    },
    /// A command in the chat of a game that is over, whose stream has closed. Lichess never sends it.
    #[serde(rename_all = "camelCase")]
    TrapChat {
        game_id: GameId,
        line: ChatLine,
    },
    #[serde(other)]
    Unknown,
}

/// A game as one of its players sees it, in events and in the list of running games.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct GameInfo {
    /// Written as both `gameId` and `id`, since clients differ in which they read.
    #[serde(flatten, with = "both_ids")]
    pub game_id: GameId,
    /// Serialised for clients that expect it. Never parsed, since on Lichess this id is a secret.
    #[serde(skip_deserializing, skip_serializing_if = "Option::is_none")]
    pub full_id: Option<String>,
    #[serde(default, deserialize_with = "lenient::or_default", skip_serializing_if = "Option::is_none")]
    pub color: Option<Color>,
    /// The current position.
    #[serde(default, deserialize_with = "lenient::or_default")]
    pub fen: String,
    #[serde(default, deserialize_with = "lenient::or_default")]
    pub last_move: String,
    #[serde(default, deserialize_with = "lenient::or_default")]
    pub source: String,
    #[serde(default, serialize_with = "Status::serialize_with_id")]
    pub status: Status,
    #[serde(default)]
    pub variant: Variant,
    #[serde(default, deserialize_with = "lenient::or_default")]
    pub speed: Speed,
    #[serde(default, deserialize_with = "lenient::or_default")]
    pub perf: Speed,
    #[serde(default, deserialize_with = "lenient::or_default")]
    pub rated: bool,
    #[serde(default, deserialize_with = "lenient::or_default")]
    pub has_moved: bool,
    #[serde(default, deserialize_with = "lenient::or_default")]
    pub is_my_turn: bool,
    #[serde(default, deserialize_with = "lenient::or_default")]
    pub opponent: Opponent,
    #[serde(default, deserialize_with = "lenient::or_default", skip_serializing_if = "Option::is_none")]
    pub seconds_left: Option<u32>,
    #[serde(default, deserialize_with = "lenient::or_default", skip_serializing_if = "Option::is_none")]
    pub winner: Option<Color>,
    #[serde(default, deserialize_with = "lenient::or_default", skip_serializing_if = "Option::is_none")]
    pub compat: Option<Compat>,
    #[serde(default, deserialize_with = "lenient::or_default", skip_serializing_if = "Option::is_none")]
    pub trap_rules: Option<String>,
    #[serde(default, deserialize_with = "lenient::or_default", skip_serializing_if = "Option::is_none")]
    pub trap_level: Option<u8>,
}

impl GameInfo {
    /// A running game with only its id set, as a base for struct update syntax.
    pub fn new(game_id: GameId) -> Self {
        Self {
            game_id,
            full_id: None,
            color: None,
            fen: String::new(),
            last_move: String::new(),
            source: String::new(),
            status: Status::Started,
            variant: Variant::Standard,
            speed: Speed::Unknown,
            perf: Speed::Unknown,
            rated: false,
            has_moved: false,
            is_my_turn: false,
            opponent: Opponent::default(),
            seconds_left: None,
            winner: None,
            compat: None,
            trap_rules: None,
            trap_level: None,
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Opponent {
    /// `None` for the AI and for anonymous players.
    #[serde(default, deserialize_with = "lenient::or_default")]
    pub id: Option<UserId>,
    #[serde(default, deserialize_with = "lenient::name")]
    pub username: String,
    #[serde(default, deserialize_with = "lenient::or_default", skip_serializing_if = "Option::is_none")]
    pub rating: Option<u32>,
    /// The level of the server's own AI.
    #[serde(default, deserialize_with = "lenient::or_default", skip_serializing_if = "Option::is_none")]
    pub ai: Option<u8>,
}

/// Whether a game can be played through the Bot API, and through the Board API.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Compat {
    pub bot: bool,
    pub board: bool,
}

mod both_ids {
    use serde::{Deserializer, de};

    use super::{Deserialize, GameId, Serialize, Serializer};

    #[derive(Serialize, Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Ids {
        game_id: Option<GameId>,
        id: Option<GameId>,
    }

    pub fn serialize<S: Serializer>(id: &GameId, serializer: S) -> Result<S::Ok, S::Error> {
        Ids { game_id: Some(*id), id: Some(*id) }.serialize(serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<GameId, D::Error> {
        let ids = Ids::deserialize(deserializer)?;
        ids.game_id.or(ids.id).ok_or_else(|| de::Error::missing_field("gameId"))
    }
}
