//! The `[serve]` table of the configuration.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::num::NonZeroU32;
use std::str::FromStr;
use std::time::Duration;

use axum::http::Uri;
use serde::{Deserialize, Deserializer, de};

/// Where the server listens and whom it believes.
#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// Unset means [`Listen::DEFAULT`], or a free port if that is busy.
    pub listen: Option<Listen>,
    /// The address that visitors type, when that has a host name.
    pub public_url: Option<PublicUrl>,
    /// The reverse proxies whose `X-Forwarded-For` is believed.
    pub trusted_proxies: Vec<IpAddr>,
    /// What one visitor may use.
    pub limits: Limits,
}

/// The `[serve.limits]` table. The built-in bot is exempt from all of it.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Limits {
    /// For each account, and for each address without one. Five seconds' worth may come at once.
    pub requests_per_second: NonZeroU32,
    /// New guests from one address in an hour.
    pub guests_per_address: NonZeroU32,
    /// Running games and open challenges together.
    pub games_per_guest: NonZeroU32,
    /// Open streams of all kinds.
    pub streams_per_guest: NonZeroU32,
    /// As `games_per_guest`, for accounts made by `trapchess token`.
    pub games_per_account: NonZeroU32,
    /// Open connections from one address that is not a trusted proxy or the server's own.
    pub connections_per_address: NonZeroU32,
    /// How long a guest may be away before the game ends.
    #[serde(deserialize_with = "duration")]
    pub guest_absence: Duration,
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
            guest_absence: Duration::from_secs(600),
        }
    }
}

fn duration<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Duration, D::Error> {
    let text = String::deserialize(deserializer)?;
    humantime::parse_duration(text.trim())
        .ok()
        .filter(|duration| (1..=365 * 86_400).contains(&duration.as_secs()))
        .ok_or_else(|| de::Error::custom(format!("{text:?} is not a time from \"1s\" to \"365d\"")))
}

/// A value that `[serve]` cannot take.
#[derive(Debug, thiserror::Error)]
pub enum Invalid {
    #[error("{0:?} is not an address to listen on; write it like 127.0.0.1:8642")]
    Listen(String),
    #[error("{0:?} is not a site's address; write it like https://chess.example.org, without a path")]
    PublicUrl(String),
}

/// An address to listen on. A bare port, or `localhost:PORT`, means the loopback interface.
#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[serde(try_from = "String")]
pub struct Listen(pub SocketAddr);

impl Listen {
    /// Where the server listens unless told otherwise.
    pub const DEFAULT: Self = Self(SocketAddr::new(IpAddr::V4(Ipv4Addr::LOCALHOST), 8642));
}

impl FromStr for Listen {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        let address = crate::wire::listen_address(text, Self::DEFAULT.0.port());
        address.map(Self).ok_or_else(|| Invalid::Listen(text.to_owned()))
    }
}

impl TryFrom<String> for Listen {
    type Error = Invalid;

    fn try_from(text: String) -> Result<Self, Invalid> {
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

impl TryFrom<String> for PublicUrl {
    type Error = Invalid;

    fn try_from(text: String) -> Result<Self, Invalid> {
        let lower = text.trim().trim_end_matches('/').to_ascii_lowercase();
        let origin = if lower.contains("://") { lower } else { format!("https://{lower}") };
        let host = origin.parse::<Uri>().ok().and_then(|uri| {
            let plain = matches!(uri.scheme_str()?, "http" | "https") && uri.path_and_query()? == "/";
            Some(uri.host()?.to_owned()).filter(|host| plain && !host.is_empty() && !origin.contains('@'))
        });
        host.map(|host| Self { origin, host }).ok_or(Invalid::PublicUrl(text))
    }
}
