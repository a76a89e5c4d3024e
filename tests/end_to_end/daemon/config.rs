//! `trapchess config`, and what a reload says.

use serde_json::{Value, json};

use super::{Daemon, Home, Lichess, TOKEN, configure};
use crate::support::{Signal, run};

fn as_json(stdout: &str) -> Value {
    assert!(!stdout.contains(TOKEN));
    serde_json::from_str(stdout).unwrap()
}

fn value_and_source(config: &Value, key: &str) -> Value {
    json!([config["settings"][key]["value"], config["settings"][key]["source"]])
}

#[test]
fn config_shows_the_running_bots_settings_and_otherwise_the_shells() {
    let lichess = Lichess::new();
    let mut daemon = Daemon::start_in(Home::new(), &lichess, "", |command| {
        command.env("TRAPCHESS_DIFFICULTY", "easy");
    });
    configure(&daemon.home, &lichess, "lock_difficulty = true");
    let ask = |home: &Home, options: &[&str]| {
        let mut command = home.command(["config", "--json"].iter().chain(options));
        as_json(&run(command.env("TRAPCHESS_DIFFICULTY", "hard")).success().stdout)
    };
    let running = ask(&daemon.home, &[]);
    assert_eq!(running["running"], true);
    assert_eq!(value_and_source(&running, "difficulty"), json!([4, "TRAPCHESS_DIFFICULTY"]));
    assert_eq!(value_and_source(&running, "lock_difficulty"), json!([false, "default"]));
    assert_eq!(value_and_source(&running, "token"), json!(["<hidden>", "LICHESS_BOT_TOKEN"]));

    daemon.home.write("other.toml", "state_dir = 'state'");
    assert_eq!(ask(&daemon.home, &["--config", "other.toml"])["running"], false);

    configure(&daemon.home, &lichess, "lock_dificulty = true");
    let text = daemon.home.run(["config"]).success();
    assert!(text.stderr.contains("lock_dificulty") && text.stderr.contains("The running bot"), "{text:?}");
    assert_eq!(text.stdout.lines().count(), running["settings"].as_object().unwrap().len());

    daemon.process.kill();
    daemon.home.run(["config"]).exits_with(78);
    configure(&daemon.home, &lichess, "lock_difficulty = true");
    let stopped = ask(&daemon.home, &[]);
    assert_eq!(stopped["running"], false);
    assert_eq!(value_and_source(&stopped, "difficulty"), json!([17, "TRAPCHESS_DIFFICULTY"]));
    assert_eq!(value_and_source(&stopped, "lock_difficulty"), json!([true, "file"]));
}

#[test]
fn a_reload_names_what_changed_what_is_overridden_and_what_needs_a_restart() {
    let lichess = Lichess::new();
    let mut daemon = Daemon::start_in(Home::new(), &lichess, "", |command| {
        command.env("TRAPCHESS_CHALLENGES__MAX_GAMES", "2");
    });
    let reload = || daemon.home.run(["control", "reload"]).success().stdout;
    assert_eq!(reload(), "reloaded the configuration, but no setting in force has changed\n");

    configure(&daemon.home, &lichess, "difficulty = 'medium'\nchallenges.max_games = 8\nlog.format = 'json'");
    let sentences = [
        "difficulty has changed from 1 to 11",
        "challenges.max_games is set in the file, but TRAPCHESS_CHALLENGES__MAX_GAMES overrides it with 2",
        "log.format has changed from \"auto\" to \"json\", which needs a restart to take effect",
    ];
    let answer = reload();
    assert_eq!(answer.lines().skip(1).map(str::trim).collect::<Vec<_>>(), sentences);
    for sentence in sentences {
        daemon.process.wait_for_log(sentence);
    }
    let status = daemon.wait_for_status("anything", |_| true);
    assert_eq!((&status["difficulty"], &status["warnings"]), (&json!("11"), &json!([sentences[2]])));
    let config = as_json(&daemon.home.run(["config", "--json"]).success().stdout);
    assert_eq!(value_and_source(&config, "difficulty"), json!([11, "file"]));
    assert_eq!(value_and_source(&config, "log.format"), json!(["auto", "default"]));
    assert_eq!(config["settings"]["log.format"]["needs_restart"], true);

    configure(&daemon.home, &lichess, "");
    daemon.process.signal(Signal::SIGHUP);
    daemon.process.wait_for_log("difficulty has changed from 11 to 1");
    assert_eq!(daemon.wait_for_status("anything", |_| true)["warnings"], json!([]));
}
