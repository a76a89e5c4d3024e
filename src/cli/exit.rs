//! How the process ends: the message and the exit code for each kind of failure.

use std::backtrace::{Backtrace, BacktraceStatus};
use std::io::{self, Write};
use std::process::ExitCode;

use super::logging;
use crate::settings;

/// The command line asks for something impossible.
const USAGE: u8 = 2;
/// `EX_CONFIG` of sysexits.h. The units tell systemd not to restart after it, since that cannot help.
const CONFIG: u8 = 78;

/// A failure with an exit code of its own.
#[derive(Debug, thiserror::Error)]
#[error("{cause:#}")]
struct Coded {
    code: u8,
    cause: anyhow::Error,
}

/// Marks a failure as a mistake on the command line.
pub(super) fn usage(cause: impl Into<anyhow::Error>) -> anyhow::Error {
    Coded { code: USAGE, cause: cause.into() }.into()
}

/// Marks a failure as a bad configuration or token.
pub(super) fn config(cause: impl Into<anyhow::Error>) -> anyhow::Error {
    Coded { code: CONFIG, cause: cause.into() }.into()
}

/// Prints a command's failure, if any, and chooses the exit code.
pub(super) fn report(result: anyhow::Result<()>) -> ExitCode {
    let code = say_failure(result);
    logging::finish();
    code
}

fn say_failure(result: anyhow::Result<()>) -> ExitCode {
    let Err(error) = result else { return ExitCode::SUCCESS };
    if is_closed_stdout(&error) {
        return ExitCode::SUCCESS;
    }
    logging::say(&format!("error: {error:#}"));
    error.chain().find_map(code_of).map_or(ExitCode::FAILURE, ExitCode::from)
}

/// Prints what the parser has to say, which may be the help, but never a token that it quotes.
pub(super) fn report_usage(error: &clap::Error) -> ExitCode {
    let message = error.to_string();
    let redacted = settings::redact(&message);
    if !error.use_stderr() || redacted == message {
        error.exit();
    }
    let _ = write!(io::stderr(), "{redacted}");
    ExitCode::from(USAGE)
}

fn code_of(cause: &(dyn std::error::Error + 'static)) -> Option<u8> {
    if cause.is::<settings::Error>() { Some(CONFIG) } else { cause.downcast_ref::<Coded>().map(|c| c.code) }
}

/// Errors of other pipes and of sockets carry a context, so a bare one comes from writing results.
fn is_closed_stdout(error: &anyhow::Error) -> bool {
    error.chain().len() == 1
        && error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}

/// Lets `trapchess games | head` end quietly where `println!` would panic.
///
/// Restoring the default action of SIGPIPE would do that too, but would let a closed log pipe end the
/// daemon in the middle of its games.
pub(super) fn end_quietly_when_stdout_closes() {
    let report_panic = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        match panic.payload_as_str().and_then(|text| text.strip_prefix("failed printing to stdout: ")) {
            Some(cause) if cause.starts_with("Broken pipe") => std::process::exit(0),
            Some(cause) => {
                let _ = writeln!(io::stderr(), "error: cannot write the output: {cause}");
                std::process::exit(1);
            }
            None if logging::is_started() => {
                let thread = std::thread::current();
                let trace = Backtrace::capture();
                logging::say(&format!("thread '{}' {panic}", thread.name().unwrap_or("unnamed")));
                if trace.status() == BacktraceStatus::Captured {
                    logging::say(&trace.to_string());
                }
                if thread.name() == Some("main") {
                    logging::finish();
                }
            }
            None => report_panic(panic),
        }
    }));
}
