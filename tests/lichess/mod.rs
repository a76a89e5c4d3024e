//! A model of Lichess, as one bot account meets it. Like Lichess it knows only ordinary chess, answers
//! 200 to much that it ignores, and shows a player less than it shows the bot.
//!
//! It is pure: a [`Call`] and the time go in, and an [`Answer`] and the streams' [`News`] come out. Times
//! are durations since an origin of the caller's choosing. `src/bot/tests/model` serves it on a fake
//! clock and `tests/end_to_end/daemon/scripted` over HTTP, so it uses only `rules` and `wire`.
#![allow(dead_code, unused_imports, reason = "each of the two test programs uses a part of it")]

mod account;
mod call;
mod limits;
mod server;
mod table;

pub use account::{Account, BOT_NAME, Challengers, User, player};
pub use call::{Answer, Call, Invitation, News, Refused, Verb};
pub use limits::Window;
pub use server::Server;
pub use table::{Happening, Table};
