//! One game, from its announcement to its end.
//!
//! [`LiveGame`] owns the stream and the command in flight. Once the stream has described the game and the
//! opponent has been looked up, a `GameController` makes the decisions. It keeps the `GameModel`, shows each
//! part a read-only `GameView` of it, and carries out the `Decision`s that the part returns.
//! `docs/architecture.md` lists the parts.
//!
//! The stream is the truth: no command is believed to have worked until the stream shows it.

mod absence;
mod chat;
mod coach;
mod commands;
mod controller;
mod decision;
mod ending;
#[cfg(test)]
mod fixture;
mod live;
mod loader;
mod log;
mod model;
mod offers;
mod opponent_timeout;
mod referee;
mod save_tracker;
mod searches;
mod setup;
mod skill_estimator;
mod stream;
mod stream_lock;
mod takeback_cooldown;
mod turn;
mod view;

pub(super) use self::chat::post_game::PostGameChat;
pub(super) use self::live::{GameOrigin, LiveGame};
