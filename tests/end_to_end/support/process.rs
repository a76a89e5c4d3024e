//! A running child whose output can be waited for. Dropping it kills it.

use std::borrow::BorrowMut;
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Condvar, Mutex};

use super::{WAIT_TIMEOUT, eventually};

/// Runs a command to its end, with nothing on stdin.
#[track_caller]
pub fn run(command: impl BorrowMut<Command>) -> Finished {
    Process::spawn(command).wait()
}

/// Runs a command to its end, with `input` on stdin.
#[track_caller]
pub fn run_with_input(command: impl BorrowMut<Command>, input: impl AsRef<[u8]>) -> Finished {
    let mut process = Process::spawn(command);
    // The child may rightly exit without reading it all.
    let _ = process.child.stdin.as_mut().unwrap().write_all(input.as_ref());
    process.wait()
}

/// What a child left behind.
#[derive(Debug)]
pub struct Finished {
    /// The exit code, or -1 if a signal ended it.
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Finished {
    /// Asserts that it exited with 0.
    #[track_caller]
    pub fn success(self) -> Self {
        self.exits_with(0)
    }

    #[track_caller]
    pub fn exits_with(self, code: i32) -> Self {
        assert_eq!(self.code, code, "stdout:\n{}\nstderr:\n{}", self.stdout, self.stderr);
        self
    }
}

pub struct Process {
    child: Child,
    stdout: Output,
    stderr: Output,
}

impl Process {
    pub fn spawn(command: impl BorrowMut<Command>) -> Self {
        Self::spawn_logging_to(command, Stdio::piped())
    }

    /// With stderr anywhere but a new pipe, its log cannot be waited for.
    pub fn spawn_logging_to(mut command: impl BorrowMut<Command>, log: impl Into<Stdio>) -> Self {
        let command = command.borrow_mut().stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(log);
        let mut child = command.spawn().unwrap();
        let stdout = Output::collect(child.stdout.take().unwrap());
        let stderr = child.stderr.take().map_or_else(|| Output::collect(std::io::empty()), Output::collect);
        Self { child, stdout, stderr }
    }

    /// Writes a line to its stdin.
    pub fn send(&mut self, line: &str) {
        writeln!(self.child.stdin.as_mut().unwrap(), "{line}").unwrap();
    }

    /// The next line of stdout that contains `text`, after the line that was last waited for.
    #[track_caller]
    pub fn wait_for_stdout(&mut self, text: &str) -> String {
        let line = self.stdout.next_with(text);
        line.unwrap_or_else(|| panic!("no line of stdout has {text:?}:\n{}", self.stdout.text()))
    }

    /// The next line of stderr that contains `text`, after the line that was last waited for.
    #[track_caller]
    pub fn wait_for_log(&mut self, text: &str) -> String {
        self.stderr.next_with(text).unwrap_or_else(|| panic!("no line of the log has {text:?}"))
    }

    /// All of stderr so far.
    pub fn log(&self) -> String {
        self.stderr.text()
    }

    #[cfg(unix)]
    pub fn signal(&self, signal: super::Signal) {
        nix::sys::signal::kill(nix::unistd::Pid::from_raw(self.child.id().cast_signed()), signal).unwrap();
    }

    /// Repeats a signal until the process exits, since signals within a second of the first count as one.
    #[cfg(unix)]
    #[track_caller]
    pub fn signal_until_exit(&mut self, signal: super::Signal) {
        eventually("a repeated signal to end the process", || {
            self.signal(signal);
            self.child.try_wait().unwrap()
        });
    }

    /// Ends it as `kill -9` does.
    pub fn kill(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }

    /// Closes its stdin and waits for it to exit.
    #[track_caller]
    pub fn wait(&mut self) -> Finished {
        self.child.stdin = None;
        let (stdout, stderr) = (self.stdout.whole(), self.stderr.whole());
        let status = eventually("the process to exit", || self.child.try_wait().unwrap());
        Finished { code: status.code().unwrap_or(-1), stdout, stderr }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill();
        if std::thread::panicking() {
            eprintln!("--- log of process {} ---\n{}", self.child.id(), self.log());
        }
    }
}

/// One of a child's pipes, read by a thread so that the child never blocks on it.
struct Output {
    shared: Arc<(Mutex<Lines>, Condvar)>,
    unread: usize,
}

#[derive(Default)]
struct Lines {
    lines: Vec<String>,
    closed: bool,
}

impl Output {
    fn collect(pipe: impl Read + Send + 'static) -> Self {
        let shared = Arc::new((Mutex::new(Lines::default()), Condvar::new()));
        let writer = Arc::clone(&shared);
        std::thread::spawn(move || {
            let (lines, changed) = &*writer;
            for line in BufReader::new(pipe).split(b'\n').map_while(Result::ok) {
                lines.lock().unwrap().lines.push(String::from_utf8_lossy(&line).into_owned());
                changed.notify_all();
            }
            lines.lock().unwrap().closed = true;
            changed.notify_all();
        });
        Self { shared, unread: 0 }
    }

    fn next_with(&mut self, text: &str) -> Option<String> {
        let (lines, changed) = &*self.shared;
        let find = |all: &Lines| all.lines[self.unread..].iter().position(|line| line.contains(text));
        let waiting = |all: &mut Lines| !all.closed && find(all).is_none();
        let (all, _) = changed.wait_timeout_while(lines.lock().unwrap(), WAIT_TIMEOUT, waiting).unwrap();
        self.unread += find(&all)? + 1;
        Some(all.lines[self.unread - 1].clone())
    }

    fn whole(&self) -> String {
        let (lines, changed) = &*self.shared;
        drop(changed.wait_timeout_while(lines.lock().unwrap(), WAIT_TIMEOUT, |all| !all.closed).unwrap());
        self.text()
    }

    fn text(&self) -> String {
        self.shared.0.lock().unwrap().lines.iter().map(|line| format!("{line}\n")).collect()
    }
}
