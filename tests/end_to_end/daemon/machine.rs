//! Faults of the host: a log that nobody reads, files that are deleted or corrupt, and tight resource limits.

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};

use super::{Black, Daemon, Home, Lichess, Setup, White, configure, run_command};
use crate::support::{Process, Signal, eventually, limited};

fn database(daemon: &Daemon) -> rusqlite::Connection {
    rusqlite::Connection::open(daemon.home.path().join("state/bot.db")).unwrap()
}

fn has_warning(status: &serde_json::Value, text: &str) -> bool {
    status["warnings"].as_array().unwrap().iter().any(|warning| warning.as_str().unwrap().contains(text))
}

/// Starts a daemon whose stderr pipe is full, and waits until it has dropped log lines. Also returns the
/// pipe's unread end.
fn with_a_full_log(lichess: &Lichess) -> (Daemon, impl BufRead + use<>) {
    let home = Home::new();
    configure(&home, lichess, "");
    let (reader, mut writer) = std::io::pipe().unwrap();
    let process = Process::spawn_logging_to(run_command(&home), writer.try_clone().unwrap());
    let mut log = BufReader::new(reader);
    let line =
        log.by_ref().lines().map(Result::unwrap).find(|line| line.contains("serving the status")).unwrap();
    let status = line.split('/').nth(2).unwrap().to_owned();
    std::thread::spawn(move || writer.write_all(&vec![b'\n'; 2 << 20]));

    let daemon = Daemon { process, home, status };
    configure(&daemon.home, lichess, &format!("{} = 1", "long_key_".repeat(500)));
    eventually("lines to be dropped", || {
        daemon.process.signal(Signal::SIGHUP);
        (!daemon.get("/metrics").1.contains("trapchess_log_lines_dropped_total 0")).then_some(())
    });
    (daemon, log)
}

#[test]
fn a_log_that_nobody_reads_costs_no_move_and_no_signal() {
    let lichess = Lichess::new();
    let (mut daemon, _unread) = with_a_full_log(&lichess);
    let table = lichess.challenge("game0001", Setup::bot_as(White));
    table.exchange_moves();
    table.with(|game| game.resign(Black));
    assert_eq!(daemon.get("/healthz").0, 200);
    daemon.wait_for_status("a warning", |status| has_warning(status, "lines of the log were dropped"));
    daemon.process.signal(Signal::SIGTERM);
    daemon.process.wait().success();
}

#[test]
fn a_log_that_is_read_again_says_how_much_it_lacks() {
    let (_daemon, log) = with_a_full_log(&Lichess::new());
    assert!(log.lines().map(Result::unwrap).any(|line| line.contains("lines of the log were dropped")));
}

#[test]
fn a_deleted_state_dir_is_an_alarm_and_loses_nothing() {
    let lichess = Lichess::new();
    let mut daemon = Daemon::start(&lichess, "");
    lichess.challenge("earlier1", Setup::bot_as(White));
    daemon.wait_for_pgn("earlier1");
    fs::rename(daemon.home.path().join("state"), daemon.home.path().join("bin")).unwrap();
    fs::remove_dir_all(daemon.home.path().join("bin")).unwrap();

    assert!(daemon.process.wait_for_log("was deleted").contains("ERROR"));
    daemon.wait_for_status("a warning", |status| has_warning(status, "written back"));
    daemon.wait_for_metric("trapchess_storage_incidents_total 1");
    lichess.challenge("later001", Setup::bot_as(White).against("Bob")).exchange_moves();
    assert!(daemon.wait_for_pgn("later001").contains("earlier1"));
    eventually("the socket to be back", || (daemon.command(&["control", "pause"]).code == 0).then_some(()));
}

#[test]
fn a_state_dir_that_cannot_be_made_again_leaves_a_spare_copy() {
    let (lichess, home) = (Lichess::new(), Home::new());
    let cache = home.write("cache/other", "").with_file_name("");
    home.write("elsewhere/other", "");
    std::os::unix::fs::symlink("elsewhere", home.path().join("state")).unwrap();
    let mut daemon = Daemon::start_in(home, &lichess, "", |command| {
        command.env("CACHE_DIRECTORY", &cache);
    });
    lichess.challenge("game0001", Setup::bot_as(White));
    daemon.wait_for_pgn("game0001");
    // `state` is now a dangling symlink, so the daemon cannot create the folder again.
    fs::rename(daemon.home.path().join("elsewhere"), daemon.home.path().join("bin")).unwrap();

    let alarm = daemon.process.wait_for_log("cannot be written back");
    daemon.wait_for_metric("trapchess_records_failing 1");
    let spare = alarm.split("kept as ").nth(1).unwrap().split(", so").next().unwrap();
    let copy = rusqlite::Connection::open(spare).unwrap();
    assert_eq!(
        copy.query_row("SELECT id FROM games", [], |row| row.get::<_, String>(0)).unwrap(),
        "game0001"
    );

    fs::create_dir(daemon.home.path().join("elsewhere")).unwrap();
    daemon.wait_for_metric("trapchess_records_failing 0");
    daemon.wait_for_pgn("game0001");
}

