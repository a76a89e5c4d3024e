//! The server's live state: running games, open challenges and the streams that follow them.
//!
//! `games`, `lobby` and `audience` each own their part, and know nothing of the disk. The [`Hub`] puts
//! them in order, and every change goes the same way: a part decides on a copy, the writer stores it, the
//! part makes it current and returns [`news`], and the `herald` tells the audience. So what a client has
//! been told is on disk, and a write that fails changes nothing. One thread owns it all, and requests take
//! turns on it through a [`Handle`].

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
