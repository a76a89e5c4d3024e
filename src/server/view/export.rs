//! A game as PGN, or as Lichess's JSON.

use serde_json::{Value, json};

use super::{game, link, millis, without_nulls};
use crate::convert::{PgnHeader, clock_comment};
use crate::server::domain::{ByColor, HostedGame};
use crate::wire::Color;

/// Which optional parts an exported game includes.
#[derive(Debug, Clone, Copy)]
pub struct ExportOptions {
    pub moves: bool,
    pub clocks: bool,
    pub pgn_in_json: bool,
    pub last_fen: bool,
}

impl ExportOptions {
    pub const FULL: Self = Self { moves: true, clocks: true, pgn_in_json: false, last_fen: false };

    fn has_clocks(self, game: &HostedGame) -> bool {
        self.clocks && game.clocks.is_real_time()
    }
}

pub fn pgn(game: &HostedGame, site: &str, options: ExportOptions) -> String {
    let header = PgnHeader {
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
    history.truncate(if options.moves { game.ply() } else { 0 });
    let mut pgn = header.over(&history);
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
    let time_after_ply =
        game.clocks.time_after_ply.iter().take(history.len()).filter(|_| options.has_clocks(game));
    for (ply, &left) in time_after_ply.enumerate() {
        pgn = pgn.comment(ply, clock_comment(left));
    }
    pgn.to_string()
}

pub fn json(game: &HostedGame, site: &str, options: ExportOptions) -> Value {
    let moves = || game.history.plies().map(|ply| ply.before.san(ply.mv)).collect::<Vec<_>>().join(" ");
    let centiseconds =
        || game.clocks.time_after_ply.iter().map(|&time| millis(time) / 10).collect::<Vec<_>>();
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
        "players": ByColor::each(|side| seat(game, side)),
        "initialFen": terms.initial_fen(),
        "moves": options.moves.then(moves),
        "pgn": options.pgn_in_json.then(|| pgn(game, site, options)),
        "lastFen": options.last_fen.then(|| game.history.position().fen()),
        "clock": clock,
        "clocks": options.has_clocks(game).then(centiseconds),
        "daysPerTurn": terms.days_per_turn(),
        "trapRules": terms.start.rules().name(),
        "trapLevel": terms.level,
        "trapEnding": game.ending.map(|ending| ending.cause),
    }))
}

pub fn seat(game: &HostedGame, side: Color) -> Value {
    let user = game::player(game, side);
    without_nulls(json!({
        "rating": user.rating,
        "provisional": user.provisional.then_some(true),
        "ratingDiff": game::rating_diff(game).and_then(|diff| diff[side]),
        "user": user,
    }))
}
