//! Authentication: tokens, passwords, and the rate limits on login attempts.

mod guesses;
mod password;
mod token;

pub use guesses::{Browser, Guesser, Guesses};
pub use password::{Hasher, Password, device_mark};
pub use token::{Caller, TokenHash, new_token};
