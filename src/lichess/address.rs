//! The base URL of a server.

use std::fmt;
use std::net::{IpAddr, SocketAddr};
use std::str::FromStr;

use reqwest::Url;
use serde::Deserialize;

use super::{PLAY_SCOPE, PREFERENCE_SCOPE};

/// An `http` or `https` URL without a trailing slash, and without anything secret in it.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub struct Address {
    base: String,
    loopback: bool,
}

/// Why some text is not a server's address. The text is left out, since it may hold a password.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}; write the server's address like https://lichess.org")]
pub struct InvalidAddress(String);

impl Address {
    /// Whether the server is on this machine.
    pub fn is_loopback(&self) -> bool {
        self.loopback
    }

    /// Whether the host is lichess.org, whose front end limits the rate of requests.
    pub fn is_lichess(&self) -> bool {
        let url = Url::parse(&self.base).ok();
        let host = url.as_ref().and_then(Url::host_str).unwrap_or_default().trim_end_matches('.');
        host == "lichess.org" || host.ends_with(".lichess.org")
    }

    pub fn is_encrypted(&self) -> bool {
        self.base.starts_with("https:")
    }

    /// The URL of Lichess's page that creates an API token, with the required scopes preselected.
    pub fn token_link(&self) -> String {
        let scopes = format!("scopes[]={PLAY_SCOPE}&scopes[]={PREFERENCE_SCOPE}");
        format!("{self}/account/oauth/token/create?{scopes}&description=trapchess")
    }
}

impl Default for Address {
    fn default() -> Self {
        Self { base: "https://lichess.org".to_owned(), loopback: false }
    }
}

/// The address of a plain HTTP server listening on this machine.
impl From<SocketAddr> for Address {
    fn from(mut socket: SocketAddr) -> Self {
        match socket.ip() {
            IpAddr::V4(ip) if ip.is_unspecified() => socket.set_ip(std::net::Ipv4Addr::LOCALHOST.into()),
            IpAddr::V6(ip) if ip.is_unspecified() => socket.set_ip(std::net::Ipv6Addr::LOCALHOST.into()),
            _ => {}
        }
        Self { base: format!("http://{socket}"), loopback: true }
    }
}

impl FromStr for Address {
    type Err = InvalidAddress;

    /// If the text has no scheme, a loopback host gets `http` and any other host `https`.
    fn from_str(text: &str) -> Result<Self, InvalidAddress> {
        let invalid = |cause: &str| InvalidAddress(cause.to_owned());
        let parse =
            |text: &str| Url::parse(text).map_err(|error| invalid(&format!("it is not a URL ({error})")));
        let text = text.trim();
        let url = if text.contains("://") {
            parse(text)?
        } else {
            let plain = parse(&format!("http://{text}"))?;
            if is_loopback(&plain) { plain } else { parse(&format!("https://{text}"))? }
        };
        if !matches!(url.scheme(), "http" | "https") {
            Err(invalid("it must start with https:// or http://"))
        } else if !url.username().is_empty() || url.password().is_some() {
            Err(invalid("it must not hold a user name or password"))
        } else if url.query().is_some() || url.fragment().is_some() {
            Err(invalid("it must not have a ? or # part"))
        } else {
            Ok(Self { base: url.as_str().trim_end_matches('/').to_owned(), loopback: is_loopback(&url) })
        }
    }
}

impl TryFrom<String> for Address {
    type Error = InvalidAddress;

    fn try_from(text: String) -> Result<Self, InvalidAddress> {
        text.parse()
    }
}

impl fmt::Display for Address {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(&self.base)
    }
}

fn is_loopback(url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
    host == "localhost" || host.parse::<IpAddr>().is_ok_and(|ip| ip.is_loopback() || ip.is_unspecified())
}
