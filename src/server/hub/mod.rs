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
mod audience;
mod chat;
mod colors;
mod games;
mod handle;
mod herald;
mod house;
mod lobby;
mod news;
mod pulse;
mod scene;
mod shares;
mod streams;

#[cfg(test)]
mod tests;

pub use audience::{Feed, Party, Viewer};
pub use chat::say;
pub use handle::Handle;
pub use house::Hub;
pub use lobby::Proposal;
pub use scene::Channel;
