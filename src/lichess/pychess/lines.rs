//! Translates the lines of pychess's streams.

use std::time::Duration;

use serde::Deserialize;
use serde_json::Value;

use crate::lichess::Line;
use crate::wire::{Event, GameEvent, GameState, Player, Variant};

/// A line of a game's stream.
pub(super) enum GameLine {
    Other(Line<GameEvent>),
    /// The game is over. The line gives neither the result nor the last move.
    End,
}

pub fn parse_event(bytes: &[u8]) -> Line<Event> {
    let Ok(json) = serde_json::from_slice::<Value>(bytes) else { return Line::parse(bytes) };
    // `terminated` comes just before the server closes the stream.
    if json["type"] == "ping" || json["type"] == "terminated" {
        return Line::KeepAlive;
    }
    let Ok(mut event) = Event::deserialize(&json) else { return Line::Unreadable };
    if let Event::Challenge { challenge, .. } = &mut event {
        challenge.challenger.iter_mut().for_each(complete_player);
    }
    Line::Message(event)
}

pub(super) fn parse_game_line(bytes: &[u8]) -> GameLine {
    let Ok(json) = serde_json::from_slice::<Value>(bytes) else { return GameLine::Other(Line::parse(bytes)) };
    match json["type"].as_str() {
        Some("ping") => return GameLine::Other(Line::KeepAlive),
        Some("gameEnd") => return GameLine::End,
        _ => {}
    }
    let Ok(mut event) = GameEvent::deserialize(&json) else { return GameLine::Other(Line::Unreadable) };
    match &mut event {
        GameEvent::GameFull(full) => {
            if json["variant"]["name"] == "chess" {
                full.variant = if full.fen().is_some() { Variant::FromPosition } else { Variant::Standard };
            }
            full.created_at = full.created_at.saturating_mul(1000);
            complete_player(&mut full.white);
            complete_player(&mut full.black);
            convert_increments(&mut full.state);
        }
        GameEvent::GameState(state) => convert_increments(state),
        _ => {}
    }
    GameLine::Other(Line::Message(event))
}

/// Players come with a name and no id. The name of an anonymous player contains a dash that no account
/// name may have, so that player gets no id, as on Lichess.
pub(super) fn complete_player(player: &mut Player) {
    player.id = player.name.as_ref().and_then(|name| name.parse().ok());
    player.title.take_if(|title| title.is_empty());
}

/// Increments come in seconds, and have been read as milliseconds.
fn convert_increments(state: &mut GameState) {
    for increment in [&mut state.winc, &mut state.binc] {
        *increment = increment.saturating_mul(1000).min(Duration::from_secs(24 * 3600));
    }
}
