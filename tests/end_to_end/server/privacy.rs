//! File permissions: other users of the machine must not be able to read the server's data.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use crate::support::{Home, Process, after, eventually, run};

const SERVE: [&str; 3] = ["serve", "--listen", "127.0.0.1:0"];

fn mode(path: &Path) -> u32 {
    path.metadata().unwrap().permissions().mode() & 0o777
}

fn set_mode(path: &Path, mode: u32) {
    fs::set_permissions(path, Permissions::from_mode(mode)).unwrap();
}

/// The names in a folder that the group or others have any access to.
fn exposed(folder: &Path) -> Vec<String> {
    let entries = folder.read_dir().unwrap().map(Result::unwrap);
    let exposed =
        entries.filter(|entry| entry.metadata().is_ok_and(|it| it.permissions().mode() & 0o077 != 0));
    exposed.map(|entry| entry.file_name().into_string().unwrap()).collect()
}

fn start(home: &Home, args: &[&str]) -> Process {
    Process::spawn(after("umask 000", home.command(args).env("LICHESS_BOT_TOKEN", "lip_unused")))
}

fn home() -> Home {
    let home = Home::new();
    home.write("trapchess.toml", "state_dir = 'data/state'\nlichess.url = 'http://127.0.0.1:1'");
    home
}

#[test]
fn a_new_state_directory_its_databases_and_their_backups_are_private_under_any_umask() {
    let home = home();
    let [state, backup] = ["data/state", "backups/today"].map(|name| home.path().join(name));
    let mut server = start(&home, &SERVE);
    server.wait_for_stdout("http://");
    eventually("the bot's database", || state.join("bot.db-wal").exists().then_some(()));
    start(&home, &["backup", "backups/today"]).wait().success();

    assert!(state.join("server.db-wal").exists() && backup.join("server.db").exists());
    for folder in [state, backup] {
        assert_eq!((mode(&folder), exposed(&folder)), (0o700, vec![]));
    }
}

#[test]
fn every_command_that_creates_the_state_directory_makes_it_private() {
    for args in [&["run"][..], &["token", "Ann"], &["accounts", "invite"], &["lab", "tables"]] {
        let home = home();
        let state = home.path().join("data/state");
        let _process = start(&home, args);
        eventually("the state directory", || state.exists().then_some(()));
        assert_eq!(mode(&state), 0o700, "{args:?}");
    }
}

#[test]
fn a_start_hides_old_databases_and_their_copies_but_leaves_the_users_folder_and_files() {
    let without_bot = [&SERVE[..], &["--no-bot"]].concat();
    for args in [&without_bot[..], &["run"]] {
        let home = home();
        let state = home.path().join("data/state");
        for (name, contents) in [
            ("server.db", &include_bytes!("../../../src/server/storage/format-2.db")[..]),
            ("bot.db", include_bytes!("../../../src/daemon/records/format-2.db")),
            ("bot.db-wal", b""),
            ("bot.db.corrupt", b"chat"),
            ("server.db.format-1.bak", b"chat"),
            ("notes.txt", b"the user's own"),
        ] {
            set_mode(&home.write(&format!("data/state/{name}"), contents), 0o644);
        }
        if args != ["run"] {
            set_mode(&home.write("data/state/server.lock", ""), 0o644);
        }
        set_mode(&state, 0o755);

        let mut process = start(&home, args);
        match args {
            ["run"] => process.wait_for_log("cannot log in"),
            _ => process.wait_for_stdout("http://"),
        };
        assert_eq!((mode(&state), exposed(&state)), (0o755, vec!["notes.txt".to_owned()]), "{args:?}");
    }
}

#[test]
fn a_units_config_is_readable_by_its_user_under_a_strict_umask_and_its_token_is_not() {
    let home = Home::new();
    let init = home.command(["init", "--service", "bot", "--config", "etc/trapchess.toml"]);
    run(after("umask 077", &init)).success();
    let modes = ["etc", "etc/trapchess.toml", "etc/token"].map(|name| mode(&home.path().join(name)));
    assert_eq!(modes, [0o755, 0o644, 0o600]);
}
