//! The long-lived HTTP streams: one for the account's events, and one for each game.
//!
//! | File | Decides |
//! |---|---|
//! | `reconnector` | When one stream is dead, and when to open it again |
//! | `event_stream` | When to renew the account's stream, and whether another instance competes for it |
//! | `scheduler` | Which games without a clock have a stream |

pub(super) mod event_stream;
pub(super) mod reconnector;
pub(super) mod scheduler;
