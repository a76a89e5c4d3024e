//! How the operator's commands reach a running `run` or `serve`: a Unix socket in `state_dir`, which only
//! its owner and root can use. A connection carries one [`Request`] and its [`Answer`], each a line of JSON.

mod message;
#[cfg(unix)]
mod socket;
#[cfg(not(unix))]
#[path = "no_socket.rs"]
mod socket;

pub use self::message::{Answer, Identity, Request, Responder};
pub use self::socket::{Listener, ask, sockets};
