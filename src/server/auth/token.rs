//! Tokens, which stand for an account in a header or a cookie, or for a link that works once.
//!
//! A token is 192 random bits, so a plain SHA-256 of it is safe to store and to look up.

use std::fmt::Write;

use secrecy::{ExposeSecret, SecretString};
use sha2::{Digest, Sha256};

use crate::server::domain::Account;

/// All that the server keeps of a token.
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

/// Whoever made a request, and by which token.
#[derive(Debug, Clone)]
pub struct Caller {
    pub account: Account,
    pub token: TokenHash,
    /// True of the built-in bot's own token only, never of its account or address.
    pub exempt: bool,
}
