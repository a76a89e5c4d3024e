//! Challenges and the reasons for declining them.

use std::fmt;
use std::time::Duration;

use serde::{Deserialize, Serialize, Serializer};

use super::{Color, ColorChoice, GameId, Perf, Player, Speed, Variant, lenient};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Challenge {
    /// Becomes the id of the game.
    pub id: GameId,
    #[serde(default, deserialize_with = "lenient::or_default")]
    pub url: String,
    #[serde(default, deserialize_with = "lenient::or_default")]
    pub status: ChallengeStatus,
    /// `None` when anonymous.
    #[serde(default, deserialize_with = "lenient::or_default")]
    pub challenger: Option<Player>,
    #[serde(default, deserialize_with = "lenient::or_default")]
    pub dest_user: Option<Player>,
    #[serde(default)]
    pub variant: Variant,
    #[serde(default, deserialize_with = "lenient::or_default")]
    pub rated: bool,
    #[serde(default, deserialize_with = "lenient::or_default")]
    pub speed: Speed,
    #[serde(default, deserialize_with = "lenient::or_default", serialize_with = "TimeControl::with_label")]
    pub time_control: TimeControl,
    /// The colour that the challenger asked for.
    #[serde(default, deserialize_with = "lenient::or_default")]
    pub color: ColorChoice,
    /// The colour that the challenger gets.
    #[serde(default, deserialize_with = "lenient::or_default", skip_serializing_if = "Option::is_none")]
    pub final_color: Option<Color>,
    #[serde(default, deserialize_with = "lenient::or_default")]
    pub perf: Perf,
    #[serde(default, deserialize_with = "lenient::or_default", skip_serializing_if = "Option::is_none")]
    pub initial_fen: Option<String>,
    #[serde(default, deserialize_with = "lenient::or_default", skip_serializing_if = "Option::is_none")]
    pub rematch_of: Option<GameId>,
    /// Present in an open challenge, which anybody with the link can accept. Only serialised, never parsed.
    #[serde(flatten, skip_deserializing)]
    pub open_links: Option<OpenLinks>,
    /// `in` or `out`, in replies only; events leave it out.
    #[serde(default, deserialize_with = "lenient::or_default", skip_serializing_if = "Option::is_none")]
    pub direction: Option<String>,
    /// Restrictions such as `noAbort`.
    #[serde(default, deserialize_with = "lenient::or_default", skip_serializing_if = "Vec::is_empty")]
    pub rules: Vec<String>,
    #[serde(default, deserialize_with = "lenient::or_default", skip_serializing_if = "Option::is_none")]
    pub decline_reason: Option<String>,
    #[serde(default, deserialize_with = "lenient::or_default", skip_serializing_if = "Option::is_none")]
    pub decline_reason_key: Option<String>,
    /// The rule set that the server itself will enforce. Lichess never sends it.
    #[serde(default, deserialize_with = "lenient::or_default", skip_serializing_if = "Option::is_none")]
    pub trap_rules: Option<String>,
    /// The level that the challenger asks of a bot.
    #[serde(default, deserialize_with = "lenient::or_default", skip_serializing_if = "Option::is_none")]
    pub trap_level: Option<u8>,
}

impl Challenge {
    /// A casual standard challenge with no players set, as a base for struct update syntax.
    pub fn new(id: GameId, time_control: TimeControl) -> Self {
        Self {
            id,
            url: String::new(),
            status: ChallengeStatus::Created,
            challenger: None,
            dest_user: None,
            variant: Variant::Standard,
            rated: false,
            speed: time_control.speed(),
            time_control,
            color: ColorChoice::Random,
            final_color: None,
            perf: time_control.speed().into(),
            initial_fen: None,
            rematch_of: None,
            open_links: None,
            direction: None,
            rules: Vec::new(),
            decline_reason: None,
            decline_reason_key: None,
            trap_rules: None,
            trap_level: None,
        }
    }
}

/// The links that accept an open challenge with one colour.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct OpenLinks {
    url_white: String,
    url_black: String,
    /// Lichess lists here who may accept. Empty means anybody.
    open: serde_json::Map<String, serde_json::Value>,
}

impl OpenLinks {
    pub fn new(url: &str) -> Self {
        let [url_white, url_black] = ["white", "black"].map(|color| format!("{url}?color={color}"));
        Self { url_white, url_black, open: serde_json::Map::new() }
    }
}

