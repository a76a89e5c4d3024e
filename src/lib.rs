//! Trap Chess, Ralph Betza's variant in which a piece can be captured only when it has no safe move.
//!
//! The public API is the game ([`rules`]) and a player of it ([`engine`]). The bot, the server and
//! the tools are reached through the `trapchess` command.

pub mod engine;
pub mod rules;

mod bot;
mod cli;
mod daemon;
mod lab;
mod lichess;
mod pool;
mod server;
mod settings;
mod store;
mod translate;
mod wire;

#[doc(hidden)]
pub use cli::main;
