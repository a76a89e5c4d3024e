//! Scenarios and a random simulation, all against a model of Lichess on a fake clock.
//!
//! Besides its own assertions, every test checks the invariants in `model::audit`.

mod adaptive;
mod bot_against_bot;
mod capabilities;
mod challenges;
mod clock;
mod coaching;
mod commands;
mod control;
mod convergence;
mod echoes;
mod endings;
mod languages;
mod leaving;
mod lifecycle;
mod locked_difficulty;
mod matchmaking;
mod model;
mod newcomers;
mod offers;
mod parking;
mod rate_limit;
mod rated;
mod recovery;
mod refereeing;
mod rehearsal;
mod requests;
mod returning;
mod settings;
mod simulation;
mod stranger;
mod streams;
mod teaching;
mod timeouts;
mod two_instances;
mod walkaways;

/// What nearly every scenario needs.
mod prelude {
    pub use std::time::Duration;

    pub use super::model::{
        GAME, RequestFault, Scenario, bot_player, challenge, clock, id, is_chat, is_move, is_takeback,
        player, refused, settings, warnings_of,
    };
    pub(super) use crate::bot::time::{millis, seconds};
    pub use crate::bot::{
        Action, Event, GameCommand, Metric, Refusal, Request, Score, Settings, StreamEvent, Time,
    };
    pub use crate::engine::{self, Level};
    pub use crate::rules::Rules;
    pub use crate::wire::{
        Challenge, Color, DeclineReason, GameEvent, RequestError, Room, Status, TimeControl,
    };

    /// A line that ends in a forbidden capture: the pawn on d5 could escape to d4.
    pub const FORBIDDEN_CAPTURE: &str = "e4 d5 exd5";
    pub const YES: GameCommand = GameCommand::Takeback(true);
    pub const NO: GameCommand = GameCommand::Takeback(false);

    pub fn level(number: u8) -> Level {
        Level::new(number).unwrap()
    }

    pub fn rate_limit(retry_after: Option<u64>) -> RequestError {
        RequestError::Refused {
            status: 429,
            retry_after: retry_after.map(seconds),
            message: "slow down".to_owned(),
        }
    }

    pub fn reset() -> RequestError {
        RequestError::Interrupted("connection reset".to_owned())
    }
}
