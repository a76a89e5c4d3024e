//! Authentication: tokens, passwords, and the rate limits on login attempts.

mod login_throttle;
mod password;
mod token;

pub use login_throttle::{Browser, LoginClient, LoginThrottle};
pub use password::{Hasher, Password, device_proof};
pub use token::{Caller, TokenHash, new_token};
