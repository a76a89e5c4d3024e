//! Accounts, challenges, games and ratings, as pure state: the time is an argument, and nothing here
//! does I/O.

mod account;
mod act;
mod challenge;
mod clock;
mod ending;
mod game;
mod offers;
mod presence;
mod rating;
mod refusal;
mod sides;
mod terms;

#[cfg(test)]
pub mod tests;

pub use account::{Account, BOT_NAME, Kind, Name};
pub use act::{Act, Effect};
pub use challenge::{Challenge, Life, Reach};
pub use clock::Clocks;
pub use ending::{Ending, Reason};
pub use game::{MOST_PLIES, Match};
pub use presence::Presence;
pub use rating::Rating;
pub use refusal::{ForbiddenCapture, Refusal};
pub use sides::{COLORS, Moment, Sides};
pub use terms::{MOVE_WITHIN, Terms, absence_limit, first_move_within};
