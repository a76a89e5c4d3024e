//! Every decision of the bot, free of I/O.
//!
//! [`Bot::handle`] takes an [`Event`] and the [`Time`] and returns [`Action`]s, and
//! [`Bot::next_deadline`] says when it wants an [`Event::Tick`]. Nothing here reads a clock, a socket
//! or a disk, and all chance comes from one seed, so a game with faults replays exactly.
//!
//! Each part works in two steps. An event only updates what it knows. Then its `advance` looks at
//! what it knows and does whatever is due. No plan is queued that could go stale, and a restart or a
//! reconnection takes the same path as an ordinary move.
//!
//! | Part | Decides |
//! |---|---|
//! | `dispatch` | Which games exist, whose deadline is next, when to exit |
//! | `lobby` | Which challenges to take, and who holds a slot |
//! | `game` | Everything within one game |
//! | `link` | When a stream is dead, and when to open it again |
//! | `outbox` | The order and pace of requests that are not moves |
//! | `memory` | What an opponent knows, and the level that suits them |

mod action;
mod backoff;
mod context;
mod dispatch;
mod event;
mod game;
mod lag;
mod link;
mod lobby;
mod memory;
mod outbox;
mod phrases;
mod record;
pub mod settings;
mod status;
#[cfg(test)]
mod tests;
mod time;

pub use action::{Action, Command, Observation, Purpose, Request, Ticket};
pub use backoff::Backoff;
pub use dispatch::Bot;
pub use event::{Event, Failure, Reply, StreamEvent};
pub use memory::Memory;
pub use phrases::PROFILE;
pub use record::{Eval, Notes, Offence, Ply, Record, Refusal, Score};
pub use settings::{Difficulty, Settings};
pub use status::{GameStatus, Status};
pub use time::Time;
