//! The HTTP client for Lichess, and for any server that speaks its API.
//!
//! The client sends each request once and reports the outcome; the caller decides about retries. The token is
//! sent only to the configured server: no type here prints the token, redirects are not followed, and the
//! token is redacted from any text that the server returns.
//!
//! Differences between servers are hidden here. [`Client::log_in`] detects the kind of server, and from then
//! on callers see only Lichess's events and a list of [`Capabilities`](crate::wire::Capabilities).

mod address;
mod client;
mod error;
mod proxy;
mod pychess;
mod stream;
mod token;
mod transport;

#[cfg(test)]
mod tests;

pub use address::Address;
pub use client::Client;
pub use proxy::Proxy;
pub use stream::{Line, Lines, Stream};
pub use token::{InvalidToken, Token};
pub use transport::http_client;

/// The scope without which a token cannot play.
pub const PLAY_SCOPE: &str = "bot:play";

/// The scope that lets us see whether the account allows takebacks.
pub const PREFERENCE_SCOPE: &str = "preference:read";
