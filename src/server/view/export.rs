//! A game as PGN, or as Lichess's JSON.

use serde_json::{Value, json};

use super::{game, link, millis, without_nulls};
use crate::convert::{PgnHeader, clock_comment};
use crate::server::domain::{Match, Sides};
use crate::wire::Color;

/// Which optional parts an exported game includes.
#[derive(Debug, Clone, Copy)]
pub struct Detail {
    pub moves: bool,
    pub clocks: bool,
    pub pgn_in_json: bool,
    pub last_fen: bool,
}

impl Detail {
    pub const WHOLE: Self = Self { moves: true, clocks: true, pgn_in_json: false, last_fen: false };

    fn has_clocks(self, game: &Match) -> bool {
        self.clocks && game.clocks.is_real_time()
    }
}

pub fn pgn(game: &Match, site: &str, detail: Detail) -> String {
    let heading = PgnHeader {
        event: "Trap Chess",
        site: &link(site, game.id),
        id: None,
        created_at: millis(game.created_at),
        white: &game.players.white.name,
        black: &game.players.black.name,
        time_control: game.terms.time_control,
        status: game.status(),
        winner: game.winner(),
    };
    let mut history = game.history.clone();
    history.truncate(if detail.moves { game.ply() } else { 0 });
    let mut pgn = heading.over(&history);
    if let Some(level) = game.terms.level {
        pgn = pgn.tag("TrapLevel", level);
    }
    if let Some(diff) = game::rating_diff(game) {
        for (side, tag) in [(Color::White, "WhiteElo"), (Color::Black, "BlackElo")] {
            if let Some(rating) = game::player(game, side).rating {
                pgn = pgn.tag(tag, rating);
            }
        }
        for (side, tag) in [(Color::White, "WhiteRatingDiff"), (Color::Black, "BlackRatingDiff")] {
            if let Some(points) = diff[side] {
                pgn = pgn.tag(tag, format!("{points:+}"));
            }
        }
    }
    let readings = game.clocks.readings.iter().take(history.len()).filter(|_| detail.has_clocks(game));
    for (ply, &left) in readings.enumerate() {
        pgn = pgn.comment(ply, clock_comment(left));
    }
    pgn.to_string()
}

pub fn json(game: &Match, site: &str, detail: Detail) -> Value {
    let moves = || game.history.plies().map(|ply| ply.before.san(ply.mv)).collect::<Vec<_>>().join(" ");
    let centiseconds = || game.clocks.readings.iter().map(|&time| millis(time) / 10).collect::<Vec<_>>();
    let (terms, speed) = (&game.terms, game.terms.time_control.speed());
    let clock = terms.clock().map(|clock| {
        let (initial, increment) = (clock.initial.as_secs(), clock.increment.as_secs());
        json!({"initial": initial, "increment": increment, "totalTime": initial + 40 * increment})
    });
    without_nulls(json!({
        "id": game.id,
        "rated": game::rated(game),
        "variant": terms.variant().key(),
        "speed": speed,
        "perf": speed,
        "createdAt": millis(game.created_at),
        "lastMoveAt": millis(game.last_move_date()),
        "status": game.status(),
        "winner": game.winner(),
        "players": Sides::each(|side| seat(game, side)),
        "initialFen": terms.initial_fen(),
        "moves": detail.moves.then(moves),
        "pgn": detail.pgn_in_json.then(|| pgn(game, site, detail)),
        "lastFen": detail.last_fen.then(|| game.history.position().fen()),
        "clock": clock,
        "clocks": detail.has_clocks(game).then(centiseconds),
        "daysPerTurn": terms.days_per_turn(),
        "trapRules": terms.start.rules().name(),
        "trapLevel": terms.level,
        "trapEnding": game.ending.map(|ending| ending.cause),
    }))
}

pub fn seat(game: &Match, side: Color) -> Value {
    let user = game::player(game, side);
    without_nulls(json!({
        "rating": user.rating,
        "provisional": user.provisional.then_some(true),
        "ratingDiff": game::rating_diff(game).and_then(|diff| diff[side]),
        "user": user,
    }))
}
