//! Closing the terminal in which `run` or `serve` was started.

#![allow(unsafe_code, reason = "the standard library cannot give a child a controlling terminal")]

use std::fs::File;
use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::fs::OpenOptionsExt;
use std::os::unix::process::CommandExt;
use std::process::Command;

use nix::libc;

use super::{Black, Daemon, Home, Lichess, Setup, White};
use crate::support::{Process, Signal};

/// A pseudo-terminal. Dropping it closes it, as closing its window does.
struct Terminal(File);

impl Terminal {
    fn open() -> Self {
        let master = File::options().read(true).write(true).custom_flags(libc::O_NOCTTY).open("/dev/ptmx");
        let master = master.unwrap();
        // SAFETY: the descriptor is open, and the call takes no pointer.
        assert_eq!(unsafe { libc::unlockpt(master.as_raw_fd()) }, 0);
        Self(master)
    }

    /// Makes this the command's controlling terminal. `nohup` passes `SIG_IGN` as the action for SIGHUP.
    fn control(&self, command: &mut Command, on_sighup: libc::sighandler_t) {
        let master = self.0.as_raw_fd();
        // SAFETY: between fork and exec this only makes system calls, none of which takes a pointer.
        unsafe {
            command.pre_exec(move || {
                libc::signal(libc::SIGHUP, on_sighup);
                libc::setsid();
                let terminal = libc::ioctl(master, libc::TIOCGPTPEER, libc::O_RDWR | libc::O_NOCTTY);
                match libc::ioctl(terminal, libc::TIOCSCTTY, 0) {
                    0 => Ok(()),
                    _ => Err(io::Error::last_os_error()),
                }
            });
        }
    }
}

fn start_in(terminal: &Terminal, lichess: &Lichess, on_sighup: libc::sighandler_t) -> Daemon {
    Daemon::start_in(Home::new(), lichess, "shutdown.drain = '1h'", |it| terminal.control(it, on_sighup))
}

#[test]
fn closing_the_terminal_finishes_the_running_games_and_exits() {
    let (lichess, terminal) = (Lichess::new(), Terminal::open());
    let mut daemon = start_in(&terminal, &lichess, libc::SIG_DFL);
    let table = lichess.challenge("game0001", Setup::bot_as(White));
    table.exchange_moves();

    drop(terminal);
    daemon.process.wait_for_log("a second signal");
    // A shell forwards SIGHUP to its children. That must not count as the second signal, which stops the
    // daemon at once.
    daemon.process.signal(Signal::SIGHUP);
    table.exchange_moves();
    table.with(|game| game.resign(Black));
    daemon.process.wait().success();
    assert_eq!(daemon.command(&["games"]).stdout.matches("win (resign)").count(), 1);
}

#[test]
fn sighup_reloads_while_the_terminal_is_open_and_closing_it_stops_the_server() {
    let (home, terminal) = (Home::new(), Terminal::open());
    let mut command = home.command(["serve", "--listen", "127.0.0.1:0"]);
    terminal.control(&mut command, libc::SIG_DFL);
    let mut server = Process::spawn(command);
    server.wait_for_stdout("http://");
    server.signal(Signal::SIGHUP);
    server.wait_for_log("reloaded the configuration");

    drop(terminal);
    server.wait_for_log("stopping");
    server.wait().success();
}

#[test]
fn under_nohup_the_bot_outlives_its_terminal() {
    let (lichess, terminal) = (Lichess::new(), Terminal::open());
    let mut daemon = start_in(&terminal, &lichess, libc::SIG_IGN);
    lichess.challenge("game0001", Setup::bot_as(White)).exchange_moves();

    drop(terminal);
    daemon.process.wait_for_log("reloaded the configuration");
    lichess.challenge("game0002", Setup::bot_as(White).against("Bob")).exchange_moves();
}
