//! Helpers that run the built binary in a temporary folder and wait for its output.

mod home;
mod process;

use std::process::Command;
use std::time::{Duration, Instant};

pub use home::Home;
#[cfg(unix)]
pub use nix::sys::signal::Signal;
pub use process::{Finished, Process, run, run_with_input};

/// The timeout for every wait in these tests. Only a failing test waits this long.
pub const WAIT_TIMEOUT: Duration = Duration::from_secs(120);

/// Polls `ask` until it returns `Some`, and panics on timeout. Use it for states that no event announces.
#[track_caller]
pub fn eventually<T>(what: &str, mut ask: impl FnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + WAIT_TIMEOUT;
    loop {
        if let Some(answer) = ask() {
            return answer;
        }
        assert!(Instant::now() < deadline, "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(25));
    }
}

/// Wraps `command` so that it runs after `ulimit OPTIONS`.
#[cfg(unix)]
pub fn limited(options: &str, command: &Command) -> Command {
    after(&format!("ulimit {options}"), command)
}

/// Wraps `command` in a shell that runs `setup` first.
#[cfg(unix)]
pub fn after(setup: &str, command: &Command) -> Command {
    let mut shell = Command::new("/bin/sh");
    shell.args(["-c", &format!("{setup} && exec \"$@\""), "sh"]);
    shell.arg(command.get_program()).args(command.get_args()).current_dir(command.get_current_dir().unwrap());
    shell.env_clear().envs(command.get_envs().filter_map(|(name, value)| Some((name, value?))));
    shell
}
