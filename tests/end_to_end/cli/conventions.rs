//! Exit codes, closed pipes, help and the log.

use std::process::Stdio;

use crate::support::{Home, Process, run};

const COMMANDS: [&str; 19] = [
    "serve",
    "token",
    "run",
    "init",
    "check",
    "config",
    "status",
    "games",
    "explain",
    "uci",
    "lab",
    "generate",
    "accounts",
    "rehearse",
    "control",
    "challenge",
    "stats",
    "backup",
    "analyse",
];

#[test]
fn every_command_has_help_a_man_page_and_completions() {
    let home = Home::new();
    let help = home.run(["--help"]).success().stdout;
    let completions = home.run(["generate", "completions", "bash"]).success().stdout;
    home.run(["generate", "man", "pages"]).success();
    for command in COMMANDS {
        let line = help.lines().find(|line| line.trim_start().starts_with(command)).unwrap();
        assert!(line.split_whitespace().count() > 3, "no summary: {line}");
        assert!(home.run([command, "--help"]).success().stdout.contains("--config <FILE>"));
        assert!(completions.contains(&format!("trapchess,{command})")), "{command}");
        assert!(home.path().join(format!("pages/trapchess-{command}.1")).exists());
    }
}

#[test]
fn a_mistake_on_the_command_line_exits_with_2() {
    assert!(Home::new().run(["chek"]).exits_with(2).stderr.contains("'check'"));
    assert!(Home::new().run(["games", "--instance", "a/b"]).exits_with(2).stderr.contains("letters, digits"));
}

#[test]
fn with_no_command_it_takes_the_options_of_serve() {
    let home = Home::new();
    let mut server = Process::spawn(&mut home.command(["--listen", "127.0.0.1:0", "--no-bot"]));
    server.wait_for_stdout("Bot:     none");
    assert!(home.run(["--no-bot", "games"]).exits_with(2).stderr.contains("belong to `serve`"));
}

#[test]
fn a_token_on_the_command_line_is_refused_and_not_repeated() {
    let home = Home::new();
    for command in ["run", "check", "token"] {
        let stderr = home.run([command, "lip_Xq7RkP2mWv9TzL4bNc8D"]).exits_with(2).stderr;
        assert!(stderr.starts_with("error: ") && !stderr.contains("Xq7RkP2m"), "{stderr}");
    }
    home.run(["token", "lip_reader"]).success();
}

#[test]
fn a_command_that_has_no_use_for_the_named_config_says_so() {
    let finished = Home::new().run(["lab", "perft", "1", "--config", "mine.toml"]).success();
    assert!(finished.stdout == "20\n" && finished.stderr.contains("no settings"), "{}", finished.stderr);
}

#[test]
fn a_bad_config_exits_with_78_from_every_command_that_reads_it() {
    let home = Home::new();
    home.write("bad.toml", "dificulty = 3\n");
    for command in [
        &[][..],
        &["serve"],
        &["token", "Ann"],
        &["run"],
        &["check"],
        &["config"],
        &["status"],
        &["games"],
        &["explain"],
    ] {
        let stderr = run(home.command(command).args(["--config", "bad.toml"])).exits_with(78).stderr;
        assert!(
            stderr.contains("bad.toml: `dificulty`: unknown key; did you mean `difficulty`?"),
            "{stderr}"
        );
    }
    assert!(
        home.run(["--config", "gone.toml", "games"])
            .exits_with(78)
            .stderr
            .contains("gone.toml does not exist")
    );
}

#[test]
fn a_missing_or_malformed_token_exits_with_78() {
    let home = Home::new();
    assert!(home.run(["run"]).exits_with(78).stderr.contains("LICHESS_BOT_TOKEN"));
    let stderr = run(home.command(["run"]).env("LICHESS_BOT_TOKEN", "lip_first half")).exits_with(78).stderr;
    assert!(stderr.contains("several words") && !stderr.contains("lip_first"), "{stderr}");
}

#[test]
fn a_closed_stdout_ends_a_command_quietly() {
    for args in [&["init"][..], &["generate", "completions", "bash"], &["explain"]] {
        let home = Home::new();
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = home.command(args).stdout(writer).stderr(Stdio::piped()).output().unwrap();
        assert_eq!((output.status.code(), String::from_utf8_lossy(&output.stderr)), (Some(0), "".into()));
    }
}

#[test]
fn the_log_can_be_json() {
    let home = Home::new();
    let mut command = home.command(["run"]);
    let mut daemon =
        Process::spawn(command.env("LICHESS_BOT_TOKEN", "any").env("TRAPCHESS_LOG__FORMAT", "json"));
    daemon.wait_for_log("WARN");
    for line in daemon.log().lines() {
        let entry: serde_json::Value = serde_json::from_str(line).unwrap();
        assert!(entry["timestamp"].is_string() && entry["message"].is_string(), "{line}");
    }
}

#[test]
fn looking_for_accounts_makes_no_database() {
    let home = Home::new();
    home.write("trapchess.toml", "state_dir = \"state\"");
    for task in ["list", "export"] {
        let output = home.run(["accounts", task]).success();
        assert!(output.stdout.is_empty() && output.stderr.contains("state yet"), "{output:?}");
    }
    assert!(home.run(["accounts", "ban", "Ann"]).exits_with(1).stderr.contains("no such account"));
    assert!(!home.path().join("state").exists());
    assert!(home.run(["accounts", "invite"]).success().stdout.contains("#join/"));
}
