//! A game as PGN, or as Lichess's JSON.

use axum::Json;
use axum::extract::Path;
use axum::http::{HeaderMap, header};
use axum::response::{IntoResponse, Response};
use serde_json::{Value, json};

use super::{State, game_id};
use crate::server::http::{Fields, is_yes};
use crate::server::play::{COLORS, Game, Refusal};
use crate::translate::{Heading, clock_comment};

pub async fn export(
    app: State,
    Path(id): Path<String>,
    headers: HeaderMap,
    fields: Fields,
) -> Result<Response, Refusal> {
    let id = game_id(&id)?;
    let (game, site) = app.hub.ask(move |hub| Ok((hub.game(id)?, hub.link(id)))).await?;
    let clocks = game.clock.is_real_time() && fields.text("clocks").is_none_or(is_yes);
    let accept = headers.get(header::ACCEPT).and_then(|accept| accept.to_str().ok()).unwrap_or_default();
    if accept.contains("json") {
        let mut body = as_json(&game, clocks);
        if fields.flag("pgnInJson") {
            body["pgn"] = as_pgn(&game, &site, clocks).into();
        }
        return Ok(Json(body).into_response());
    }
    let headers = [
        (header::CONTENT_TYPE, "application/x-chess-pgn".to_owned()),
        (header::CONTENT_DISPOSITION, format!("attachment; filename=\"trapchess-{id}.pgn\"")),
    ];
    Ok((headers, as_pgn(&game, &site, clocks)).into_response())
}

fn as_pgn(game: &Game, site: &str, clocks: bool) -> String {
    let heading = Heading {
        event: "Trap Chess",
        site,
        id: None,
        created_at: game.created_at.as_millis() as u64,
        white: &game.players.white.name,
        black: &game.players.black.name,
        time_control: game.terms.time_control,
        status: game.status(),
        winner: game.winner(),
    };
    let mut pgn = heading.over(&game.history);
    if let Some(level) = game.terms.level {
        pgn = pgn.tag("TrapLevel", level);
    }
    for (ply, &left) in game.clock.readings.iter().enumerate().filter(|_| clocks) {
        pgn = pgn.comment(ply, clock_comment(left));
    }
    pgn.to_string()
}

fn as_json(game: &Game, clocks: bool) -> Value {
    let [white, black] = COLORS.map(|side| json!({"user": game.players[side].player()}));
    let moves: Vec<String> = game.history.plies().map(|ply| ply.before.san(ply.mv)).collect();
    let centiseconds: Vec<u64> =
        game.clock.readings.iter().map(|time| time.as_millis() as u64 / 10).collect();
    let (terms, speed) = (&game.terms, game.terms.time_control.speed());
    let mut body = json!({
        "id": game.id,
        "rated": terms.rated,
        "variant": terms.variant().key(),
        "speed": speed,
        "perf": speed,
        "createdAt": game.created_at.as_millis() as u64,
        "lastMoveAt": game.clock.turn_began.as_millis() as u64,
        "status": game.status(),
        "winner": game.winner(),
        "players": {"white": white, "black": black},
        "initialFen": terms.initial_fen(),
        "moves": moves.join(" "),
        "clock": terms.clock().map(|clock| json!({"initial": clock.initial.as_secs(), "increment": clock.increment.as_secs()})),
        "clocks": clocks.then_some(centiseconds),
        "daysPerTurn": terms.days_per_turn(),
        "trapRules": terms.start.rules().name(),
        "trapLevel": terms.level,
    });
    if let Some(fields) = body.as_object_mut() {
        fields.retain(|_, value| !value.is_null());
    }
    body
}
