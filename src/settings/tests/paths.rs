//! Which config file is loaded, and how the paths in it are resolved.

use std::path::Path;

use super::{Error, FakeMachine, Role, Settings};
use crate::settings::Instance;

#[test]
fn the_nearest_file_is_read() {
    let mut machine = FakeMachine::new();
    assert_eq!(machine.settings().file, None);
    for name in ["etc/trapchess.toml", "home/config/trapchess.toml", "work/trapchess.toml"] {
        machine = machine.file(name, "");
        assert_eq!(machine.settings().file, Some(machine.path(name)));
    }
}

#[test]
fn the_instances_are_mentioned_unless_the_user_has_a_config_of_their_own() {
    let mut machine = FakeMachine::new().file("etc/trapchess.toml", "");
    assert_eq!(machine.environment.instances_note(), None);
    machine = machine
        .file("etc/hard/trapchess.toml", "")
        .file("etc/easy/trapchess.toml", "")
        .file("etc/old/token", "");
    assert!(machine.environment.instances_note().unwrap().contains("(easy, hard); add `--instance NAME`"));
    assert_eq!(machine.file("work/trapchess.toml", "").environment.instances_note(), None);
}

#[test]
fn a_named_file_must_exist() {
    let machine = FakeMachine::with_config("");
    let result = Settings::load(Some(Path::new("other.toml")), Role::Bot, machine.environment.clone());
    assert!(matches!(result, Err(Error::MissingFile(path)) if path == machine.path("work/other.toml")));
}

#[test]
fn root_gets_each_services_data_and_others_their_own() {
    let mut machine = FakeMachine::new()
        .file("etc/trapchess.toml", "state_dir = \"/var/lib/bot\"")
        .file("etc/serve.toml", "state_dir = \"/var/lib/server\"");
    assert_eq!(machine.load(Role::Server).unwrap().state_dir, machine.path("home/state"));
    machine.environment.is_root = true;
    assert_eq!(machine.settings().state_dir, Path::new("/var/lib/bot"));
    assert_eq!(machine.load(Role::Server).unwrap().state_dir, Path::new("/var/lib/server"));
}

#[test]
fn the_state_directory_is_the_configured_one_else_systemds_else_the_users() {
    let mut machine = FakeMachine::new();
    assert_eq!(machine.settings().state_dir, machine.path("home/state"));
    machine.environment.user_state = None;
    assert!(matches!(machine.load(Role::Bot), Err(Error::NoStateDirectory)));
    machine = machine.variable("STATE_DIRECTORY", "/var/lib/first:/var/lib/second");
    assert_eq!(machine.settings().state_dir, Path::new("/var/lib/first"));
    machine = machine.file("work/trapchess.toml", "state_dir = \"~/games\"");
    assert_eq!(machine.settings().state_dir, machine.path("home/games"));
}

#[test]
fn a_relative_path_starts_where_it_was_written() {
    let machine = FakeMachine::new()
        .file("home/config/trapchess.toml", "lichess.token_file = \"secret\"")
        .variable("TRAPCHESS_STATE_DIR", "games");
    assert_eq!(machine.settings().lichess.token_file, Some(machine.path("home/config/secret")));
    assert_eq!(machine.settings().state_dir, machine.path("work/games"));
}

#[test]
fn the_units_use_the_places_that_commands_expect() {
    let instance: Instance = "NAME".parse().unwrap();
    let units = [
        (
            include_str!("../../../systemd/trapchess.service"),
            Role::Bot.service_file(),
            Role::Bot.service_state_dir(),
        ),
        (include_str!("../../../systemd/trapchess@.service"), instance.config_file(), instance.state_dir()),
        (
            include_str!("../../../systemd/trapchess-serve.service"),
            Role::Server.service_file(),
            Role::Server.service_state_dir(),
        ),
    ];
    let drain = Settings::default().shutdown.drain.as_secs();
    for (unit, config, state_dir) in units {
        let unit = unit.replace("%i", "NAME");
        let value = |key| unit.lines().find_map(|line| line.strip_prefix(key)?.strip_prefix('='));
        assert!(value("ExecStart").unwrap().contains(&format!("--config {} ", config.display())));
        assert_eq!(Path::new("/var/lib").join(value("StateDirectory").unwrap()), state_dir);
        let role = if config == Role::Server.service_file() { Role::Server } else { Role::Bot };
        let loaded: Vec<&str> =
            unit.lines().filter_map(|line| line.strip_prefix("LoadCredential=")).collect();
        let credential = |name| format!("{name}:{}", config.with_file_name(name).display());
        let webhook = role.webhook_file_name();
        assert_eq!(value("SetCredential").unwrap(), format!(r"{webhook}:\n"));
        if role == Role::Server {
            assert_eq!(loaded, [credential(webhook)]);
        } else {
            assert_eq!(loaded, [credential("token"), credential(webhook)]);
            assert!(value("TimeoutStopSec").unwrap().trim_end_matches('s').parse::<u64>().unwrap() > drain);
        }
    }
    assert!("../up".parse::<Instance>().is_err());
}
