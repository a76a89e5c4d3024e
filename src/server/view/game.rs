//! A game in the shapes of the Bot and Board APIs.

use super::account::rated_player;
use super::millis;
use crate::convert::wire_color;
use crate::server::domain::{ByColor, HostedGame, Timestamp};
use crate::wire::{self, Color, Compat, GameFull, GameInfo, GameState, Opponent, Player, TimeControl};

pub fn player(game: &HostedGame, side: Color) -> Player {
    let account = &game.players[side];
    let player = rated_player(account, &game.fixed_rating(side).unwrap_or(account.rating));
    if account.is_deleted() { Player { rating: None, provisional: false, ..player } } else { player }
}

/// Each side's rating change in a rated game. A deleted player's change is `None`.
pub fn rating_diff(game: &HostedGame) -> Option<ByColor<Option<i32>>> {
    let diff = game.rating_diff?;
    Some(ByColor::each(|side| (!game.players[side].is_deleted()).then_some(diff[side])))
}

/// The API's `rated` field. Games from database format 1 keep this label, although they never change ratings.
pub fn rated(game: &HostedGame) -> bool {
    game.terms.rated && game.unrated.is_none()
}

pub fn last_move(game: &HostedGame) -> Option<String> {
    game.history.plies().next_back().map(|ply| ply.before.uci(ply.mv))
}

/// What a side's clock shows.
pub fn time_left(game: &HostedGame, side: Color, now: Timestamp) -> Timestamp {
    let runs = game.ending.is_none() && game.turn() == side;
    if runs { game.clocks.left(side, now) } else { game.clocks.remaining[side] }
}

pub fn state(game: &HostedGame, now: Timestamp) -> GameState {
    let takeback = game.offers.takeback.map(|takeback| takeback.by);
    GameState {
        moves: game.history.uci(),
        wtime: time_left(game, Color::White, now),
        btime: time_left(game, Color::Black, now),
        winc: game.clocks.increment(),
        binc: game.clocks.increment(),
        status: game.status(),
        winner: game.winner(),
        wdraw: game.offers.draw == Some(Color::White),
        bdraw: game.offers.draw == Some(Color::Black),
        wtakeback: takeback == Some(Color::White),
        btakeback: takeback == Some(Color::Black),
        expiration: None,
    }
}

pub fn full(game: &HostedGame, now: Timestamp) -> GameFull {
    let (terms, speed) = (&game.terms, game.terms.time_control.speed());
    GameFull {
        id: game.id,
        variant: terms.variant(),
        speed,
        perf: speed.into(),
        rated: rated(game),
        created_at: millis(game.created_at),
        white: player(game, Color::White),
        black: player(game, Color::Black),
        initial_fen: terms.initial_fen().unwrap_or_else(|| wire::START_POSITION.to_owned()),
        clock: terms.clock(),
        days_per_turn: terms.days_per_turn(),
        tournament_id: None,
        trap_rules: Some(terms.start.rules().to_string()),
        trap_level: asked_level(game),
        state: state(game, now),
    }
}

/// The level to report to the bot. `None` in an adaptive game: a bot that resumes the game would mistake its
/// own choice of level for the opponent's request, and stop adapting.
fn asked_level(game: &HostedGame) -> Option<u8> {
    game.terms.level.filter(|_| !game.adaptive)
}

/// The summary of a game for events and lists, from the point of view of `side`.
pub fn info(game: &HostedGame, side: Color, now: Timestamp) -> GameInfo {
    let (terms, speed) = (&game.terms, game.terms.time_control.speed());
    let opponent = player(game, !side);
    let starts = wire_color(terms.start.side_to_move()) == side;
    let timed = terms.time_control != TimeControl::Unlimited;
    GameInfo {
        // On Lichess, the last four characters of `fullId` are a player's secret. Here they grant nothing.
        full_id: Some(format!("{}{}", game.id, if side == Color::White { "wwww" } else { "bbbb" })),
        color: Some(side),
        fen: game.history.position().fen(),
        last_move: last_move(game).unwrap_or_default(),
        source: "friend".to_owned(),
        status: game.status(),
        variant: terms.variant(),
        speed,
        perf: speed,
        rated: rated(game),
        has_moved: game.ply() > usize::from(!starts),
        is_my_turn: game.ending.is_none() && game.turn() == side,
        opponent: Opponent {
            id: opponent.id,
            username: opponent.name.unwrap_or_default(),
            rating: opponent.rating,
            ai: None,
        },
        seconds_left: timed.then(|| time_left(game, side, now).as_secs() as u32),
        winner: game.winner(),
        compat: Some(Compat { bot: true, board: true }),
        trap_rules: Some(terms.start.rules().to_string()),
        trap_level: asked_level(game),
        ..GameInfo::new(game.id)
    }
}
