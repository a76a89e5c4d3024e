//! The log's own thread. Whoever logs only queues a line, so a stderr that nobody reads costs lines,
//! which are counted, and never a move.

use std::io::{self, Write};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};
use std::{collections::VecDeque, thread};

/// A reader that takes no line for this long has stopped reading.
const STUCK: Duration = Duration::from_secs(1);

/// How much waits for a reader that has stopped, and for one that is only slow.
const BYTES_WHEN_STUCK: usize = 16 << 10;
const MOST_BYTES: usize = 2 << 20;

/// The longest that the process stays for its last lines.
const LAST_LINES: Duration = Duration::from_secs(5);

#[derive(Default)]
pub(super) struct LogQueue {
    state: Mutex<State>,
    changed: Condvar,
    pub dropped: Arc<AtomicU64>,
}

#[derive(Default)]
struct State {
    lines: VecDeque<Vec<u8>>,
    bytes: usize,
    /// When the write that is under way began.
    writing: Option<Instant>,
}

impl State {
    fn is_stuck(&self) -> bool {
        self.writing.is_some_and(|since| since.elapsed() >= STUCK)
    }
}

impl LogQueue {
    pub(super) fn start(output: impl Write + Send + 'static) -> io::Result<Arc<Self>> {
        let queue = Arc::new(Self::default());
        let shared = Arc::clone(&queue);
        thread::Builder::new().name("log".to_owned()).spawn(move || shared.pass_on(output))?;
        Ok(queue)
    }

    pub(super) fn push(&self, line: &[u8]) {
        let mut state = self.state();
        if state.bytes >= if state.is_stuck() { BYTES_WHEN_STUCK } else { MOST_BYTES } {
            self.dropped.fetch_add(1, Ordering::Relaxed);
        } else {
            state.bytes += line.len();
            state.lines.push_back(line.to_vec());
            self.changed.notify_all();
        }
    }

    /// Waits until all is written, unless the reader has stopped.
    pub(super) fn drain(&self) {
        let (start, mut state) = (Instant::now(), self.state());
        while state.bytes > 0 && !state.is_stuck() && start.elapsed() < LAST_LINES {
            state = self.changed.wait_timeout(state, STUCK / 10).unwrap_or_else(PoisonError::into_inner).0;
        }
    }

    fn pass_on(&self, mut output: impl Write) {
        let mut reported = 0;
        loop {
            let waiting = self.changed.wait_while(self.state(), |state| state.lines.is_empty());
            let mut state = waiting.unwrap_or_else(PoisonError::into_inner);
            let line = state.lines.pop_front().unwrap_or_default();
            state.writing = Some(Instant::now());
            drop(state);

            let written = output.write_all(&line).is_ok();
            let dropped = self.dropped.fetch_add(u64::from(!written), Ordering::Relaxed);
            let is_last = {
                let mut state = self.state();
                state.writing = None;
                state.lines.is_empty()
            };
            if written && is_last && dropped > reported {
                tracing::warn!(
                    "{} lines of the log were dropped, since stderr took no more",
                    dropped - reported
                );
                reported = dropped;
            }
            self.state().bytes -= line.len();
            self.changed.notify_all();
        }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// The formatter writes each line in one call.
impl Write for &LogQueue {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        self.push(line);
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
