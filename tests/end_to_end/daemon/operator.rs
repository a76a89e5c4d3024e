//! The operator's commands, against a running bot.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::Value;

use super::{Black, Daemon, Home, Lichess, Setup, TOKEN, White, configure};
use crate::support::{Process, Signal, eventually, run};

fn connected(lichess: &Lichess, config: &str) -> Daemon {
    let daemon = Daemon::start(lichess, config);
    daemon.wait_for_status("a connection", |status| status["connected"] == true);
    daemon
}

#[test]
fn status_works_after_a_plain_init_wherever_the_data_is() {
    let (lichess, home) = (Lichess::new(), Home::new());
    home.run(["init"]).success();
    // Longer than a socket's path may be.
    let state = home.path().join("deep/".repeat(30));
    let command = |name: &str| {
        let mut command = home.command([name]);
        command.env("TRAPCHESS_LICHESS__URL", lichess.url()).env("XDG_STATE_HOME", &state);
        command
    };
    assert!(run(command("status")).exits_with(1).stderr.contains("no bot answers"));

    let mut daemon = Process::spawn(command("run").env("LICHESS_BOT_TOKEN", TOKEN));
    let status = eventually("health", || Some(run(command("status"))).filter(|status| status.code == 0));
    assert!(status.stdout.contains("TrapBot"), "{status:?}");
    let socket = state.join("trapchess/control.sock");
    assert_eq!(socket.metadata().unwrap().permissions().mode() & 0o777, 0o600);

    daemon.kill();
    assert!(run(command("status")).exits_with(1).stderr.contains("no bot answers"));
}

#[test]
fn a_pause_declines_until_resume_and_a_block_outlasts_a_restart() {
    let lichess = Lichess::new();
    let mut daemon = connected(&lichess, "");
    daemon.command(&["control", "pause"]).success();
    assert!(daemon.command(&["status"]).success().stdout.contains("paused"));
    lichess.challenge("paused01", Setup::bot_as(White));
    lichess.wait_for_requests("paused01/decline", 1);
    daemon.command(&["control", "resume"]).success();
    lichess.challenge("resumed1", Setup::bot_as(White)).wait_for_turn();

    daemon.command(&["control", "block", "@BOB"]).success();
    daemon.restart(&lichess, "");
    daemon.wait_for_status("the block", |status| status["connected"] == true && status["blocked"] == 1);
    lichess.challenge("blocked1", Setup::bot_as(White).against("Bob"));
    lichess.wait_for_requests("blocked1/decline", 1);
    daemon.command(&["control", "unblock", "Bob"]).success();
    lichess.challenge("welcome1", Setup::bot_as(White).against("Bob")).wait_for_turn();
}

#[test]
fn end_returns_once_the_game_is_over_and_fails_for_one_that_is_not_running() {
    let lichess = Lichess::new();
    let daemon = connected(&lichess, "");
    let table = lichess.challenge("game0001", Setup::bot_as(White));
    table.exchange_moves();
    daemon.command(&["control", "end", "game0001"]).success();
    assert_eq!(table.with(|game| game.status()), "resign");
    assert!(daemon.command(&["control", "end", "nosuch01"]).exits_with(1).stderr.contains("nosuch01"));
    daemon.command(&["control", "block", "no name"]).exits_with(2);
}

#[test]
fn two_bots_with_one_state_dir_each_obey_their_own_config() {
    let (lichess, other) = (Lichess::new(), Lichess::new());
    let daemon = connected(&lichess, "");
    daemon.home.write("other.toml", format!("state_dir = 'state'\nlichess.url = '{}'", other.url()));
    let as_other = |args: &[&str]| daemon.home.command(args.iter().chain(&["--config", "other.toml"]));
    let mut second = Process::spawn(as_other(&["run"]).env("LICHESS_BOT_TOKEN", TOKEN));
    second.wait_for_log("logged in");
    run(as_other(&["control", "pause"])).success();
    assert!(run(as_other(&["status", "--json"])).stdout.contains("\"paused\": true"));
    assert_eq!(daemon.wait_for_status("anything", |_| true)["paused"], false);
}

