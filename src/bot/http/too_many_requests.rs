//! What a 429 (Too Many Requests) means: how long each kind of request then waits.
//!
//! Lichess asks for a minute's pause, but a game with a running clock cannot afford one. So the outbox pauses,
//! which leaves the server's remaining quota to moves, and games wait only as long as their clocks allow.
//!
//! | The 429 answered | The outbox pauses for | Also |
//! |---|---|---|
//! | A game's command | [`outbox_pause`] | The game's commands wait for [`command_wait`] |
//! | The opening of a stream | [`outbox_pause`] | The stream waits for [`stream_wait`] |
//! | The accept of a bot's challenge | [`PAUSE`] | Bots are declined for [`bot_games_pause`] |
//! | A challenge of ours | [`PAUSE`] | Matchmaking stops for [`matchmaking_pause`] |
//! | Any other request | [`outbox_pause`] | |
//!
//! The two rows with [`PAUSE`] ignore `Retry-After` for the outbox. There it may be about a daily limit, whose
//! hours must not hold up other requests.

use std::time::Duration;

use super::backoff::Backoff;
use crate::bot::time::{millis, seconds, share_of};
use crate::wire::RequestError;

/// The pause that Lichess asks for after a 429.
pub const PAUSE: Duration = seconds(60);

/// How long the outbox sends nothing.
pub fn outbox_pause(failure: &RequestError) -> Duration {
    failure.retry_after().unwrap_or_default().max(PAUSE)
}

/// How long a game sends no command. `clock` is the bot's clock while it may be running.
pub fn command_wait(failure: &RequestError, clock: Option<Duration>, backoff: &mut Backoff) -> Duration {
    let wait = match (failure.retry_after(), clock) {
        (Some(asked), _) => asked,
        (None, Some(_)) => (backoff.next_wait() * 8).min(share_of(clock, 8, millis(500), Duration::MAX)),
        (None, None) => PAUSE,
    };
    wait.max(millis(250))
}

/// How long a stream stays closed. `backoff` is the wait that any other failure would have caused.
pub fn stream_wait(failure: &RequestError, clock: Option<Duration>, backoff: Duration) -> Duration {
    match clock {
        Some(clock) => failure.retry_after().unwrap_or((clock / 4).min(PAUSE)).max(backoff),
        None => outbox_pause(failure) + backoff / 4,
    }
}

/// How long challenges from bots are declined, since the 429 may mean the daily limit on games between bots.
pub fn bot_games_pause(failure: &RequestError) -> Duration {
    failure.retry_after().unwrap_or(seconds(600))
}

/// How long matchmaking sends no challenges, since the 429 may mean that the day's credits are spent.
pub fn matchmaking_pause(failure: &RequestError) -> Duration {
    failure.retry_after().unwrap_or(seconds(3600))
}
