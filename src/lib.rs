//! Trap Chess, Ralph Betza's variant in which a piece can be captured only when it has no safe move.
//!
//! The public API is the game ([`rules`]) and a player of it ([`engine`]). The bot, the server and
//! the tools are reached through the `trapchess` command. With `default-features = false` they are left
//! out, and with them tokio, axum and SQLite.

// The engine has parts that only the command calls.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

pub mod engine;
pub mod rules;

#[cfg(feature = "cli")]
mod analysis;
#[cfg(feature = "cli")]
mod bot;
#[cfg(feature = "cli")]
mod cli;
#[cfg(feature = "cli")]
mod control;
#[cfg(feature = "cli")]
mod convert;
#[cfg(feature = "cli")]
mod daemon;
#[cfg(feature = "cli")]
mod lab;
#[cfg(feature = "cli")]
mod lichess;
#[cfg(feature = "cli")]
mod pool;
#[cfg(feature = "cli")]
mod server;
#[cfg(feature = "cli")]
mod settings;
#[cfg(feature = "cli")]
mod store;
#[cfg(feature = "cli")]
mod token_bucket;
#[cfg(feature = "cli")]
mod wire;
#[cfg(feature = "cli")]
mod workers;

#[cfg(feature = "cli")]
#[doc(hidden)]
pub use cli::main;

#[cfg(doctest)]
#[doc = include_str!("../docs/library.md")]
struct LibraryManual;
