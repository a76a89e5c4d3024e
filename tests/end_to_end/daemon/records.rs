//! Records: resuming from them, listing them, and playing on without them.

use std::fs;

use super::{Black, Daemon, Home, Lichess, Setup, White};
use crate::wire::{Color, Status};

#[test]
fn after_kill_9_every_game_resumes_at_its_level_without_a_second_greeting() {
    let lichess = Lichess::new();
    let mut daemon = Daemon::start(&lichess, "difficulty = 2\nchallenges.max_games = 10");
    let ids: Vec<String> = (0..10).map(|number| format!("game{number:04}")).collect();
    let tables: Vec<_> =
        ids.iter().map(|id| lichess.challenge(id, Setup::bot_as(White).against(id))).collect();
    for table in &tables {
        table.wait_for_chat("Hi game");
        table.wait_for_turn();
    }
    ids.iter().for_each(|id| drop(daemon.wait_for_pgn(id)));
    daemon.process.kill();
    tables[0].with(|game| game.end(Status::Resign, Some(Color::White)));
    tables[1..].iter().for_each(|table| table.with(|game| game.play_quietly()));

    daemon.restart(&lichess, "difficulty = 1\nchallenges.max_games = 2\nchallenges.queue = 0");
    tables[1..].iter().for_each(|table| table.wait_for_plies(3));
    lichess.challenge("newcomer", Setup::bot_as(White));
    lichess.wait_for_requests("newcomer/decline reason=later", 1);
    let status =
        daemon.wait_for_status("nine games", |status| status["games"].as_array().unwrap().len() == 9);
    assert!(status["games"].as_array().unwrap().iter().all(|game| game["level"] == 2), "{status}");
    assert!(tables.iter().all(|table| table.with(|game| game.said("Hi game").len()) == 1));
    daemon.wait_for_pgn("[Result \"1-0\"]");
}

#[test]
fn lists_and_exports_games_while_running() {
    let lichess = Lichess::new();
    let daemon = Daemon::start(&lichess, "");
    let nothing = daemon.command(&["games"]).success();
    assert!(nothing.stdout.is_empty() && nothing.stderr.contains("No games"));

    let table = lichess.challenge("game0001", Setup::bot_as(White));
    table.exchange_moves();
    table.with(|game| game.resign(Black));
    let pgn = daemon.wait_for_pgn("[Result \"1-0\"]");
    for text in ["[White \"TrapBot\"]", "[TrapResult \"1-0\"]", "[TrapLevel \"1\"]", "[%eval ", "[%clk 0:"] {
        assert!(pgn.contains(text), "{text} in {pgn}");
    }
    lichess.challenge("game0002", Setup::bot_as(White).against("Bob"));
    daemon.wait_for_pgn("game0002");

    let list = daemon.command(&["games"]).success().stdout;
    let rows: Vec<String> =
        list.lines().map(|row| row.split_whitespace().collect::<Vec<_>>().join(" ")).collect();
    assert_eq!(
        rows[1],
        "2026-01-02 03:04 game0001 Alice white 10+0 1 2 win win (resign) kept TrapBot@".to_owned()
            + &lichess.url()[7..]
    );
    assert!(rows.len() == 3 && rows[2].contains(" playing "), "{list}");
    let latest = daemon.command(&["games", "--last", "1"]).success().stdout;
    assert!(latest.contains("game0002") && !latest.contains("game0001"), "{latest}");
}

#[test]
fn a_disk_that_cannot_be_written_costs_no_move_and_is_caught_up_with() {
    let (lichess, home) = (Lichess::new(), Home::new());
    // Permissions would not stop root, but a file in the folder's place stops anybody.
    let obstacle = home.write("state", "");
    let mut daemon = Daemon::start_in(home, &lichess, "", |_| {});
    let table = lichess.challenge("game0001", Setup::bot_as(White));
    table.exchange_moves();
    table.with(|game| game.resign(Black));
    daemon.process.wait_for_log("game over");
    daemon.wait_for_metric("trapchess_records_failing 1");
    assert_eq!(daemon.process.log().matches("are not being recorded").count(), 1);

    fs::remove_file(obstacle).unwrap();
    daemon.wait_for_metric("trapchess_records_failing 0");
    daemon.wait_for_pgn("[Result \"1-0\"]");
}

#[test]
fn a_locked_database_costs_no_move() {
    let lichess = Lichess::new();
    let daemon = Daemon::start(&lichess, "");
    let table = lichess.challenge("game0001", Setup::bot_as(White));
    daemon.wait_for_pgn("game0001");
    let lock = rusqlite::Connection::open(daemon.home.path().join("state/bot.db")).unwrap();
    lock.execute_batch("BEGIN IMMEDIATE").unwrap();
    table.exchange_moves();
    lichess.challenge("game0002", Setup::bot_as(White).against("Bob")).exchange_moves();
    drop(lock);
    daemon.wait_for_pgn("game0002");
}

#[test]
fn a_damaged_database_is_set_aside() {
    let (lichess, home) = (Lichess::new(), Home::new());
    let rubbish = "not a database ".repeat(500);
    home.write("state/bot.db", &rubbish);
    let mut daemon = Daemon::start_in(home, &lichess, "", |_| {});
    daemon.process.wait_for_log("set aside");
    lichess.challenge("game0001", Setup::bot_as(White)).exchange_moves();
    daemon.wait_for_pgn("game0001");
    assert_eq!(fs::read_to_string(daemon.home.path().join("state/bot.db.corrupt")).unwrap(), rubbish);
}
