//! Opens, migrates, backs up and monitors SQLite files. The daemon and the server each supply their own
//! [`Schema`].
//!
//! A file's format is its number of applied migrations. Only the process that owns a file migrates it,
//! and only after taking a copy. A file that is newer than this program, or is not ours, is never
//! written to. A commit survives the death of the process at once, and a power cut after a second.
//! Only a file's owner can read it. Opening takes no longer for a large file than for a small one.

mod connect;
mod copy;
mod database;
mod error;
mod files;
mod health;
mod privacy;
mod purge;
mod rows;
mod stale_log;
mod sync;

#[cfg(test)]
mod tests;

pub use self::connect::{Schema, open, open_existing, open_read_only};
pub use self::copy::back_up;
pub use self::database::Database;
pub use self::error::{Cause, Error};
pub use self::files::set_aside;
pub use self::health::Health;
pub use self::privacy::{create_private_folder, make_private, private_file_options};
pub use self::purge::{Rebuild, purge};
pub use self::rows::{read_in_batches, skip_corrupt_rows};
pub use self::sync::sync_now;
