//! How the process ends: the message and the exit code for each kind of failure.

use std::backtrace::{Backtrace, BacktraceStatus};
use std::io::{self, Write};
use std::process::ExitCode;

use super::logging;
use crate::settings;

/// The exit code for invalid command-line arguments.
const EXIT_USAGE: u8 = 2;
/// The exit code for a bad config or token: `EX_CONFIG` of sysexits.h. The systemd units do not restart after
/// this code, since a restart cannot help.
const EXIT_CONFIG: u8 = 78;

/// An error that makes the process exit with `code` instead of 1.
#[derive(Debug, thiserror::Error)]
#[error("{cause:#}")]
struct ErrorWithExitCode {
    code: u8,
    cause: anyhow::Error,
}

/// Marks a failure as a mistake on the command line.
pub(super) fn usage(cause: impl Into<anyhow::Error>) -> anyhow::Error {
    ErrorWithExitCode { code: EXIT_USAGE, cause: cause.into() }.into()
}

/// Marks a failure as a bad configuration or token.
pub(super) fn config(cause: impl Into<anyhow::Error>) -> anyhow::Error {
    ErrorWithExitCode { code: EXIT_CONFIG, cause: cause.into() }.into()
}

/// Prints a command's failure, if any, and chooses the exit code.
pub(super) fn report(result: anyhow::Result<()>) -> ExitCode {
    let code = print_error(result);
    logging::finish();
    code
}

fn print_error(result: anyhow::Result<()>) -> ExitCode {
    let Err(error) = result else { return ExitCode::SUCCESS };
    if is_closed_stdout(&error) {
        return ExitCode::SUCCESS;
    }
    logging::print_to_stderr(&format!("error: {error:#}"));
    error.chain().find_map(exit_code_of).map_or(ExitCode::FAILURE, ExitCode::from)
}

/// Prints clap's error or help text, with anything that looks like an API token hidden.
pub(super) fn report_usage(error: &clap::Error) -> ExitCode {
    let message = error.to_string();
    let redacted = settings::redact(&message);
    if !error.use_stderr() || redacted == message {
        error.exit();
    }
    let _ = write!(io::stderr(), "{redacted}");
    ExitCode::from(EXIT_USAGE)
}

fn exit_code_of(cause: &(dyn std::error::Error + 'static)) -> Option<u8> {
    if cause.is::<settings::Error>() {
        Some(EXIT_CONFIG)
    } else {
        cause.downcast_ref::<ErrorWithExitCode>().map(|c| c.code)
    }
}

/// Whether the error is a broken pipe on stdout. Errors from other pipes and from sockets always have a
/// context attached, so a `BrokenPipe` without context comes from stdout.
fn is_closed_stdout(error: &anyhow::Error) -> bool {
    error.chain().len() == 1
        && error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}

/// Installs a panic hook that exits with 0 when `println!` panics on a closed stdout, as in `trapchess games
/// | head`. Once logging has started, the hook sends other panics through the log queue.
///
/// Restoring the default action of SIGPIPE would also exit quietly, but a closed log pipe would then kill the
/// daemon in the middle of its games.
pub(super) fn install_panic_hook() {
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
                logging::print_to_stderr(&format!("thread '{}' {panic}", thread.name().unwrap_or("unnamed")));
                if trace.status() == BacktraceStatus::Captured {
                    logging::print_to_stderr(&trace.to_string());
                }
                if thread.name() == Some("main") {
                    logging::finish();
                }
            }
            None => report_panic(panic),
        }
    }));
}
