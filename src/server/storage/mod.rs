//! The server's database. One [`Writer`] writes on the hub's thread, and a [`ReaderPool`] reads on other
//! threads.
//!
//! The other files hold the SQL, as functions that take a connection. A game is one row that is rewritten on
//! each change, so every change is atomic.

pub mod accounts;
pub mod challenges;
pub mod chat;
pub mod coach;
pub mod colors;
pub mod erasure;
pub mod games;
pub mod lists;
pub mod relations;
pub mod results;
pub mod site;
pub mod tokens;

mod columns;
mod lock;
mod readers;
mod writer;

#[cfg(test)]
pub mod tests;

pub use columns::in_transaction;
pub use lock::{FolderLock, LockError};
pub use readers::{InlineReader, ReaderPool};
pub use writer::{OpenError, Writer};

use crate::store::Schema;

pub const FILE: &str = "server.db";

pub const SCHEMA: Schema = Schema {
    application_id: i32::from_be_bytes(*b"TrpS"),
    migrations: &[include_str!("format-1.sql"), include_str!("format-2.sql"), include_str!("format-3.sql")],
};
