//! The HTTP layer: the listener, the middleware that runs before each route, and helpers for building
//! responses.

mod address;
mod app;
mod cookies;
mod desk;
mod fields;
mod guard;
mod listener;
mod meter;
mod quotas;
mod reply;
mod turns;
mod visitor;

pub use app::{App, Shelves};
pub use cookies::{Cookie, is_from_page};
#[cfg(test)]
pub use desk::Desk;
pub use desk::Seat;
pub use fields::{Fields, is_yes};
pub use guard::{Uncounted, admit, secure};
pub use listener::serve;
pub use meter::{Committed, MOST_TEXT_BYTES, meter};
pub use quotas::Stored;
pub use reply::{ndjson, ok};
pub use turns::{Lane, aside};
pub use visitor::{BANNED, Visitor};
