//! The world that the bot is tested in: the model of Lichess, behind a network on a fake clock.

mod adapter;
mod audit;
mod fidelity;
#[path = "../../../../tests/lichess/mod.rs"]
pub mod lichess;
mod log;
mod script;
mod spending;
mod world;

pub use adapter::{refused, serve, settings_on_lichess};
pub use lichess::{Table, player};
pub use log::warnings_of;
pub use script::{GAME, Scenario, bot_player, challenge, clock, id, is_chat, is_move, is_takeback, settings};
pub use world::{EventRewriter, RequestFault, RequestFilter, World};
