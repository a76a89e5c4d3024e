//! The lines of the page's stream, and its lists of games.

use std::time::Duration;

use serde_json::{Value, json};

use super::{game, millis, position};
use crate::server::domain::{ByColor, HostedGame, Timestamp};
use crate::wire::{Color, GameEvent, GameId, PastChatLine, START_POSITION};

/// The server-wide values that are needed to render any game for the page.
#[derive(Debug, Clone, Copy)]
pub struct RenderContext {
    pub now: Timestamp,
    pub guest_absence: Option<Duration>,
    /// Whether the clocks are paused because the database cannot be written.
    pub paused: bool,
}

/// A game event with its `gameId` added, for the page's stream, which carries several games.
pub fn with_game_id(id: GameId, event: &GameEvent) -> Value {
    let mut line = json!(event);
    line["gameId"] = json!(id);
    line
}

/// The whole game, for a player or a spectator.
pub fn full(
    game: &HostedGame,
    you: Option<Color>,
    chat: &[PastChatLine],
    render_context: RenderContext,
) -> Value {
    let mut line =
        with_game_id(game.id, &GameEvent::GameFull(Box::new(game::full(game, render_context.now))));
    line["you"] = json!(you);
    line["chat"] = json!(you.map(|_| chat).unwrap_or_default());
    line["trap"] = trap_fields(game, 0, render_context);
    line
}

/// A game's state, for a client that already has its first `known` positions.
pub fn state(game: &HostedGame, known: usize, render_context: RenderContext) -> Value {
    let mut line = with_game_id(game.id, &GameEvent::GameState(game::state(game, render_context.now)));
    line["trap"] = trap_fields(game, known, render_context);
    line
}

fn trap_fields(game: &HostedGame, from: usize, render_context: RenderContext) -> Value {
    let seconds = |limit: Option<Duration>| limit.map(|limit| limit.as_secs());
    let absence = ByColor::each(|side| seconds(game.absence_limit(side, render_context.guest_absence)));
    json!({
        "from": from,
        "plies": position::plies(&game.history, from),
        "shown": position::describe_last(&game.history),
        "level": game.terms.level,
        "adaptive": game.adaptive,
        "rated": game.is_rated(),
        "unrated": game.unrated,
        "ratingDiff": game::rating_diff(game),
        "hint": game.ending.is_some() || !game.is_between_people(),
        "takebacks": game.offers.takebacks_taken,
        "paused": render_context.paused && game.ending.is_none(),
        "limits": {"absence": absence, "move": seconds(game.idle_limit())},
        "ending": game.ending.map(|ending| ending.cause),
    })
}

/// A row in a list of games, seen from one side.
pub fn summary(game: &HostedGame, side: Color) -> Value {
    json!({
        "id": game.id,
        "createdAt": millis(game.created_at),
        "color": side,
        "opponent": &*game.players[!side].name,
        "players": ByColor::each(|side| game::player(game, side)),
        "status": game.status(),
        "winner": game.winner(),
        "ending": game.ending.map(|ending| ending.cause),
        "plies": game.ply(),
        "trapRules": game.terms.start.rules().to_string(),
        "trapLevel": game.terms.level,
        "adaptive": game.adaptive,
        "rated": game.is_rated(),
        "ratingDiff": game::rating_diff(game),
        "clock": game.terms.clock(),
        "daysPerTurn": game.terms.days_per_turn(),
        "initialFen": game.terms.initial_fen().as_deref().unwrap_or(START_POSITION),
        "lastFen": game.history.position().fen(),
        "lastMove": game::last_move(game),
    })
}
