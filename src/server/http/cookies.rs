//! The site's cookies.
//!
//! Cookies are read only from requests that also carry the page's `X-Trapchess` header. This prevents CSRF:
//! another site cannot add a header without a CORS preflight, and the server grants none. Browsers share
//! cookies between the ports of a host, so each cookie's name includes the site's id.

use axum::http::{HeaderMap, HeaderName, header};

use crate::server::Settings;

const PAGE_HEADER: &str = "x-trapchess";

/// The longest that browsers keep a cookie, in seconds.
const MAX_AGE: u32 = 400 * 86_400;

#[derive(Debug, Clone, Copy)]
pub enum Cookie {
    /// Holds the session token.
    Session,
    /// The session cookie of version 0.1.0, whose name has no site id. It is read but never written, since it
    /// may belong to another server on the same host.
    Legacy,
    /// Proves which passwords this browser has entered correctly before. It is kept after signing out.
    Device,
    /// A random label, set after a failed login, that distinguishes this browser from others at the same
    /// address.
    LoginTries,
}

pub fn is_from_page(headers: &HeaderMap) -> bool {
    headers.contains_key(PAGE_HEADER)
}

pub struct Cookies<'a> {
    site_id: &'a str,
    https: bool,
}

impl<'a> Cookies<'a> {
    pub fn new(settings: &Settings, site_id: &'a str) -> Self {
        Self {
            site_id,
            https: settings.public_url.as_ref().is_some_and(|url| url.origin.starts_with("https:")),
        }
    }

    pub fn get<'h>(&self, cookie: Cookie, headers: &'h HeaderMap) -> Option<&'h str> {
        // Parse bytes, because other programs on the same host share this header, and their cookies need not
        // be UTF-8.
        let values = headers.get_all(header::COOKIE).iter().filter(|_| is_from_page(headers));
        let pairs = values.flat_map(|value| value.as_bytes().split(|&byte| byte == b';'));
        let mut pairs = pairs.filter_map(|pair| str::from_utf8(pair).ok()?.trim().split_once('='));
        let wanted = self.name(cookie);
        pairs.find(|(name, _)| *name == wanted).map(|(_, value)| value)
    }

    /// The header that sets a cookie. An empty `value` deletes the cookie.
    pub fn set(&self, cookie: Cookie, value: &str) -> (HeaderName, String) {
        let (life, secure) =
            (if value.is_empty() { 0 } else { MAX_AGE }, if self.https { "; Secure" } else { "" });
        let name = self.name(cookie);
        (
            header::SET_COOKIE,
            format!("{name}={value}; Path=/; Max-Age={life}; HttpOnly; SameSite=Strict{secure}"),
        )
    }

    /// The cookie's name. Over HTTPS, the `__Host-` prefix stops a site on a sibling domain from planting the
    /// cookie.
    fn name(&self, cookie: Cookie) -> String {
        let stem = if self.https { "__Host-trapchess" } else { "trapchess" };
        match cookie {
            Cookie::Session => format!("{stem}-{}", self.site_id),
            Cookie::Legacy => stem.to_owned(),
            Cookie::Device => format!("{stem}-{}-device", self.site_id),
            Cookie::LoginTries => format!("{stem}-{}-tries", self.site_id),
        }
    }
}
