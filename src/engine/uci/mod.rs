//! The engine behind the Universal Chess Interface, for GUIs and other bridges.
//!
//! One thread reads commands and never waits for a search, so `stop` and `isready` always get through.
//! Another runs the searches in the order asked, and each gets exactly one `bestmove`. `go perft` is no
//! search: the next command waits for its count. A command that cannot be obeyed gets an `info string`
//! and changes nothing, except that a refused `position` leaves no board: a move from the last one would
//! answer a question that nobody asked.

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

use output::Output;
use session::Session;

/// Room for the moves of the longest possible game.
const LONGEST_LINE: usize = 128 * 1024;
const QUEUED_SEARCHES: usize = 256;
const STACK_BYTES: usize = 32 << 20;

/// Speaks UCI until `quit`, or until the input ends and the searches that have a limit are done.
/// `endings` is the folder of endgame tables.
pub fn run(input: impl BufRead, output: impl Write + Send, endings: Option<PathBuf>) -> io::Result<()> {
    let output = Output::new(output);
    thread::scope(|scope| {
        let (jobs, queue) = mpsc::sync_channel(QUEUED_SEARCHES);
        let searcher = thread::Builder::new().name("search".into()).stack_size(STACK_BYTES);
        searcher.spawn_scoped(scope, || searcher::serve(queue, &output, endings))?;
        read_commands(input, Session::new(jobs, &output), &output)
    })?;
    output.finish()
}

fn read_commands(
    mut input: impl BufRead,
    mut session: Session<'_, '_>,
    output: &Output<'_>,
) -> io::Result<()> {
    loop {
        let mut line = Vec::new();
        if input.by_ref().take(LONGEST_LINE as u64).read_until(b'\n', &mut line)? == 0 {
            return Ok(());
        }
        if line.len() == LONGEST_LINE && !line.ends_with(b"\n") {
            output.notice(format_args!("error: ignoring a command of over {LONGEST_LINE} bytes"));
            session.ignore(&String::from_utf8_lossy(&line));
            input.skip_until(b'\n')?;
        } else if session.obey(&String::from_utf8_lossy(&line)).is_break() {
            return Ok(());
        }
    }
}
