//! A child process with line-based input and output, which can never block us past a deadline.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::thread;
use std::time::{Duration, Instant};

/// Longer output lines are split, so that a child that never writes a newline cannot exhaust our memory.
const MAX_LINE_BYTES: u64 = 64 * 1024;
const QUEUED_LINES: usize = 256;
/// How long a child may take to exit after its input is closed, before it is killed.
const EXIT_TIMEOUT: Duration = Duration::from_millis(500);

/// Why no line could be read from the child process.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ReceiveError {
    TimedOut,
    Exited,
}

/// A child process, which is ended when this is dropped.
///
/// Each pipe has its own thread, because either can block for ever. The threads end when their pipes close and
/// are not joined, since a grandchild may hold a pipe open long after the child has exited.
#[derive(Debug)]
pub struct Process {
    child: Child,
    input: Option<SyncSender<String>>,
    output: Receiver<String>,
}

impl Process {
    pub fn spawn(program: &str, arguments: &[String]) -> io::Result<Self> {
        let (stdin, mut writer) = io::pipe()?;
        let (reader, stdout) = io::pipe()?;
        let child = Command::new(program)
            .args(arguments)
            .stdin(stdin)
            .stdout(stdout)
            .stderr(Stdio::inherit())
            .spawn()?;
        let (input, unwritten) = mpsc::sync_channel::<String>(QUEUED_LINES);
        let (read, output) = mpsc::sync_channel(QUEUED_LINES);
        let process = Self { child, input: Some(input), output };
        thread::Builder::new()
            .spawn(move || unwritten.iter().try_for_each(|line| writer.write_all(line.as_bytes())))?;
        thread::Builder::new().spawn(move || forward_lines(BufReader::new(reader), &read))?;
        Ok(process)
    }

    /// Queues a line for the child. If the queue is full the line is dropped, and the wait for the answer times
    /// out.
    pub fn send(&self, line: &str) {
        if let Some(input) = &self.input {
            input.try_send(format!("{line}\n")).ok();
        }
    }

    pub fn receive(&self, deadline: Instant) -> Result<String, ReceiveError> {
        // Check the deadline first, or a child that prints without end would never time out.
        let left = deadline.checked_duration_since(Instant::now()).ok_or(ReceiveError::TimedOut)?;
        self.output.recv_timeout(left).map_err(|error| match error {
            RecvTimeoutError::Timeout => ReceiveError::TimedOut,
            RecvTimeoutError::Disconnected => ReceiveError::Exited,
        })
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.input = None;
        let deadline = Instant::now() + EXIT_TIMEOUT;
        while self.receive(deadline).is_ok() {}
        // Both fail only if the child is gone already.
        self.child.kill().ok();
        self.child.wait().ok();
    }
}

fn forward_lines(mut reader: impl BufRead, lines: &SyncSender<String>) {
    loop {
        let mut line = Vec::new();
        let length = reader.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut line).unwrap_or(0);
        if length == 0 || lines.send(String::from_utf8_lossy(&line).trim().to_owned()).is_err() {
            return;
        }
    }
}
