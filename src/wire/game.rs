//! The lines of a game's own stream.

use std::time::Duration;

use serde::{Deserialize, Serialize, Serializer};

use super::{BOT_TITLE, Color, GameId, Room, START_POSITION, Speed, Status, UserId, Variant, lenient};

/// A line of `GET /api/bot/game/stream/{id}`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum GameEvent {
    /// Always the first line.
    GameFull(Box<GameFull>),
    GameState(GameState),
    ChatLine(ChatLine),
    OpponentGone(OpponentGone),
    /// The built-in server has shown the bot's opponent the move `uci` as a hint, after `ply` plies. Lichess
    /// never sends this event.
    TrapHint {
        ply: usize,
        uci: String,
    },
    #[serde(other)]
    Unknown,
}

/// All that is known of a game.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct GameFull {
    pub id: GameId,
    #[serde(default)]
    pub variant: Variant,
    #[serde(default, deserialize_with = "lenient::or_default")]
    pub speed: Speed,
    #[serde(default, deserialize_with = "lenient::or_default")]
    pub perf: Perf,
    #[serde(default, deserialize_with = "lenient::or_default")]
    pub rated: bool,
    /// Milliseconds since 1970.
    #[serde(default, deserialize_with = "lenient::or_default")]
    pub created_at: u64,
    #[serde(default, deserialize_with = "lenient::or_default")]
    pub white: Player,
    #[serde(default, deserialize_with = "lenient::or_default")]
    pub black: Player,
    /// [`START_POSITION`] or a FEN; see [`GameFull::fen`].
    #[serde(default, deserialize_with = "lenient::or_default")]
    pub initial_fen: String,
    /// Absent in correspondence and unlimited games.
    #[serde(default, deserialize_with = "lenient::or_default", skip_serializing_if = "Option::is_none")]
    pub clock: Option<Clock>,
    #[serde(default, deserialize_with = "lenient::or_default", skip_serializing_if = "Option::is_none")]
    pub days_per_turn: Option<u32>,
    #[serde(default, deserialize_with = "lenient::or_default", skip_serializing_if = "Option::is_none")]
    pub tournament_id: Option<String>,
    /// The rule set that the server itself enforces. Lichess never sends it.
    #[serde(default, deserialize_with = "lenient::or_default", skip_serializing_if = "Option::is_none")]
    pub trap_rules: Option<String>,
    /// The level that the challenger asked of a bot.
    #[serde(default, deserialize_with = "lenient::or_default", skip_serializing_if = "Option::is_none")]
    pub trap_level: Option<u8>,
    #[serde(serialize_with = "GameState::serialize_with_type")]
    pub state: GameState,
}

impl GameFull {
    /// The starting position, unless it is the usual one.
    pub fn fen(&self) -> Option<&str> {
        Some(self.initial_fen.as_str()).filter(|fen| !fen.is_empty() && *fen != START_POSITION)
    }

    /// The game's real-time clock, if it has one. Some servers omit `clock`, so a clock is also assumed if
    /// both players have at most six hours left. The larger of the two times is then taken as the initial
    /// time.
    pub fn running_clock(&self) -> Option<Clock> {
        const LONGEST_REAL_TIME: Duration = Duration::from_secs(6 * 3600);
        let initial = self.state.wtime.max(self.state.btime);
        let is_real_time = self.days_per_turn.is_none()
            && self.speed != Speed::Correspondence
            && !initial.is_zero()
            && initial <= LONGEST_REAL_TIME;
        self.clock.or(is_real_time.then_some(Clock { initial, increment: self.state.winc }))
    }

    pub fn player(&self, color: Color) -> &Player {
        match color {
            Color::White => &self.white,
            Color::Black => &self.black,
        }
    }
}

/// The part of a game that changes during play. The prefixes `w` and `b` mean White and Black; on an offer,
/// they name the side that makes it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct GameState {
    /// The whole game in UCI, separated by spaces. It shrinks on a takeback.
    pub moves: String,
    #[serde(default, with = "lenient::millis")]
    pub wtime: Duration,
    #[serde(default, with = "lenient::millis")]
    pub btime: Duration,
    #[serde(default, with = "lenient::millis")]
    pub winc: Duration,
    #[serde(default, with = "lenient::millis")]
    pub binc: Duration,
    #[serde(default)]
    pub status: Status,
    #[serde(default, deserialize_with = "lenient::or_default", skip_serializing_if = "Option::is_none")]
    pub winner: Option<Color>,
    #[serde(default, deserialize_with = "lenient::or_default", skip_serializing_if = "lenient::is_false")]
    pub wdraw: bool,
    #[serde(default, deserialize_with = "lenient::or_default", skip_serializing_if = "lenient::is_false")]
    pub bdraw: bool,
    #[serde(default, deserialize_with = "lenient::or_default", skip_serializing_if = "lenient::is_false")]
    pub wtakeback: bool,
    #[serde(default, deserialize_with = "lenient::or_default", skip_serializing_if = "lenient::is_false")]
    pub btakeback: bool,
    #[serde(default, deserialize_with = "lenient::or_default", skip_serializing_if = "Option::is_none")]
    pub expiration: Option<Expiration>,
}