#[test]
fn a_failed_reload_fails_and_shows_and_the_commands_still_work() {
    let lichess = Lichess::new();
    let daemon = connected(&lichess, "");
    lichess.challenge("game0001", Setup::bot_as(White));
    daemon.wait_for_pgn("game0001");
    for (number, (mistake, named)) in [
        ("challenges.max_gmaes = 2", "max_gmaes"),
        ("challenges.block = ['ann', 'no name', 'bob']", "no name"),
        ("rules = 'chess'", "`rules`"),
        ("[chat\nhello = 'unclosed", "line 7"),
    ]
    .into_iter()
    .enumerate()
    {
        configure(&daemon.home, &lichess, mistake);
        let failure = daemon.command(&["control", "reload"]).exits_with(1).stderr;
        assert!(failure.contains(named), "{failure}");
        daemon.wait_for_status(named, |status| status["warnings"].to_string().contains(named));
        daemon.wait_for_metric("trapchess_reload_failed 1");
        daemon.home.run(["explain"]).exits_with(if named == "`rules`" { 78 } else { 0 });
        let folder = format!("backup{number}");
        for command in [&["status"][..], &["games"], &["stats"], &["control", "resume"], &["backup", &folder]]
        {
            let outcome = daemon.home.run(command).success();
            assert!(outcome.stderr.contains(named) && !outcome.stdout.is_empty(), "{outcome:?}");
        }
    }
    configure(&daemon.home, &lichess, "difficulty = 2");
    daemon.command(&["control", "reload"]).success();
    let status: Value = serde_json::from_str(&daemon.get("/status").1).unwrap();
    assert!(status["difficulty"] == "2" && status["warnings"] == Value::Array(Vec::new()), "{status}");

    fs::remove_file(daemon.home.path().join("trapchess.toml")).unwrap();
    daemon.home.write(".config/trapchess/trapchess.toml", "stat_dir = 'state'");
    daemon.home.write(".local/state/trapchess/other", "");
    daemon.home.run(["games"]).exits_with(78);
    let mut in_unit = daemon.home.command(["control", "reload"]);
    assert!(run(in_unit.env("STATE_DIRECTORY", "state")).exits_with(1).stderr.contains("stat_dir"));
}

#[test]
fn a_backup_taken_during_a_game_restores_it_with_its_level_and_the_blocks() {
    let lichess = Lichess::new();
    let mut daemon = connected(&lichess, "difficulty = 2");
    let table = lichess.challenge("game0001", Setup::bot_as(White));
    table.exchange_moves();
    daemon.command(&["control", "block", "Bob"]).success();
    daemon.command(&["backup", "copies/monday"]).success();
    assert!(daemon.command(&["backup", "copies/monday"]).exits_with(1).stderr.contains("exists already"));

    daemon.process.kill();
    let [state, backup] = ["state", "copies/monday"].map(|name| daemon.home.path().join(name));
    assert_eq!(fs::read_dir(&backup).unwrap().count(), 1);
    assert_eq!(backup.join("bot.db").metadata().unwrap().permissions().mode() & 0o077, 0);
    fs::remove_dir_all(&state).unwrap();
    fs::rename(backup, state).unwrap();
    daemon.restart(&lichess, "difficulty = 1");
    let status = daemon.wait_for_status("the game", |status| status["games"][0].is_object());
    assert!(status["games"][0]["level"] == 2 && status["blocked"] == 1, "{status}");
    table.exchange_moves();
    daemon.process.signal(Signal::SIGTERM);
    table.with(|game| game.resign(Black));
    daemon.process.wait().success();
}

#[test]
fn the_log_describes_a_game_and_the_status_has_a_lag_only_after_a_move() {
    let lichess = Lichess::new();
    let mut daemon = connected(&lichess, "");
    assert_eq!(daemon.wait_for_status("anything", |_| true)["lag_ms"], Value::Null);
    assert!(!daemon.command(&["status"]).success().stdout.contains("Lag:"));

    let table = lichess.challenge("game0001", Setup::bot_as(White));
    table.exchange_moves();
    daemon.wait_for_status("a lag", |status| status["lag_ms"].is_u64());
    assert!(daemon.command(&["status"]).success().stdout.contains("Lag:"));

    table.with(|game| game.resign(Black));
    let link = format!("link={}/game0001", lichess.url());
    for (message, detail) in [("game started", "level=1"), ("game over", "result=\"win\" status=\"resign\"")]
    {
        let line = daemon.process.wait_for_log(message);
        for field in ["opponent=\"Alice\"", "clock=10+0", &link, detail] {
            assert!(line.contains(field), "{line}");
        }
    }
}

#[test]
fn stats_count_declined_challenges_even_before_the_first_game() {
    let lichess = Lichess::new();
    let daemon = connected(&lichess, "challenges.block = ['bob']");
    daemon.command(&["control", "pause"]).success();
    for (id, name) in [("paused01", "Ann"), ("paused02", "Eve"), ("blocked1", "Bob")] {
        lichess.challenge(id, Setup::bot_as(White).against(name));
    }
    let expected = serde_json::json!({"later": {"paused": 2}, "generic": {"challenges.block": 1}});
    eventually("the counts", || {
        let stats: Value = serde_json::from_str(&daemon.command(&["stats", "--json"]).stdout).ok()?;
        (stats["declined_causes"] == expected).then_some(())
    });
    let text = daemon.command(&["stats"]).success().stdout;
    assert!(text.contains("no games") && text.contains("later                 2  paused (2)"), "{text}");
}
