//! A proxy's address, whose user name and password are never shown.

use std::fmt;
use std::str::FromStr;

use hyper_util::client::proxy::matcher::Matcher;
use reqwest::Url;
use secrecy::{ExposeSecret, SecretString};

use super::Address;

const SCHEMES: [&str; 6] = ["http", "https", "socks5", "socks5h", "socks4", "socks4a"];

/// A proxy's URL. Only the scheme, host and port are ever printed.
#[derive(Clone, Debug)]
pub struct Proxy {
    url: SecretString,
    shown: String,
}

/// Why some text is not a proxy's address. The text is left out, since it may hold a password.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}; write the proxy like socks5h://127.0.0.1:1080 or http://host:3128")]
pub struct InvalidProxy(&'static str);

impl Proxy {
    pub(super) fn expose(&self) -> &str {
        self.url.expose_secret()
    }

    /// The printable address of the proxy for `server`: the `configured` proxy, or else the one from the
    /// environment variables. The variables do not apply to a loopback server.
    pub fn describe_for(server: &Address, configured: Option<&Self>) -> Option<String> {
        let from_variables = || {
            let found = Matcher::from_env().intercept(&server.to_string().parse().ok()?)?;
            Some(found.uri().to_string().parse::<Self>().ok()?.shown)
        };
        configured.map(Self::to_string).or_else(|| from_variables().filter(|_| !server.is_loopback()))
    }
}

impl FromStr for Proxy {
    type Err = InvalidProxy;

    /// Text without a scheme means an HTTP proxy.
    fn from_str(text: &str) -> Result<Self, InvalidProxy> {
        const ESCAPE: &str = "it has more than a host and a port, or a password that needs %-escapes";
        let text = text.trim();
        let url = Url::parse(&if text.contains("://") { text.to_owned() } else { format!("http://{text}") });
        let url = url.map_err(|_| InvalidProxy("it is not a URL, or has a password that needs %-escapes"))?;
        let host = url.host_str().filter(|host| !host.is_empty()).ok_or(InvalidProxy("it names no host"))?;
        if !SCHEMES.contains(&url.scheme()) {
            return Err(InvalidProxy(
                "its scheme is none of http, https, socks5, socks5h, socks4 and socks4a",
            ));
        }
        if !["", "/"].contains(&url.path()) || url.query().is_some() || url.fragment().is_some() {
            return Err(InvalidProxy(ESCAPE));
        }
        let port = url.port().map(|port| format!(":{port}")).unwrap_or_default();
        Ok(Self { shown: format!("{}://{host}{port}", url.scheme()), url: url.as_str().into() })
    }
}

impl PartialEq for Proxy {
    fn eq(&self, other: &Self) -> bool {
        self.expose() == other.expose()
    }
}

impl Eq for Proxy {}

impl fmt::Display for Proxy {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(&self.shown)
    }
}
