//! Runs the built binary in a folder of its own, and waits for what it says.

mod home;
mod process;

use std::process::Command;
use std::time::{Duration, Instant};

pub use home::Home;
#[cfg(unix)]
pub use nix::sys::signal::Signal;
pub use process::{Finished, Process, run, run_with_input};

/// How long a test waits for anything. Only a failing test waits this long.
pub const PATIENCE: Duration = Duration::from_secs(120);

/// Asks until there is an answer, for states that no event announces.
#[track_caller]
pub fn eventually<T>(what: &str, mut ask: impl FnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + PATIENCE;
    loop {
        if let Some(answer) = ask() {
            return answer;
        }
        assert!(Instant::now() < deadline, "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(25));
    }
}

/// The same command under the limit that `ulimit` sets with these options.
#[cfg(unix)]
pub fn limited(options: &str, command: &Command) -> Command {
    after(&format!("ulimit {options}"), command)
}

/// The same command, started by a shell that has run `setup`.
#[cfg(unix)]
pub fn after(setup: &str, command: &Command) -> Command {
    let mut shell = Command::new("/bin/sh");
    shell.args(["-c", &format!("{setup} && exec \"$@\""), "sh"]);
    shell.arg(command.get_program()).args(command.get_args()).current_dir(command.get_current_dir().unwrap());
    shell.env_clear().envs(command.get_envs().filter_map(|(name, value)| Some((name, value?))));
    shell
}
