//! The HTTP client for Lichess, and for any server that speaks its API.
//!
//! It sends one request when asked and reports what became of it; whether and when to try again is
//! the caller's decision. The token leaves only in requests to the configured server: no type here
//! prints it, redirects are not followed, and it is struck from whatever the server says back.

mod address;
mod client;
mod error;
mod proxy;
mod stream;
mod token;
mod transport;

#[cfg(test)]
mod tests;

pub use address::Address;
pub use client::Client;
pub use error::Error;
pub use proxy::Proxy;
pub use stream::{Line, Stream};
pub use token::{InvalidToken, Token};
pub use transport::http_client;

/// The scope without which a token cannot play.
pub const PLAY_SCOPE: &str = "bot:play";

/// The scope that lets us see whether the account allows takebacks.
pub const PREFERENCE_SCOPE: &str = "preference:read";
