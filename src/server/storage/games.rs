//! A game's row: added, rewritten with each change, and read back.

use rusqlite::{Connection, Result, Row, named_params, params};

use super::columns::{from_json, from_millis, in_transaction, parsed, to_json, to_millis};
use super::{accounts, challenges, results};
use crate::rules::{self, Position, Rules};
use crate::server::domain::{ByColor, Clocks, EndReason, Ending, GameTerms, HostedGame, Rating, Timestamp};
use crate::store::{self, Health};
use crate::wire::{Color, GameId, Status, TimeControl, UserId};

/// Inserts a new game, and deletes the challenge that it came from.
pub fn add(db: &Connection, game: &HostedGame) -> Result<()> {
    let sql = "INSERT INTO games (id, created_at, white, black, rules, initial_fen, level, rated, initial,
            increment, days, moves, readings, white_time, black_time, turn_began, status, listed, unrated,
            white_rating, black_rating, last_move_at)
        VALUES (:id, :created_at, :white, :black, :rules, :initial_fen, :level, :rated, :initial,
            :increment, :days, '', '[]', :time, :time, :turn_began, 'started', 1, :unrated,
            :white_rating, :black_rating, :created_at)";
    let terms = &game.terms;
    let rating = |side| Some(game.players[side].rating).filter(|it| it.games > 0).map(|it| it.points());
    let values = named_params! {
        ":id": game.id.as_str(),
        ":created_at": to_millis(game.created_at),
        ":white": game.players.white.id.as_str(),
        ":black": game.players.black.id.as_str(),
        ":rules": terms.start.rules().to_string(),
        ":initial_fen": terms.initial_fen(),
        ":level": terms.level,
        ":rated": terms.rated,
        ":initial": terms.clock().map(|clock| to_millis(clock.initial)),
        ":increment": terms.clock().map(|clock| to_millis(clock.increment)),
        ":days": terms.days_per_turn(),
        ":time": to_millis(game.clocks.remaining.white),
        ":turn_began": to_millis(game.clocks.turn_began),
        ":unrated": game.unrated.as_ref().map(to_json).transpose()?,
        ":white_rating": rating(Color::White),
        ":black_rating": rating(Color::Black),
    };
    in_transaction(db, |db| {
        db.prepare_cached(sql)?.execute(values)?;
        // The wall clock may have been set back since the site's first start.
        let listed = "UPDATE site SET listed_since = ?1 WHERE listed_since > ?1";
        db.prepare_cached(listed)?.execute([to_millis(game.created_at)])?;
        challenges::remove(db, game.id)
    })
}

/// Stores a game's new state. If the game has ended, its result and the rating changes are stored in one
/// transaction, and the rating changes are returned.
pub fn update(db: &Connection, game: &HostedGame, now: Timestamp) -> Result<Option<ByColor<i32>>> {
    let Some(Ending { status, winner, cause }) = game.ending else {
        return update_running_state(db, game).map(|()| None);
    };
    // A separate statement, because setting `status` on every move would rewrite a page of its index each
    // time.
    let sql = "UPDATE games SET status = ?2, winner = ?3, cause = ?4, white_diff = ?5, black_diff = ?6
        WHERE id = ?1";
    let winner = winner.map(|side| if side == Color::White { "white" } else { "black" });
    in_transaction(db, |db| {
        update_running_state(db, game)?;
        let diff = results::record(db, game, now)?;
        let (white, black) = diff.map(|diff| (diff.white, diff.black)).unzip();
        let values = params![game.id.as_str(), status.name(), winner, to_json(&cause)?, white, black];
        db.prepare_cached(sql)?.execute(values).map(|_| diff)
    })
}

fn update_running_state(db: &Connection, game: &HostedGame) -> Result<()> {
    let sql = "UPDATE games SET moves = :moves, readings = :readings, white_time = :white_time,
        black_time = :black_time, turn_began = :turn_began, offers = :offers, level = :level,
        adaptive = :adaptive, unrated = :unrated, last_move_at = :last_move_at WHERE id = :id";
    let time_after_ply: Vec<i64> = game.clocks.time_after_ply.iter().copied().map(to_millis).collect();
    let values = named_params! {
        ":id": game.id.as_str(),
        ":moves": game.history.uci(),
        ":readings": to_json(&time_after_ply)?,
        ":white_time": to_millis(game.clocks.remaining.white),
        ":black_time": to_millis(game.clocks.remaining.black),
        ":turn_began": to_millis(game.clocks.turn_began),
        ":offers": (game.offers != Default::default()).then(|| to_json(&game.offers)).transpose()?,
        ":level": game.terms.level,
        ":adaptive": game.adaptive,
        ":last_move_at": game.last_move_at.map(to_millis),
        ":unrated": game.unrated.as_ref().map(to_json).transpose()?,
    };
    db.prepare_cached(sql)?.execute(values).map(drop)
}

