//! Accounts, challenges, games and ratings, as pure state: the time is an argument, and nothing here
//! does I/O.

mod account;
mod action;
mod challenge;
mod clock;
mod ending;
mod error;
mod game;
mod offers;
mod presence;
mod rating;
mod sides;
mod terms;

#[cfg(test)]
pub mod tests;

pub use account::{Account, AccountKind, BOT_NAME, Name};
pub use action::{Action, ActionResult};
pub use challenge::{Challenge, ChallengeTarget, Expiry};
pub use clock::Clocks;
pub use ending::{EndReason, Ending};
pub use error::{ApiError, ForbiddenCapture};
pub use game::{HostedGame, MAX_PLIES};
pub use presence::{ABSENCE_GRACE, Presence};
pub use rating::Rating;
pub use sides::{ByColor, COLORS, Timestamp};
pub use terms::{GameTerms, MOVE_WITHIN, absence_limit, first_move_within};
