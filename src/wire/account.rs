//! Replies about an account and its token, and the body of a refusal.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{BOT_TITLE, GameInfo, UserId, lenient};

/// The reply to `GET /api/account`, and a line of `GET /api/bot/online`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Account {
    pub id: UserId,
    #[serde(default, deserialize_with = "lenient::name")]
    pub username: String,
    #[serde(default, deserialize_with = "lenient::name", skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    #[serde(default, deserialize_with = "lenient::or_default", skip_serializing_if = "Option::is_none")]
    pub profile: Option<Profile>,
}

impl Account {
    pub fn is_bot(&self) -> bool {
        self.title.as_deref() == Some(BOT_TITLE)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Profile {
    #[serde(default, deserialize_with = "lenient::or_default")]
    pub bio: String,
}

/// An item of the reply to `GET /api/users/status`.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
pub struct UserStatus {
    pub id: UserId,
    #[serde(default, deserialize_with = "lenient::name")]
    pub title: Option<String>,
    #[serde(default, deserialize_with = "lenient::or_default")]
    pub online: bool,
}

/// The reply to `GET /api/account/preferences`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Preferences {
    pub prefs: Prefs,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Prefs {
    /// 1 never, 2 in casual games, 3 always.
    #[serde(default, deserialize_with = "lenient::or_default")]
    pub takeback: u8,
    /// Who may challenge: 1 nobody, 2 those of a near rating, 3 friends, 4 registered users, 5 anybody.
    #[serde(default, deserialize_with = "lenient::or_default", skip_serializing_if = "Option::is_none")]
    pub challenge: Option<u8>,
}

impl Preferences {
    /// Whether takebacks are possible in casual games.
    pub fn allows_takebacks(self) -> bool {
        self.prefs.takeback >= 2
    }

    /// Whether takebacks are turned off. If the server omits the preference, both this and `allows_takebacks`
    /// are false.
    pub fn forbids_takebacks(self) -> bool {
        self.prefs.takeback == 1
    }

    /// Whether takebacks are possible in casual games and not in rated ones.
    pub fn allows_takebacks_only_if_casual(self) -> bool {
        self.prefs.takeback == 2
    }
}

/// The reply to `GET /api/account/playing`. The list is capped, so absence from it proves nothing.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Playing {
    #[serde(deserialize_with = "lenient::items")]
    pub now_playing: Vec<GameInfo>,
    #[serde(default, deserialize_with = "lenient::or_default")]
    pub nb_my_turn: usize,
}

/// What `POST /api/token/test` says of a valid token.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct TokenInfo {
    pub user_id: UserId,
    /// The token's scopes, separated by commas.
    #[serde(default, deserialize_with = "lenient::or_default")]
    pub scopes: String,
    /// Milliseconds since 1970, or `None` for never.
    #[serde(default, deserialize_with = "lenient::or_default")]
    pub expires: Option<u64>,
}

impl TokenInfo {
    pub fn has_scope(&self, scope: &str) -> bool {
        self.scopes.split(',').any(|held| held.trim() == scope)
    }
}

/// The body of a reply that is not a success.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ErrorReply {
    /// Text, or an object with a message for each field of a form.
    pub error: Value,
    #[serde(default, deserialize_with = "lenient::or_default", skip_serializing_if = "Option::is_none")]
    pub ratelimit: Option<RateLimit>,
}

/// A limit that was reached, and how long it lasts.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct RateLimit {
    #[serde(default, deserialize_with = "lenient::or_default")]
    pub key: String,
    #[serde(default, deserialize_with = "lenient::or_default")]
    pub seconds: u64,
}

/// The reply to a command that the server accepted. It does not prove that the command had any effect.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Done {
    pub ok: bool,
}
