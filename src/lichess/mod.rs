//! The HTTP client for Lichess, and for any server that speaks its API.
//!
//! It sends one request when asked and reports what became of it; whether and when to try again is
//! the caller's decision. The token leaves only in requests to the configured server: no type here
//! prints it, redirects are not followed, and it is struck from whatever the server says back.
//!
//! A server's dialect ends here. [`Client::log_in`] finds out which one the server speaks, and from then on
//! callers see Lichess's events and a list of [`Capabilities`](crate::wire::Capabilities).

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
pub use error::Error;
pub use proxy::Proxy;
pub use stream::{Line, Lines, Stream};
pub use token::{InvalidToken, Token};
pub use transport::http_client;

/// The scope without which a token cannot play.
pub const PLAY_SCOPE: &str = "bot:play";

/// The scope that lets us see whether the account allows takebacks.
pub const PREFERENCE_SCOPE: &str = "preference:read";
