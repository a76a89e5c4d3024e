//! One game, from its announcement to its end.
//!
//! [`LiveGame`] looks after the stream and the lane of commands. Once the stream has described the game
//! and the opponent has been looked up, a `Conductor` takes over the decisions. It keeps the `facts`,
//! shows each part a read-only `view` of them, and carries out the `decision`s that the part returns.
//! `docs/architecture.md` lists the parts.
//!
//! The stream is the truth: no command is believed to have worked until the stream shows it.

mod absence;
mod afterword;
mod answers;
mod appraiser;
mod backlog;
#[cfg(test)]
mod bench;
mod chat;
mod coach;
mod conductor;
mod decision;
mod ending;
mod facts;
mod greeting;
mod handover;
mod lane;
mod ledger;
mod live;
mod loader;
mod offers;
mod order;
mod proposals;
mod referee;
mod searches;
mod setup;
mod stream;
mod timing;
mod turn;
mod view;
mod voice;

pub(super) use self::afterword::Afterwords;
pub(super) use self::live::{LiveGame, Origin};
