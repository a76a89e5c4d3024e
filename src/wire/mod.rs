//! The JSON of Lichess's Bot and Board APIs as serde types, for the client and the server alike.
//!
//! Reading is forgiving: unknown fields are skipped, an unknown event or keyword becomes `Unknown`,
//! and a field that is absent, `null` or of the wrong type takes its default. Only what cannot be
//! done without, such as a game's id or its move list, is required. Writing gives every field that
//! existing clients rely on.
//!
//! Ids are validated and names are cleaned as they are read, so both are safe to log, and ids are
//! safe in a URL path. Moves, FENs and rule sets stay text: this module knows no chess.

mod account;
mod capabilities;
mod challenge;
mod event;
mod game;
mod id;
mod keyword;
mod lenient;
mod listen;
mod request_error;

#[cfg(test)]
pub mod samples;
#[cfg(test)]
mod tests;

pub use account::{Account, Done, ErrorReply, Playing, Preferences, Prefs, TokenInfo, UserStatus};
pub use capabilities::Capabilities;
pub use challenge::{Challenge, ChallengeList, ChallengeStatus, DeclineReason, OpenLinks, TimeControl};
pub use event::{Compat, Event, GameInfo, Opponent};
pub use game::{ChatLine, Clock, GameEvent, GameFull, GameState, OpponentGone, PastChatLine, Perf, Player};
pub use id::{GameId, UserId};
pub use keyword::{Color, ColorChoice, Room, Speed, Status, Variant, game_length};
pub use listen::listen_address;
pub use request_error::RequestError;

/// The title of an account that plays through the Bot API.
pub const BOT_TITLE: &str = "BOT";

/// The `initialFen` of a game from the usual start.
pub const START_POSITION: &str = "startpos";

/// The most characters that a chat line may have.
pub const CHAT_LIMIT: usize = 140;
