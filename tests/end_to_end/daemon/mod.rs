//! `trapchess run` against a scripted server that knows only ordinary chess.

mod account;
mod bullet;
#[cfg(unix)]
mod config;
mod faults;
#[cfg(unix)]
mod machine;
mod newcomers;
#[cfg(unix)]
mod notify;
#[cfg(unix)]
mod operator;
mod proxy;
mod pychess;
mod records;
mod refereeing;
mod rehearsal;
pub mod scripted;
#[cfg(unix)]
mod service;
#[cfg(unix)]
mod signals;
#[cfg(target_os = "linux")]
mod terminal;

use std::io::{Read, Write};
use std::net::TcpStream;
use std::process::Command;

use serde_json::Value;
use trapchess::rules::Color::{Black, White};

use self::scripted::{Chunk, Fault, Lichess, Setup, TOKEN};
use crate::support::{Finished, Home, Process, eventually};

/// The bot, as White, has just put a knight on e4. It is free, so taking it is forbidden.
const FREE_KNIGHT: &str = "b1c3 g8f6 c3e4";
const CAPTURE: &str = "f6e4";

/// A daemon in a home of its own. Whatever else a test checks, the token must never reach the log.
struct Daemon {
    process: Process,
    home: Home,
    status: String,
}

impl Daemon {
    /// Plays at level 1 without pauses. `config` holds further keys, dotted, and may replace `difficulty`.
    fn start(lichess: &Lichess, config: &str) -> Self {
        Self::start_in(Home::new(), lichess, config, |_| {})
    }

    fn start_in(home: Home, lichess: &Lichess, config: &str, prepare: impl FnOnce(&mut Command)) -> Self {
        configure(&home, lichess, config);
        let mut command = run_command(&home);
        prepare(&mut command);
        let (process, status) = launch(command);
        Self { process, home, status }
    }

    /// `kill -9`, and a new start with this config.
    fn restart(&mut self, lichess: &Lichess, config: &str) {
        self.process.kill();
        lichess.with(|world| world.drop_streams());
        configure(&self.home, lichess, config);
        (self.process, self.status) = launch(run_command(&self.home));
    }

    /// Runs another command with the same config.
    fn command(&self, args: &[&str]) -> Finished {
        crate::support::run(self.home.command(args).env("TRAPCHESS_STATUS__LISTEN", &self.status))
    }

    fn get(&self, path: &str) -> (u16, String) {
        let mut socket = TcpStream::connect(&self.status).unwrap();
        write!(socket, "GET {path} HTTP/1.1\r\nHost: {}\r\n\r\n", self.status).unwrap();
        let mut response = String::new();
        socket.read_to_string(&mut response).unwrap();
        assert!(!response.contains(TOKEN), "{response}");
        (response[9..12].parse().unwrap(), response.split_once("\r\n\r\n").unwrap().1.to_owned())
    }

    #[track_caller]
    fn wait_for_status(&self, what: &str, holds: impl Fn(&Value) -> bool) -> Value {
        eventually(what, || Some(serde_json::from_str(&self.get("/status").1).unwrap()).filter(&holds))
    }

    #[track_caller]
    fn wait_for_metric(&self, line: &str) {
        eventually(line, || self.get("/metrics").1.lines().any(|given| given == line).then_some(()));
    }

    /// Waits until the exported games hold this text, and returns them.
    #[track_caller]
    fn wait_for_pgn(&self, text: &str) -> String {
        eventually(text, || Some(self.command(&["games", "--pgn"]).stdout).filter(|pgn| pgn.contains(text)))
    }
}

impl Drop for Daemon {
    fn drop(&mut self) {
        let log = self.process.log();
        assert!(std::thread::panicking() || !log.contains(TOKEN) && !log.contains("panicked"), "{log}");
    }
}

fn configure(home: &Home, lichess: &Lichess, config: &str) {
    let level = if config.contains("difficulty") { "" } else { "difficulty = 1" };
    let fixed = "state_dir = 'state'\nstatus.listen = '127.0.0.1:0'\nclock.pace = false\nengine.hash_mb = 1";
    home.write("trapchess.toml", format!("lichess.url = '{}'\n{fixed}\n{level}\n{config}\n", lichess.url()));
}

fn run_command(home: &Home) -> Command {
    let mut command = home.command(["run"]);
    command.env("LICHESS_BOT_TOKEN", TOKEN).env("RUST_LOG", "trace");
    command
}

/// The process, and the address of its status server.
fn launch(command: Command) -> (Process, String) {
    let mut process = Process::spawn(command);
    let line = process.wait_for_log("serving the status at http://");
    let address = line.split("http://").nth(1).unwrap().split('/').next().unwrap().to_owned();
    (process, address)
}

#[test]
fn plays_several_whole_games_at_once() {
    let lichess = Lichess::new();
    let mut daemon = Daemon::start(&lichess, "");
    for (id, color, name) in [("game0001", White, "Alice"), ("game0002", Black, "Bob")] {
        lichess.challenge(id, Setup::bot_as(color).against(name));
    }
    for id in ["game0001", "game0002"] {
        lichess.table(id).wait_for_chat("The rule");
    }
    lichess.table("game0002").play("e2e4");
    lichess.with(|world| ["game0001", "game0002"].map(|id| world.hurry(id)));
    for id in ["game0001", "game0002"] {
        let table = lichess.table(id);
        assert_ne!(table.wait_for_end(), "outoftime");
        assert_eq!(table.with(|game| game.forbidden_captures()), 0);
        assert_eq!(table.with(|game| game.said("The rule").len()), 1);
    }
    let line = daemon.process.wait_for_log("game over");
    assert!(line.contains("game{id=game000"), "a game's lines carry its span: {line}");
    daemon.wait_for_status("both games to be over", |status| status["games"] == serde_json::json!([]));
    daemon.wait_for_metric("trapchess_games_started_total 2");
}