impl GameState {
    /// What both clocks show in a game without a time limit.
    pub const UNLIMITED: Duration = Duration::from_millis(i32::MAX as u64);

    pub fn time(&self, color: Color) -> Duration {
        if color == Color::White { self.wtime } else { self.btime }
    }

    pub fn increment(&self, color: Color) -> Duration {
        if color == Color::White { self.winc } else { self.binc }
    }

    pub fn offers_draw(&self, color: Color) -> bool {
        if color == Color::White { self.wdraw } else { self.bdraw }
    }

    pub fn offers_takeback(&self, color: Color) -> bool {
        if color == Color::White { self.wtakeback } else { self.btakeback }
    }

    /// Clients expect `type` in the state nested in a `gameFull` too.
    fn serialize_with_type<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        GameEvent::GameState(self.clone()).serialize(serializer)
    }
}

/// A player in a game or challenge. The server's AI has only `ai_level`, and an anonymous player has no field
/// set.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Player {
    #[serde(default, deserialize_with = "lenient::or_default", skip_serializing_if = "Option::is_none")]
    pub id: Option<UserId>,
    #[serde(default, deserialize_with = "lenient::name", skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    #[serde(default, deserialize_with = "lenient::name", skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    #[serde(default, deserialize_with = "lenient::or_default", skip_serializing_if = "Option::is_none")]
    pub rating: Option<u32>,
    /// Serialised even when false, because existing clients of the built-in server may rely on the field.
    #[serde(default, deserialize_with = "lenient::or_default")]
    pub provisional: bool,
    #[serde(default, deserialize_with = "lenient::or_default", skip_serializing_if = "Option::is_none")]
    pub ai_level: Option<u8>,
}

impl Player {
    /// Whether a program plays this side: a BOT account or the server's own AI.
    pub fn is_bot(&self) -> bool {
        self.title.as_deref() == Some(BOT_TITLE) || self.ai_level.is_some()
    }

    /// Whether `user` is this player's id or name, which differ once an account has been renamed.
    pub fn is(&self, user: UserId) -> bool {
        self.id == Some(user)
            || self.name.as_ref().is_some_and(|name| name.eq_ignore_ascii_case(user.as_str()))
    }

    pub fn is_among<'a>(&self, users: impl IntoIterator<Item = &'a UserId>) -> bool {
        users.into_iter().any(|&user| self.is(user))
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Clock {
    #[serde(default, with = "lenient::millis")]
    pub initial: Duration,
    #[serde(default, with = "lenient::millis")]
    pub increment: Duration,
}

/// The rating category of a game.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Perf {
    #[serde(default, deserialize_with = "lenient::name")]
    pub name: String,
    /// A character of Lichess's icon font. The API requires it in a challenge; we have no font, and send "".
    #[serde(default, deserialize_with = "lenient::name")]
    pub icon: String,
}

impl From<Speed> for Perf {
    fn from(speed: Speed) -> Self {
        Self { name: speed.name().to_owned(), icon: String::new() }
    }
}

/// The timer on a first move, in games that have one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Expiration {
    #[serde(default, with = "lenient::millis")]
    pub idle_millis: Duration,
    #[serde(default, with = "lenient::millis")]
    pub millis_to_move: Duration,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ChatLine {
    #[serde(default, deserialize_with = "lenient::or_default")]
    pub room: Room,
    #[serde(default, deserialize_with = "lenient::name")]
    pub username: String,
    /// As the sender typed it: not safe to log unescaped.
    #[serde(default, deserialize_with = "lenient::or_default")]
    pub text: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct OpponentGone {
    #[serde(default, deserialize_with = "lenient::or_default")]
    pub gone: bool,
    #[serde(default, deserialize_with = "lenient::or_default", skip_serializing_if = "Option::is_none")]
    pub claim_win_in_seconds: Option<u32>,
}

/// An item of the reply to `GET /api/bot/game/{id}/chat`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PastChatLine {
    pub user: String,
    pub text: String,
}
