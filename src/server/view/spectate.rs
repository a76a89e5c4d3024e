//! A game as Lichess shows it to spectators: in its own stream, and on TV.

use serde_json::{Value, json};

use super::{export, game, millis, without_nulls};
use crate::convert::wire_color;
use crate::server::domain::{ByColor, COLORS, HostedGame, Timestamp};
use crate::wire::{Color, TimeControl};

/// The first and the last line of a game's stream.
pub fn description(game: &HostedGame) -> Value {
    let info = json!(game::info(game, Color::White, game.clocks.turn_began));
    without_nulls(json!({
        "id": game.id,
        "variant": info["variant"],
        "speed": info["speed"],
        "perf": info["perf"],
        "rated": info["rated"],
        "initialFen": game.terms.start.fen(),
        "fen": info["fen"],
        "player": game.turn(),
        "turns": game.ply(),
        "startedAtTurn": 0,
        "source": info["source"],
        "status": info["status"],
        "winner": game.winner(),
        "createdAt": millis(game.created_at),
        "lastMove": game::last_move(game),
        "players": ByColor::each(|side| export::seat(game, side)),
        "trapRules": info["trapRules"],
    }))
}

/// The position after `ply` plies, with the clock times at that point.
pub fn position(game: &HostedGame, ply: usize) -> Value {
    let mut clocks = game.clocks.clone();
    let position = &game.history.positions()[ply];
    clocks.rewind(ply, wire_color(position.side_to_move()), Timestamp::ZERO);
    let played = ply.checked_sub(1).and_then(|before| game.history.ply(before));
    let seconds = |side| (clocks.control != TimeControl::Unlimited).then(|| clocks.remaining[side].as_secs());
    without_nulls(json!({
        "fen": position.fen(),
        "lm": played.map(|played| played.before.uci(played.mv)),
        "wc": seconds(Color::White),
        "bc": seconds(Color::Black),
    }))
}

/// The side that TV shows at the bottom: a person rather than a bot, and otherwise the higher-rated player.
fn bottom_side(game: &HostedGame) -> Color {
    let rank = |side| (game.players[side].title().is_none(), game::player(game, side).rating);
    if rank(Color::Black) > rank(Color::White) { Color::Black } else { Color::White }
}

/// An entry in the list of channels.
pub fn channel(game: &HostedGame) -> Value {
    let (color, user) = (bottom_side(game), game::player(game, bottom_side(game)));
    json!({"rating": user.rating, "user": user, "gameId": game.id, "color": color})
}

/// The line that tells a TV channel's viewers that it has switched to this game.
pub fn featured(game: &HostedGame, now: Timestamp) -> Value {
    let players = COLORS.map(|color| {
        let (user, seconds) = (game::player(game, color), game::time_left(game, color, now).as_secs());
        json!({"color": color, "rating": user.rating, "user": user, "seconds": seconds})
    });
    let fen = game.history.position().fen();
    json!({"t": "featured", "d": {"id": game.id, "orientation": bottom_side(game), "players": players, "fen": fen}})
}
