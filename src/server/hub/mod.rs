//! The server's live state: running games, open challenges and the streams that follow them.
//!
//! `games`, `lobby` and `subscribers` each own one part of the state, and never touch the database. The
//! [`Hub`] coordinates them, and every change takes the same steps:
//!
//! 1. A part computes the change on a copy.
//! 2. The writer stores the copy.
//! 3. The part applies the change, and returns one of the [`events`].
//! 4. The `broadcaster` sends the event to the subscribers.
//!
//! So anything that a client has been told is already stored, and a failed write changes nothing. One thread
//! owns all of this state, and requests queue work for it through a [`HubHandle`].

mod addresses;
mod broadcaster;
mod challenges;
mod chat;
mod colors;
mod coordinator;
mod events;
mod games;
mod handle;
mod lobby;
mod shares;
mod snapshot;
mod streams;
mod subscribers;
mod timers;

#[cfg(test)]
mod tests;

pub use chat::say;
pub use coordinator::Hub;
pub use handle::HubHandle;
pub use lobby::ChallengeRequest;
pub use snapshot::TvChannel;
pub use subscribers::{ClientKey, Subscription, Viewer};
