//! The listing of the settings in force, and what a reload says about it.

use std::fs::File;
use std::time::SystemTime;

use super::{FakeMachine, Role, SECRET};
use crate::settings::{Listing, sample};

fn listing(machine: &FakeMachine, role: Role) -> Listing {
    machine.load(role).unwrap().with_webhook().unwrap().listing()
}

/// The line for `key`, without its padding.
fn line(listing: &Listing, key: &str) -> String {
    let text = listing.to_string();
    let line = text.lines().find(|line| line.starts_with(&format!("{key} = "))).unwrap();
    line.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Reloads with this config. Returns the sentences for the applied, the ignored and the deferred keys.
fn reload(in_force: &mut Listing, machine: &FakeMachine, config: &str) -> [Vec<String>; 3] {
    std::fs::write(machine.path("work/trapchess.toml"), config).unwrap();
    let report = in_force.reload(listing(machine, Role::Bot));
    [report.applied, report.ignored, report.deferred]
}

#[test]
fn every_key_is_listed_with_a_value_that_reads_back_the_same() {
    let entries = || sample::entries().filter(|(key, _)| key != "notify.url");
    let config: String = entries().map(|(key, value)| format!("{key} = {value}\n")).collect();
    let machine = FakeMachine::with_config(format!("{config}notify.url = 'http://127.0.0.1:1/topic'"));
    let listed = listing(&machine, Role::Bot);
    for (key, shown) in entries() {
        let line = line(&listed, &key);
        assert!(line.ends_with("# file") && (shown == "\"\"" || !line.contains("not set")), "{line}");
    }
    let text = listed.to_string().replace("<hidden>", "http://127.0.0.1:1/topic");
    let printed: Vec<&str> = text.lines().filter(|line| !line.contains("= not set")).collect();
    assert_eq!(
        FakeMachine::with_config(printed.join("\n")).settings_text(Role::Bot),
        machine.settings_text(Role::Bot)
    );
}

#[test]
fn each_value_has_its_source() {
    let machine =
        FakeMachine::with_config("difficulty = 'easy'\nclock.max_idle = '365 days'\nlog.level = 'warn'")
            .variable("TRAPCHESS_CHALLENGES__BLOCK", "Ann,bob")
            .variable("RUST_LOG", "debug");
    let (bot, server) = (listing(&machine, Role::Bot), listing(&machine, Role::Server));
    for (listing, expected) in [
        (&bot, "difficulty = 4 # file"),
        (&bot, "lock_difficulty = false # default"),
        (&bot, "clock.max_idle = \"365d\" # file"),
        (&bot, "challenges.block = [\"ann\", \"bob\"] # TRAPCHESS_CHALLENGES__BLOCK"),
        (&bot, "log.level = \"debug\" # RUST_LOG, overriding the file"),
        (&bot, "lichess.requests_per_minute = 150 # default"),
        (&bot, "referee.wait = not set # default"),
        (&bot, "token = not set # default"),
        (&bot, "challenges.max_games = 4 # default"),
        (&server, "challenges.max_games = 64 # default"),
    ] {
        assert_eq!(line(listing, expected.split(' ').next().unwrap()), expected);
    }
    assert!(
        server.settings.iter().all(|setting| !setting.key.starts_with("lichess.") && setting.key != "token")
    );
}

#[test]
fn no_secret_is_listed_or_reported_when_it_changes() {
    let config = |word: &str| {
        format!(
            "lichess.proxy = 'http://me:{word}@127.0.0.1:1'\nnotify.url = 'http://127.0.0.1:1/{word}'\n\
             lichess.token_file = './{SECRET}'"
        )
    };
    let machine = FakeMachine::with_config(config("quiet1")).variable("LICHESS_BOT_TOKEN", SECRET);
    let mut in_force = listing(&machine, Role::Bot);
    assert_eq!(line(&in_force, "token"), "token = \"<hidden>\" # LICHESS_BOT_TOKEN");
    assert_eq!(line(&in_force, "notify.url"), "notify.url = \"<hidden>\" # file");
    let [applied, _, deferred] = reload(&mut in_force, &machine, &config("quiet2"));
    assert_eq!(applied, ["notify.url has changed"]);
    assert_eq!(deferred, ["lichess.proxy has changed, which needs a restart to take effect"]);
    let all = format!("{in_force} {in_force:?} {}", serde_json::json!(in_force));
    assert!(!all.contains("quiet") && !all.contains(SECRET), "{all}");
}

#[test]
fn a_reload_tells_applied_ignored_and_deferred_changes_apart() {
    let machine = FakeMachine::with_config("difficulty = 4").variable("TRAPCHESS_CHALLENGES__MAX_GAMES", "2");
    let mut in_force = listing(&machine, Role::Bot);
    let respelled = "difficulty = 'easy'\nclock.max_move = 60\nlichess.url = 'lichess.org/'";
    assert!(reload(&mut in_force, &machine, respelled).concat().is_empty());

    let edited =
        "difficulty = 'hard'\nchallenges.max_games = 8\nlog.format = 'json'\nserve.members_only = true";
    let [applied, ignored, deferred] = reload(&mut in_force, &machine, edited);
    assert_eq!(applied, ["difficulty has changed from 4 to 17"]);
    assert_eq!(
        ignored,
        [
            "challenges.max_games is set in the file, but TRAPCHESS_CHALLENGES__MAX_GAMES overrides it with 2",
            "serve.members_only has changed from false to true, but only `trapchess serve` uses it",
        ]
    );
    assert_eq!(
        deferred,
        ["log.format has changed from \"auto\" to \"json\", which needs a restart to take effect"]
    );
    assert_eq!(
        line(&in_force, "log.format"),
        "log.format = \"auto\" # default; a change is waiting for a restart"
    );

    assert_eq!(reload(&mut in_force, &machine, edited), [vec![], ignored[..1].to_vec(), deferred]);
    assert!(reload(&mut in_force, &machine, "difficulty = 17")[2].is_empty());
    assert_eq!(line(&in_force, "log.format"), "log.format = \"auto\" # default");
}

#[test]
fn another_servers_rate_limit_waits_for_the_restart_too() {
    let machine = FakeMachine::with_config("");
    let mut in_force = listing(&machine, Role::Bot);
    let [applied, _, deferred] = reload(&mut in_force, &machine, "lichess.url = '127.0.0.1:1'");
    assert!(applied.is_empty() && deferred[1].starts_with("lichess.requests_per_minute"), "{deferred:?}");
    let [applied, ..] = reload(&mut in_force, &machine, "lichess.requests_per_minute = 60");
    assert_eq!(applied, ["lichess.requests_per_minute has changed from 150 to 60"]);
}

#[test]
fn a_secret_that_systemd_copied_at_the_start_needs_a_restart() {
    let machine = FakeMachine::with_config("").file("work/token", "old").file("credentials/token", "old");
    let credentials = machine.path("credentials");
    let machine = machine.variable("CREDENTIALS_DIRECTORY", credentials.to_str().unwrap());
    let machine = machine.file("credentials/notify-url", "\n");
    File::open(machine.path("work/token")).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
    let mut in_force = listing(&machine, Role::Bot);

    let machine = machine.file("work/token", "new").file("work/notify-url", "http://127.0.0.1:1/topic");
    let [applied, _, deferred] = reload(&mut in_force, &machine, "");
    assert!(applied.is_empty());
    assert_eq!(
        deferred,
        ["notify.url", "token"].map(|key| format!("{key} has changed, which needs a restart to take effect"))
    );
}
