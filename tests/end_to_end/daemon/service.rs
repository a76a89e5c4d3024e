//! Signals and systemd.

use std::os::unix::net::UnixDatagram;
use std::sync::mpsc;

use super::{Black, Daemon, Home, Lichess, Setup, White, configure};
use crate::support::{Signal, WAIT_TIMEOUT};

#[test]
fn sigterm_declines_challenges_and_finishes_the_running_games() {
    let lichess = Lichess::new();
    let mut daemon = Daemon::start(&lichess, "challenges.max_games = 2");
    let tables = ["game0001", "game0002"].map(|id| lichess.challenge(id, Setup::bot_as(White).against(id)));
    tables.iter().for_each(|table| table.wait_for_turn());
    lichess.challenge("waiting1", Setup::bot_as(White));
    daemon.wait_for_status("a queue", |status| status["queued"] == 1);

    daemon.process.signal(Signal::SIGTERM);
    lichess.wait_for_requests("waiting1/decline reason=later", 1);
    lichess.challenge("toolate1", Setup::bot_as(White));
    lichess.wait_for_requests("toolate1/decline reason=later", 1);
    assert_eq!(daemon.get("/healthz").0, 503);
    for table in &tables {
        table.exchange_moves();
        table.with(|game| game.resign(Black));
    }
    daemon.process.wait().success();
    assert_eq!(daemon.command(&["games"]).stdout.matches("win (resign)").count(), 2);
}

#[test]
fn a_second_signal_or_the_deadline_stops_it_without_resigning_and_the_game_resumes() {
    let lichess = Lichess::new();
    let mut daemon = Daemon::start(&lichess, "shutdown.drain = '1h'");
    let table = lichess.challenge("game0001", Setup::bot_as(White));
    table.exchange_moves();
    daemon.process.signal(Signal::SIGTERM);
    daemon.process.wait_for_log("a second signal stops at once");
    daemon.process.signal_until_exit(Signal::SIGINT);
    daemon.process.wait().success();

    daemon.restart(&lichess, "shutdown.drain = '1s'");
    table.exchange_moves();
    daemon.process.signal(Signal::SIGTERM);
    daemon.process.wait().success();
    assert_eq!((table.with(|game| game.status()), lichess.count("/resign")), ("started", 0));
}

#[test]
fn sighup_applies_a_new_config_to_new_games_and_keeps_the_old_if_it_is_broken() {
    let lichess = Lichess::new();
    let mut daemon = Daemon::start(&lichess, "");
    let running = lichess.challenge("game0001", Setup::bot_as(White));
    running.wait_for_chat("level 1 of");

    configure(&daemon.home, &lichess, "difficulty = 2");
    daemon.process.signal(Signal::SIGHUP);
    daemon.process.wait_for_log("reloaded the configuration");
    configure(&daemon.home, &lichess, "difficulty = 3\nchallenges.max_gmaes = 2");
    daemon.process.signal(Signal::SIGHUP);
    assert!(daemon.process.wait_for_log("the old configuration stays in force").contains("max_gmaes"));

    lichess.challenge("game0002", Setup::bot_as(White).against("Bob")).wait_for_chat("level 2 of");
    running.exchange_moves();
    let status = daemon.wait_for_status("two games", |status| status["games"][1].is_object());
    let level = |id: &str| {
        status["games"].as_array().unwrap().iter().find(|game| game["id"] == id).unwrap()["level"].clone()
    };
    assert_eq!((level("game0001"), level("game0002")), (1.into(), 2.into()));
}

#[test]
fn is_ready_and_feeds_the_watchdog_while_offline() {
    let (mut lichess, home) = (Lichess::refusing_connections(), Home::new());
    let path = home.path().join("notify");
    let socket = UnixDatagram::bind(&path).unwrap();
    let (sender, messages) = mpsc::channel();
    std::thread::spawn(move || {
        let mut buffer = [0; 1024];
        while let Ok(length) = socket.recv(&mut buffer)
            && sender.send(String::from_utf8_lossy(&buffer[..length]).into_owned()).is_ok()
        {}
    });
    let expect = |text: &str| {
        let deadline = std::time::Instant::now() + WAIT_TIMEOUT;
        while !messages.recv_timeout(WAIT_TIMEOUT).unwrap().starts_with(text) {
            assert!(std::time::Instant::now() < deadline, "never heard {text}");
        }
    };
    let mut daemon = Daemon::start_in(home, &lichess, "shutdown.drain = '1h'", |command| {
        command.env("NOTIFY_SOCKET", &path).env("WATCHDOG_USEC", "300000");
    });
    ["READY=1", "STATUS=Offline: cannot reach", "WATCHDOG=1", "WATCHDOG=1"].into_iter().for_each(expect);
    lichess.listen();
    expect("STATUS=TrapBot is connected: 0 playing");
    daemon.process.signal(Signal::SIGTERM);
    expect("STOPPING=1");
    expect("EXTEND_TIMEOUT_USEC=3630000000");
    daemon.process.wait().success();
}

#[test]
fn stops_at_once_while_it_has_never_been_online() {
    let mut daemon = Daemon::start(&Lichess::refusing_connections(), "");
    daemon.process.signal(Signal::SIGTERM);
    daemon.process.wait().success();
    let stderr = daemon.command(&["status"]).exits_with(1).stderr;
    assert!(stderr.contains("no bot answers at"), "{stderr}");
}

#[test]
fn logs_as_json_with_the_game_on_each_of_its_lines() {
    let lichess = Lichess::new();
    let mut daemon = Daemon::start(&lichess, "log.format = 'json'");
    lichess.challenge("game0001", Setup::bot_as(White));
    let line: serde_json::Value = serde_json::from_str(&daemon.process.wait_for_log("game started")).unwrap();
    assert_eq!(line["span"]["id"], "game0001");
}
