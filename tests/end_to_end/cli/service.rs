//! The binary's systemd integration, tested without systemd. `tests/service` tests it under a real systemd.

use std::fs::{self, File};
use std::os::unix::fs::{MetadataExt, chown};
use std::os::unix::net::UnixDatagram;

use crate::support::{Home, Process, Signal, WAIT_TIMEOUT, eventually};

#[test]
fn each_units_command_is_ready_feeds_the_watchdog_and_stops() {
    let serve = ["serve", "--listen", "127.0.0.1:0", "--no-bot"];
    for args in [&["run"], &serve[..3], &serve] {
        let home = Home::new();
        let path = home.path().join("notify");
        let socket = UnixDatagram::bind(&path).unwrap();
        socket.set_read_timeout(Some(WAIT_TIMEOUT)).unwrap();
        let expect = |wanted: &str| {
            eventually(wanted, || {
                let mut buffer = [0; 1024];
                let length = socket.recv(&mut buffer).unwrap();
                String::from_utf8_lossy(&buffer[..length]).contains(wanted).then_some(())
            });
        };

        let mut command = home.command(args);
        command.env("NOTIFY_SOCKET", &path).env("WATCHDOG_USEC", "150000").env("LICHESS_BOT_TOKEN", "any");
        let mut service = Process::spawn(command);
        expect("READY=1");
        service.signal(Signal::SIGHUP);
        (0..3).for_each(|_| expect("WATCHDOG=1"));
        service.signal(Signal::SIGTERM);
        expect("STOPPING=1");
        service.wait().success();
    }
}

#[test]
fn the_journal_gets_priorities_in_place_of_times() {
    let home = Home::new();
    let path = home.path().join("journal");
    let journal = File::create(&path).unwrap();
    let identity = journal.metadata().map(|file| format!("{}:{}", file.dev(), file.ino())).unwrap();
    let mut command = home.command(["run"]);
    command.env("LICHESS_BOT_TOKEN", "any").env("JOURNAL_STREAM", identity);

    // `JOURNAL_STREAM` alone must not select the journal format: this child's stderr is a pipe.
    assert!(Process::spawn(&mut command).wait_for_log("WARN").starts_with("20"));

    let _daemon = Process::spawn_logging_to(command, journal);
    let log = eventually("a warning", || fs::read_to_string(&path).ok().filter(|log| log.contains("<4>")));
    assert!(log.lines().all(|line| line.starts_with("<6>") || line.starts_with("<4>")), "{log}");
    assert!(!log.contains("WARN"), "{log}");
}

#[test]
fn new_files_belong_to_the_owner_of_the_state_directory() {
    let home = Home::new();
    home.write("trapchess.toml", "state_dir = \"state\"\n");
    let state = home.path().join("state");
    fs::create_dir(&state).unwrap();
    if nix::unistd::geteuid().is_root() {
        chown(&state, Some(61234), Some(61234)).unwrap();
    }
    home.run(["token", "Ann"]).success();

    let owners: Vec<u32> =
        state.read_dir().unwrap().map(|file| file.unwrap().metadata().unwrap().uid()).collect();
    assert!(!owners.is_empty());
    assert_eq!(owners, vec![state.metadata().unwrap().uid(); owners.len()]);
}