/// Stores when the current turn began, after a pause has shifted that time.
pub fn update_turn_start(db: &Connection, game: &HostedGame) -> Result<()> {
    let mut update = db.prepare_cached("UPDATE games SET turn_began = ?2 WHERE id = ?1")?;
    update.execute(params![game.id.as_str(), to_millis(game.clocks.turn_began)]).map(drop)
}

pub fn exists(db: &Connection, id: GameId) -> Result<bool> {
    db.prepare_cached("SELECT 1 FROM games WHERE id = ?1")?.exists([id.as_str()])
}

/// Loads a game. A corrupt row is reported to `health`, and gives `None`.
pub fn by_id(db: &Connection, id: GameId, health: &Health) -> Result<Option<HostedGame>> {
    let mut select = db.prepare_cached("SELECT * FROM games WHERE id = ?1")?;
    store::skip_corrupt_rows(select.query([id.as_str()])?, |row| read(db, row), corrupt_row_logger(health))
        .next()
        .transpose()
}

pub fn running(db: &Connection, health: &Health) -> Result<Vec<HostedGame>> {
    let mut select = db.prepare("SELECT * FROM games WHERE status = 'started'")?;
    store::skip_corrupt_rows(select.query([])?, |row| read(db, row), corrupt_row_logger(health)).collect()
}

pub fn is_playing(db: &Connection, user: UserId) -> Result<bool> {
    let sql =
        "SELECT 1 FROM games INDEXED BY games_running WHERE status = 'started' AND ?1 IN (white, black)";
    db.prepare_cached(sql)?.exists([user.as_str()])
}

pub(super) fn corrupt_row_logger(health: &Health) -> impl Fn(String) {
    |text| health.notice(format!("among the server's games, {text}"))
}

pub(super) fn read(db: &Connection, row: &Row<'_>) -> Result<HostedGame> {
    let time = |column| row.get(column).map(from_millis);
    let player = |column, rating| {
        let found = accounts::by_id(db, parsed(row, column, str::parse)?)?;
        let mut account = parsed(row, column, |_| found.ok_or("no such account"))?;
        account.rating = match row.get::<_, Option<u32>>(rating)? {
            Some(points) => Rating { value: points.into(), ..account.rating },
            None => Rating::NEW,
        };
        Ok::<_, rusqlite::Error>(account)
    };
    let players =
        ByColor { white: player("white", "white_rating")?, black: player("black", "black_rating")? };
    let terms = read_terms(row)?;
    let known =
        |name: &str| Some(Status::from_name(name)).filter(|it| it.name() == name).ok_or("unknown status");
    let status = parsed(row, "status", known)?;
    let winner: Option<String> = row.get("winner")?;
    let winner = winner.map(|side| if side == "white" { Color::White } else { Color::Black });
    // A deleted player's rating change has been erased, but the opponent's is still there.
    let diff: [Option<i32>; 2] = [row.get("white_diff")?, row.get("black_diff")?];
    let diff = (diff != [None, None]).then(|| diff.map(Option::unwrap_or_default));
    let history = parsed(row, "moves", |moves| rules::Game::from_uci(terms.start.clone(), moves))?;
    let stored = Ending { status, winner, cause: from_json(row, "cause")? };
    let ending = status.is_over().then(|| match stored.cause.reason {
        EndReason::Unknown => Ending::inferred(status, winner, history.outcome()),
        _ => stored,
    });
    Ok(HostedGame {
        history,
        clocks: Clocks {
            control: terms.time_control,
            remaining: ByColor { white: time("white_time")?, black: time("black_time")? },
            turn_began: time("turn_began")?,
            time_after_ply: from_json::<Vec<i64>>(row, "readings")?.into_iter().map(from_millis).collect(),
        },
        offers: from_json(row, "offers")?,
        ending,
        adaptive: row.get("adaptive")?,
        last_move_at: row.get::<_, Option<i64>>("last_move_at")?.map(from_millis),
        listed: row.get("listed")?,
        unrated: from_json(row, "unrated")?,
        rating_diff: diff.map(|[white, black]| ByColor { white, black }),
        ..HostedGame::new(parsed(row, "id", str::parse)?, terms, players, time("created_at")?)
    })
}

fn read_terms(row: &Row<'_>) -> Result<GameTerms> {
    let rules: Rules = parsed(row, "rules", str::parse)?;
    let start =
        |fen: &str| if fen.is_empty() { Ok(Position::start(rules)) } else { Position::from_fen(fen, rules) };
    let time_control = match (row.get("initial")?, row.get("increment")?, row.get("days")?) {
        (Some(limit), Some(increment), _) => {
            TimeControl::Clock { limit: from_millis(limit), increment: from_millis(increment) }
        }
        (_, _, Some(days_per_turn)) => TimeControl::Correspondence { days_per_turn },
        _ => TimeControl::Unlimited,
    };
    Ok(GameTerms {
        start: parsed(row, "initial_fen", start)?,
        time_control,
        rated: row.get("rated")?,
        level: row.get("level")?,
    })
}