/// The reply to `GET /api/challenge`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ChallengeList {
    #[serde(rename = "in", default, deserialize_with = "lenient::items")]
    pub incoming: Vec<Challenge>,
    #[serde(rename = "out", default, deserialize_with = "lenient::items")]
    pub outgoing: Vec<Challenge>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum ChallengeStatus {
    #[default]
    Created,
    Offline,
    Canceled,
    Declined,
    Accepted,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum TimeControl {
    Clock {
        #[serde(with = "lenient::seconds")]
        limit: Duration,
        #[serde(default, with = "lenient::seconds")]
        increment: Duration,
    },
    Correspondence {
        days_per_turn: u32,
    },
    Unlimited,
    #[default]
    #[serde(other)]
    Unknown,
}

impl TimeControl {
    pub fn speed(self) -> Speed {
        match self {
            Self::Clock { limit, increment } => Speed::of_clock(limit, increment),
            Self::Correspondence { .. } | Self::Unlimited => Speed::Correspondence,
            Self::Unknown => Speed::Unknown,
        }
    }

    /// Serialises the time control, adding a `show` field such as `5+3` for a clock.
    fn with_label<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut fields = serde_json::json!(self);
        if let Self::Clock { .. } = self {
            fields["show"] = self.to_string().into();
        }
        fields.serialize(serializer)
    }
}

/// `5+3` for minutes and seconds of increment, `3d` for days a move, or a word.
impl fmt::Display for TimeControl {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Clock { limit, increment } => {
                write!(formatter, "{}+{}", limit.as_secs_f32() / 60.0, increment.as_secs())
            }
            Self::Correspondence { days_per_turn } => write!(formatter, "{days_per_turn}d"),
            Self::Unlimited => formatter.write_str("unlimited"),
            Self::Unknown => formatter.write_str("unknown"),
        }
    }
}

/// Why a challenge is declined. `Rated`, `Casual` and `Standard` name what is wanted instead.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum DeclineReason {
    #[default]
    Generic,
    Later,
    TooFast,
    TooSlow,
    TimeControl,
    Rated,
    Casual,
    Standard,
    Variant,
    NoBot,
    OnlyBot,
    /// The challenger's last games were all aborted. Only the built-in server knows this reason and the three
    /// after it: see [`DeclineReason::on_lichess`].
    TooManyAborts,
    /// The challenger has left too many games without a clock unfinished.
    TooManyUnfinished,
    /// The challenger already has as many games as one opponent may.
    AlreadyPlaying,
    /// The bot plays no rematches.
    NoRematch,
}

impl DeclineReason {
    const KEYS: [(Self, &'static str); 15] = [
        (Self::Generic, "generic"),
        (Self::Later, "later"),
        (Self::TooFast, "tooFast"),
        (Self::TooSlow, "tooSlow"),
        (Self::TimeControl, "timeControl"),
        (Self::Rated, "rated"),
        (Self::Casual, "casual"),
        (Self::Standard, "standard"),
        (Self::Variant, "variant"),
        (Self::NoBot, "noBot"),
        (Self::OnlyBot, "onlyBot"),
        (Self::TooManyAborts, "trapTooManyAborts"),
        (Self::TooManyUnfinished, "trapTooManyUnfinished"),
        (Self::AlreadyPlaying, "trapAlreadyPlaying"),
        (Self::NoRematch, "trapNoRematch"),
    ];

    /// The closest reason that Lichess and its clients know.
    pub fn on_lichess(self) -> Self {
        match self {
            Self::TooManyAborts | Self::TooManyUnfinished | Self::AlreadyPlaying | Self::NoRematch => {
                Self::Later
            }
            known => known,
        }
    }

    /// Reads a key in any letter case; an unknown one is `Generic`.
    pub fn from_key(key: &str) -> Self {
        let known = Self::KEYS.iter().find(|(_, known)| known.eq_ignore_ascii_case(key));
        known.map_or(Self::Generic, |&(reason, _)| reason)
    }

    /// The key as a request spells it. Events give it in lower case.
    pub fn key(self) -> &'static str {
        Self::KEYS.iter().find(|(reason, _)| *reason == self).map_or("generic", |&(_, key)| key)
    }
}
