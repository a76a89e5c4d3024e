//! The Universal Chess Interface (UCI), for GUIs and other programs.
//!
//! One thread reads commands and never waits for a search, so `stop` and `isready` always get through. Another
//! thread runs the searches in order, and each gets exactly one `bestmove`. `go perft` runs on the reading
//! thread, so the next command waits for it.
//!
//! An invalid command gets an `info string` and changes nothing. The exception is an invalid `position`, which
//! leaves no position at all: a move for the previous position would be wrong.

mod command;
mod options;
mod output;
mod searcher;
mod session;
#[cfg(test)]
mod tests;

use std::io::{self, BufRead, Read, Write};
use std::path::PathBuf;
use std::sync::mpsc;
use std::thread;

use output::UciOutput;
use session::UciSession;

/// The maximum length of a command in bytes: enough for the moves of the longest possible game.
const MAX_LINE_BYTES: usize = 128 * 1024;
const QUEUED_SEARCHES: usize = 256;
const STACK_BYTES: usize = 32 << 20;

/// Runs the UCI protocol until `quit`, or until the input ends and all searches with a limit have finished.
/// `tablebases` is the folder of tablebases.
pub fn run(input: impl BufRead, output: impl Write + Send, tablebases: Option<PathBuf>) -> io::Result<()> {
    let output = UciOutput::new(output);
    thread::scope(|scope| {
        let (jobs, queue) = mpsc::sync_channel(QUEUED_SEARCHES);
        let searcher = thread::Builder::new().name("search".into()).stack_size(STACK_BYTES);
        searcher.spawn_scoped(scope, || searcher::serve(queue, &output, tablebases))?;
        read_commands(input, UciSession::new(jobs, &output), &output)
    })?;
    output.finish()
}

fn read_commands(
    mut input: impl BufRead,
    mut session: UciSession<'_, '_>,
    output: &UciOutput<'_>,
) -> io::Result<()> {
    loop {
        let mut line = Vec::new();
        if input.by_ref().take(MAX_LINE_BYTES as u64).read_until(b'\n', &mut line)? == 0 {
            return Ok(());
        }
        if line.len() == MAX_LINE_BYTES && !line.ends_with(b"\n") {
            output.notice(format_args!("error: ignoring a command of over {MAX_LINE_BYTES} bytes"));
            session.ignore(&String::from_utf8_lossy(&line));
            input.skip_until(b'\n')?;
        } else if session.execute_line(&String::from_utf8_lossy(&line)).is_break() {
            return Ok(());
        }
    }
}
