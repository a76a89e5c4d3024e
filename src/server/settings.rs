//! The `[serve]` table of the configuration.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::num::NonZeroU32;
use std::str::FromStr;
use std::time::Duration;

use axum::http::Uri;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::auth::Caller;
use super::domain::AccountKind;
use crate::convert::parse_duration;

/// The `[serve]` table: where the server listens, which proxies it trusts, and who may use it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// Unset means [`Listen::DEFAULT`], or a free port if that is busy.
    pub listen: Option<Listen>,
    /// The URL that visitors open. It is needed if they use a host name rather than an IP address.
    pub public_url: Option<PublicUrl>,
    /// The reverse proxies whose `X-Forwarded-For` header is trusted.
    pub trusted_proxies: Vec<IpAddr>,
    /// Who may choose a name and a password.
    pub registration: Registration,
    /// Whether the site is closed to guests and anonymous visitors.
    pub members_only: bool,
    /// What one visitor may use.
    pub limits: Limits,
}

impl Settings {
    /// The site's base URL, for a server that listens at `address`.
    pub fn site(&self, address: SocketAddr) -> String {
        let public = self.public_url.as_ref();
        public.map_or_else(|| format!("http://{}", reachable(address)), |url| url.origin.clone())
    }
}

/// Replaces a wildcard address such as `0.0.0.0`, which a client cannot connect to, with loopback.
pub fn reachable(address: SocketAddr) -> SocketAddr {
    match address.ip() {
        IpAddr::V4(ip) if ip.is_unspecified() => (Ipv4Addr::LOCALHOST, address.port()).into(),
        IpAddr::V6(ip) if ip.is_unspecified() => (Ipv6Addr::LOCALHOST, address.port()).into(),
        _ => address,
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Registration {
    #[default]
    Open,
    /// Only with a link from `trapchess accounts invite`.
    Invite,
    Closed,
}

/// The `[serve.limits]` table. The built-in bot is exempt from all of it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Limits {
    /// The rate limit for each account, and for each address's anonymous requests. The burst is five seconds'
    /// worth.
    pub requests_per_second: NonZeroU32,
    /// New guests from one address in an hour.
    pub guests_per_address: NonZeroU32,
    /// A guest's running games and open challenges together.
    pub games_per_guest: NonZeroU32,
    /// A guest's open streams of all kinds.
    pub streams_per_guest: NonZeroU32,
    /// As `games_per_guest`, for accounts made by `trapchess token`.
    pub games_per_account: NonZeroU32,
    /// Open connections from one address that is not a trusted proxy or the server's own.
    pub connections_per_address: NonZeroU32,
    /// How long a guest may be disconnected before their game ends. If unset, the limit depends on the time
    /// control.
    #[serde(deserialize_with = "duration")]
    pub guest_absence: Option<Duration>,
    /// Not a key of this table: it is copied from `[challenges]`.
    #[serde(skip)]
    pub bot_slots: BotSlots,
    /// Not a key of this table: it is copied from `[clock]` and `[referee]`.
    #[serde(skip)]
    pub bot_limits: Option<BotLimits>,
}

/// The limits that the site's bot sets in its own games. The bot enforces them, and the page announces them.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct BotLimits {
    /// How many takebacks a person may have in one game.
    pub takebacks: u32,
    /// How long the bot waits for the first move of an absent player.
    pub abort_after: Duration,
    /// Whether `abort_after` also applies to a player who is present.
    pub abort_if_present: bool,
    /// How long a game without a clock may stand still.
    pub max_idle: Duration,
}

/// How many games the site's bot plays at once, which visitors have to share.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct BotSlots {
    pub real_time: usize,
    pub correspondence: usize,
}

impl Default for Limits {
    fn default() -> Self {
        let count = |count| NonZeroU32::new(count).unwrap_or(NonZeroU32::MIN);
        Self {
            requests_per_second: count(50),
            guests_per_address: count(30),
            games_per_guest: count(3),
            streams_per_guest: count(8),
            games_per_account: count(64),
            connections_per_address: count(256),
            guest_absence: None,
            bot_slots: BotSlots::default(),
            bot_limits: None,
        }
    }
}

