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
//! | `dispatch`, `shutdown` | Where an event goes, the order of the parts, when to exit |
//! | `lobby` | Which challenges to take and to send, and who holds a slot |
//! | `roster`, `rota` | Which games exist, and which of those without a clock have a stream |
//! | `game` | Everything within one game |
//! | `feed`, `link` | When a stream is dead or due for renewal, and when to open it again |
//! | `outbox` | The order of requests that are not moves |
//! | `traffic` | Who may make a request now: the budget, and probes in an outage |
//! | `preference` | When to look whether the account allows takebacks |
//! | `memory`, `adaptive` | What an opponent knows, and the level that suits them |
//! | `rehearsal` | The guided first game, in which it runs the bot and watches |

mod action;
mod adaptive;
mod backoff;
mod context;
mod control;
mod dispatch;
mod event;
mod fate;
mod feed;
mod game;
mod journal;
mod lag;
mod link;
mod lobby;
mod memory;
mod outbox;
mod phrases;
mod preference;
mod record;
pub mod rehearsal;
mod roster;
mod rota;
pub mod settings;
mod shutdown;
mod status;
#[cfg(test)]
mod tests;
mod time;
mod traffic;

pub use action::{Action, Disclosure, GameCommand, Metric, Purpose, Request, RequestId};
pub use backoff::Backoff;
pub use control::{Answer, Control, Invitation};
pub use dispatch::Bot;
pub use event::{Event, Failure, Reply, StreamEvent};
#[cfg(test)]
pub use fate::Fault;
pub use fate::{Refusal, RuleOutcome};
pub use journal::LobbyState;
pub use lobby::NO_OUTGOING_CHALLENGES;
pub use memory::OpponentProfile;
pub use phrases::profile;
pub use preference::TAKEBACKS_OFF;
pub use record::{Eval, Hint, Notes, Ply, Record, ResignReason, Said, Score, Violation};
pub use settings::{Difficulty, Settings};
pub use status::{GameStatus, Status};
pub use time::Time;
