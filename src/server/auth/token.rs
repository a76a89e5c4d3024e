//! Secret tokens: bearer tokens, session cookies, and the tickets in one-time links.
//!
//! A token is 192 random bits, so a plain SHA-256 of it is safe to store and to look up.

use std::fmt::Write;

use secrecy::{ExposeSecret, SecretString};
use sha2::{Digest, Sha256};

use crate::server::domain::Account;

/// The SHA-256 of a token. The server never stores the token itself.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct TokenHash(pub [u8; 32]);

impl TokenHash {
    pub fn of(token: &str) -> Self {
        Self(Sha256::digest(token).into())
    }
}

/// Makes a token from the system's random source.
pub fn new_token() -> Result<(SecretString, TokenHash), getrandom::Error> {
    let mut bytes = [0; 24];
    getrandom::fill(&mut bytes)?;
    let token = SecretString::from(bytes.iter().fold(String::from("trap_"), |mut text, byte| {
        let _ = write!(text, "{byte:02x}");
        text
    }));
    let hash = TokenHash::of(token.expose_secret());
    Ok((token, hash))
}

/// The authenticated account behind a request, and the token that it used.
#[derive(Debug, Clone)]
pub struct Caller {
    pub account: Account,
    pub token: TokenHash,
    /// Whether the caller is exempt from all limits. True only for the built-in bot's in-memory token, and
    /// not for other tokens of the bot's account or for requests from the bot's address.
    pub exempt: bool,
}