/// A member may have this many times as many games as a guest, since correspondence games accumulate.
const MEMBER_GAMES_FACTOR: usize = 4;

impl Limits {
    /// The caller's limit on running games and open challenges together.
    pub fn max_games(&self, caller: &Caller) -> usize {
        if caller.exempt { usize::MAX } else { self.games_for(caller.account.kind) }
    }

    pub fn games_for(&self, kind: AccountKind) -> usize {
        match kind {
            AccountKind::Guest => self.games_per_guest.get() as usize,
            AccountKind::Member => (self.games_per_guest.get() as usize).saturating_mul(MEMBER_GAMES_FACTOR),
            AccountKind::Person | AccountKind::Bot => self.games_per_account.get() as usize,
        }
    }

    pub fn max_streams(&self, caller: &Caller) -> usize {
        match caller.account.kind {
            AccountKind::Guest => self.streams_per_guest.get() as usize,
            AccountKind::Member => (self.streams_per_guest.get() as usize).saturating_mul(2),
            AccountKind::Person | AccountKind::Bot => {
                self.max_games(caller).saturating_mul(2).saturating_add(2)
            }
        }
    }
}

fn duration<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Duration>, D::Error> {
    let text = String::deserialize(deserializer)?;
    let duration = parse_duration(&text).map_err(de::Error::custom)?;
    if !(1..=365 * 86_400).contains(&duration.as_secs()) {
        return Err(de::Error::custom(format!("{text:?} is not a time from \"1s\" to \"365d\"")));
    }
    Ok(Some(duration))
}

/// A value that `[serve]` cannot take.
#[derive(Debug, thiserror::Error)]
pub enum InvalidSetting {
    #[error("{0:?} is not an address to listen on; write it like 127.0.0.1:8642")]
    Listen(String),
    #[error("{0:?} is not a site's address; write it like https://chess.example.org, without a path")]
    PublicUrl(String),
}

/// An address to listen on. A bare port, or `localhost:PORT`, means the loopback interface.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct Listen(pub SocketAddr);

impl Listen {
    /// Where the server listens unless told otherwise.
    pub const DEFAULT: Self = Self(SocketAddr::new(IpAddr::V4(Ipv4Addr::LOCALHOST), 8642));
}

impl FromStr for Listen {
    type Err = InvalidSetting;

    fn from_str(text: &str) -> Result<Self, InvalidSetting> {
        let address = crate::wire::listen_address(text, Self::DEFAULT.0.port());
        address.map(Self).ok_or_else(|| InvalidSetting::Listen(text.to_owned()))
    }
}

impl TryFrom<String> for Listen {
    type Error = InvalidSetting;

    fn try_from(text: String) -> Result<Self, InvalidSetting> {
        text.parse()
    }
}

/// The scheme, host and port under which the world reaches the server. No scheme means `https`.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(try_from = "String")]
pub struct PublicUrl {
    /// Such as `https://chess.example.org`, without a trailing slash.
    pub origin: String,
    /// Such as `chess.example.org`, without a port.
    pub host: String,
}

impl Serialize for PublicUrl {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.origin)
    }
}

impl TryFrom<String> for PublicUrl {
    type Error = InvalidSetting;

    fn try_from(text: String) -> Result<Self, InvalidSetting> {
        let lower = text.trim().trim_end_matches('/').to_ascii_lowercase();
        let origin = if lower.contains("://") { lower } else { format!("https://{lower}") };
        let host = origin.parse::<Uri>().ok().and_then(|uri| {
            let plain = matches!(uri.scheme_str()?, "http" | "https") && uri.path_and_query()? == "/";
            Some(uri.host()?.to_owned()).filter(|host| plain && !host.is_empty() && !origin.contains('@'))
        });
        host.map(|host| Self { origin, host }).ok_or(InvalidSetting::PublicUrl(text))
    }
}
