//! The signals that stop a long-running command or make it read its configuration again.

use std::io;
use std::time::{Duration, Instant};

/// Signals this soon after the first count as the same request, since a wrapper and its host may each send one.
const SAME_REQUEST: Duration = Duration::from_secs(1);

/// What the operator asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Signal {
    /// The first SIGTERM or Ctrl-C, or the terminal has been closed: finish the work in hand, then exit.
    Finish,
    /// Another SIGTERM or Ctrl-C, more than a second later: exit now.
    Quit,
    /// Any other SIGHUP: read the configuration again.
    Reload,
}

/// What the operating system reports.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(windows, allow(dead_code, reason = "Windows reports only Ctrl-C"))]
enum Event {
    /// SIGTERM or Ctrl-C.
    Stop,
    TerminalClosed,
    /// SIGHUP for any reason other than a closed terminal.
    HangUp,
}

/// The process's signals as a sequence. From its creation on, they no longer end the process.
pub(super) struct Signals {
    source: platform::Source,
    finishing_since: Option<Instant>,
}

impl Signals {
    /// Takes over the signals. Must be called within a tokio runtime.
    pub(super) fn listen() -> io::Result<Self> {
        Ok(Self { source: platform::Source::new()?, finishing_since: None })
    }

    /// Waits for the next signal. None is lost if the future is dropped.
    pub(super) async fn next(&mut self) -> Signal {
        loop {
            match (self.source.next().await, self.finishing_since) {
                (Event::HangUp, _) => return Signal::Reload,
                (Event::Stop | Event::TerminalClosed, None) => {
                    self.finishing_since = Some(Instant::now());
                    return Signal::Finish;
                }
                (Event::Stop, Some(since)) if since.elapsed() > SAME_REQUEST => return Signal::Quit,
                // A closed terminal never cuts the work short, since both the shell and the kernel report it.
                (Event::Stop | Event::TerminalClosed, Some(_)) => {}
            }
        }
    }
}

#[cfg(unix)]
mod platform {
    use std::fs::File;
    use std::io::IsTerminal;
    use std::time::{Duration, Instant};

    use nix::libc;
    use tokio::signal::unix::{self, SignalKind};

    use super::{Event, io};

    /// A terminal emulator may send SIGHUP before it closes the terminal, so the terminal is checked for this
    /// long after each SIGHUP.
    const CLOSING_TIME: Duration = Duration::from_secs(5);
    const CHECK_INTERVAL: Duration = Duration::from_millis(100);

    pub(super) struct Source {
        terminate: unix::Signal,
        interrupt: unix::Signal,
        hang_up: unix::Signal,
        /// The result of [`terminal_links`] at the start. Zero under `nohup`.
        links_at_start: usize,
        check_terminal_until: Option<Instant>,
    }

    impl Source {
        pub(super) fn new() -> io::Result<Self> {
            // This must come first, since listening for SIGHUP replaces the inherited disposition.
            let links_at_start = if is_sighup_ignored() { 0 } else { terminal_links() };
            Ok(Self {
                terminate: unix::signal(SignalKind::terminate())?,
                interrupt: unix::signal(SignalKind::interrupt())?,
                hang_up: unix::signal(SignalKind::hangup())?,
                links_at_start,
                check_terminal_until: None,
            })
        }

        pub(super) async fn next(&mut self) -> Event {
            loop {
                self.check_terminal_until.take_if(|until| Instant::now() >= *until);
                let is_sighup = tokio::select! {
                    _ = self.terminate.recv() => return Event::Stop,
                    _ = self.interrupt.recv() => return Event::Stop,
                    _ = self.hang_up.recv() => true,
                    () = tokio::time::sleep(CHECK_INTERVAL), if self.check_terminal_until.is_some() => false,
                };
                if terminal_links() < self.links_at_start {
                    self.check_terminal_until = None;
                    return Event::TerminalClosed;
                }
                if is_sighup {
                    if self.links_at_start > 0 {
                        self.check_terminal_until = Some(Instant::now() + CLOSING_TIME);
                    }
                    return Event::HangUp;
                }
            }
        }
    }

    /// Counts the ways in which the process reaches a terminal: as its controlling terminal, and through each
    /// standard stream. A terminal that has been closed no longer counts.
    fn terminal_links() -> usize {
        let has_controlling_terminal = match File::open("/dev/tty") {
            Ok(_) => true,
            // Running out of file descriptors says nothing about the terminal.
            Err(error) => matches!(error.raw_os_error(), Some(libc::EMFILE | libc::ENFILE)),
        };
        let streams = [io::stdin().is_terminal(), io::stdout().is_terminal(), io::stderr().is_terminal()];
        usize::from(has_controlling_terminal) + streams.into_iter().filter(|&is_terminal| is_terminal).count()
    }

    /// Whether the process was started with SIGHUP ignored, which is what `nohup` does.
    #[allow(unsafe_code, reason = "no safe API reads a signal's disposition")]
    fn is_sighup_ignored() -> bool {
        // SAFETY: all zeros is a valid `sigaction`. With a null new action, the call only writes the current
        // action to `current`.
        unsafe {
            let mut current: libc::sigaction = std::mem::zeroed();
            libc::sigaction(libc::SIGHUP, std::ptr::null(), &raw mut current) == 0
                && current.sa_sigaction == libc::SIG_IGN
        }
    }
}

#[cfg(windows)]
mod platform {
    use tokio::signal::windows;

    use super::{Event, io};

    pub(super) struct Source(windows::CtrlC);

    impl Source {
        pub(super) fn new() -> io::Result<Self> {
            windows::ctrl_c().map(Self)
        }

        pub(super) async fn next(&mut self) -> Event {
            self.0.recv().await;
            Event::Stop
        }
    }
}
