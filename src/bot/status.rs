//! A snapshot of the bot for monitoring.

use std::time::Duration;

use super::Time;
use crate::engine::Level;
use crate::wire::{Color, GameId};

/// The bot's overall status. Computing it takes the same time however many games are running.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Status {
    /// Whether the event stream is open.
    pub connected: bool,
    /// When `connected` last changed.
    pub since: Time,
    /// Why the event stream was last lost, while it is down.
    pub problem: Option<String>,
    /// The server keeps closing the event stream, as it does when a second daemon uses the same token.
    pub rival_suspected: bool,
    /// Requests keep failing, and only a probe is sent now and then.
    pub outage: bool,
    /// The account's own preference is known to forbid takebacks.
    pub takebacks_off: bool,
    pub paused: bool,
    /// How many names the operator has blocked through the control socket.
    pub blocked: usize,
    pub draining: bool,
    pub games: usize,
    /// Challenges waiting for a slot.
    pub queued: usize,
    /// The usual time from sending a move to seeing it on the stream. `None` until a move has been timed.
    pub lag: Option<Duration>,
}

/// The status of one running game.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GameStatus {
    pub id: GameId,
    pub opponent: String,
    /// The bot's side.
    pub color: Color,
    pub level: Level,
    pub ply: usize,
    pub our_turn: bool,
    /// The bot's clock, if the game has one.
    pub clock: Option<Duration>,
    /// The game has become ordinary chess.
    pub orthodox: bool,
    /// Whether the game's stream is open.
    pub connected: bool,
}