#[test]
fn games_wait_for_their_records_however_long_those_take() {
    let lichess = Lichess::new();
    let mut daemon = Daemon::start(&lichess, "difficulty = 2");
    let table = lichess.challenge("game0001", Setup::bot_as(White));
    table.exchange_moves();
    daemon.wait_for_pgn("game0001");
    daemon.process.kill();
    let lock = database(&daemon);
    lock.execute_batch("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE").unwrap();

    daemon.restart(&lichess, "difficulty = 1");
    daemon.wait_for_status("a warning", |status| has_warning(status, "is waiting to read"));
    drop(lock);
    let status = daemon.wait_for_status("the game", |status| status["games"][0].is_object());
    assert_eq!(status["games"][0]["level"], 2);
    daemon.wait_for_metric("trapchess_records_failing 0");
}

#[test]
fn a_corrupt_row_is_reported_and_other_rows_are_read() {
    let lichess = Lichess::new();
    let mut daemon = Daemon::start(&lichess, "");
    let tables = ["game0001", "game0002"].map(|id| lichess.challenge(id, Setup::bot_as(White).against(id)));
    ["game0001", "game0002"].iter().for_each(|id| drop(daemon.wait_for_pgn(id)));
    daemon.process.kill();
    database(&daemon)
        .execute("UPDATE games SET plies = '[{', opponent = '{' WHERE id = 'game0001'", [])
        .unwrap();

    for command in [&["games"][..], &["games", "--pgn"], &["games", "--json"], &["stats"]] {
        let listed = daemon.command(command).success();
        assert!(
            listed.stderr.contains("game0001 is corrupt") && !listed.stderr.contains("space"),
            "{listed:?}"
        );
        assert!(listed.stdout.contains(if command == ["stats"] { "Games:     1," } else { "game0002" }));
    }
    daemon.restart(&lichess, "");
    daemon.wait_for_status("a warning", |status| has_warning(status, "game0001 is corrupt"));
    tables.iter().for_each(|table| table.exchange_moves());
}

#[test]
fn an_emptied_database_is_noticed() {
    let (lichess, home) = (Lichess::new(), Home::new());
    home.write("state/bot.db", "");
    let daemon = Daemon::start_in(home, &lichess, "", |_| {});
    daemon.wait_for_status("a warning", |status| has_warning(status, "has been emptied"));
    lichess.challenge("game0001", Setup::bot_as(White));
    daemon.wait_for_pgn("game0001");
}

#[test]
fn a_low_limit_on_open_files_is_raised_or_else_kept_within() {
    for (limit, playing) in [("-S -n 24", 12), ("-n 40", 4)] {
        let lichess = Lichess::new();
        let config = "challenges.max_games = 12\nchallenges.queue = 0";
        let daemon =
            Daemon::start_in(Home::new(), &lichess, config, |command| *command = limited(limit, command));
        for id in (0..playing).map(|number| format!("game{number:04}")) {
            lichess.challenge(&id, Setup::bot_as(White).against(&id)).wait_for_turn();
        }
        lichess.challenge("onemore1", Setup::bot_as(White));
        lichess.wait_for_requests("onemore1/decline reason=later", 1);
        let status = daemon.wait_for_status("anything", |_| true);
        assert_eq!(has_warning(&status, "limit on open files is 40"), playing == 4, "{status}");
    }
}

#[test]
fn a_limit_on_file_size_is_said_and_costs_no_move() {
    let lichess = Lichess::new();
    let mut daemon =
        Daemon::start_in(Home::new(), &lichess, "", |command| *command = limited("-f 8", command));
    lichess.challenge("game0001", Setup::bot_as(White)).exchange_moves();
    daemon.wait_for_metric("trapchess_records_failing 1");
    daemon.wait_for_status("health without storing", |it| it["healthy"] == true && it["storing"] == false);
    assert!(daemon.command(&["status"]).success().stdout.contains("not being recorded"));
    let (code, health) = daemon.get("/healthz");
    assert_eq!(code, 200);
    assert!(health.contains("not being recorded") && health.contains("limit on file size"), "{health}");
    daemon.process.signal(Signal::SIGTERM);
    lichess.table("game0001").with(|game| game.resign(Black));
    daemon.process.wait().success();
}
