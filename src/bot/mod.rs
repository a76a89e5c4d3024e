//! Every decision of the bot, free of I/O.
//!
//! [`Bot::handle`] takes an [`Event`] and the [`Time`] and returns [`Action`]s, and
//! [`Bot::next_deadline`] says when it wants an [`Event::Tick`]. Nothing here reads a clock, a socket
//! or a disk, and all chance comes from one seed, so a game with faults replays exactly.
//!
//! Each part works in two steps. An event only updates the part's state. Then the part's `advance` looks at that
//! state and does whatever is due. No plan is queued that could go stale, and a restart or a reconnection takes
//! the same path as an ordinary move.
//!
//! | Part | Decides |
//! |---|---|
//! | `dispatch`, `shutdown` | Where an event goes, which games exist, the order of the parts, when to exit |
//! | `lobby`, `lobby_store` | Which challenges to accept and to send, and who holds a slot |
//! | `game` | Everything within one game, chat included |
//! | `streams` | When to open and reopen a stream, and which correspondence games have one |
//! | `http` | When a request may be sent: the rate limit, retries, outages and 429s |
//! | `time` | Time management: network lag, and the time for a move |
//! | `preference` | When to check whether the account allows takebacks |
//! | `profile`, `history`, `adaptive` | What an opponent knows, their results, and the level that suits them |
//! | `phrases` | The words of every line, in each language |
//! | `rehearsal` | A guided first game, in which it runs the bot and checks the server |

mod action;
mod adaptive;
mod context;
mod control;
mod dispatch;
mod event;
mod game;
mod history;
mod http;
mod lobby;
mod lobby_store;
mod outcome;
mod phrases;
mod preference;
mod profile;
mod record;
pub mod rehearsal;
pub mod settings;
mod shutdown;
mod status;
mod streams;
#[cfg(test)]
mod tests;
mod time;

pub use action::{Action, Disclosure, GameCommand, Metric, Request, RequestId, SearchKind};
pub use control::{Answer, BotCommand, Invitation};
pub use dispatch::Bot;
pub use event::{Event, Reply, StreamEvent};
pub use history::History;
pub use http::backoff::Backoff;
pub use lobby::NO_OUTGOING_CHALLENGES;
pub use lobby_store::LobbyState;
#[cfg(test)]
pub use outcome::LossCause;
pub use outcome::{Refusal, RuleOutcome};
pub use phrases::{Language, profile};
pub use preference::TAKEBACKS_OFF;
pub use profile::OpponentProfile;
pub use record::{Eval, Hint, Notes, Ply, Record, ResignReason, Said, Score, Violation};
pub use settings::{Difficulty, Settings};
pub use status::{GameStatus, Status};
pub use time::Time;
