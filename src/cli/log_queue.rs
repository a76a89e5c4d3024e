//! A bounded queue between the code that logs and a thread that writes to stderr. Logging never blocks: if
//! nobody reads stderr, lines are dropped and counted, and the bot keeps playing.
//!
//! `tracing-appender` is not a substitute. It does not count failed writes, and if its queue is full at exit,
//! it prints to stdout, which blocks for ever when stdout and stderr are the same unread pipe.

use std::io::{self, Write};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};
use std::{collections::VecDeque, thread};

/// If one write blocks for this long, the reader of stderr is assumed to have stopped.
const STALL_TIMEOUT: Duration = Duration::from_secs(1);

/// New lines are dropped once this many bytes are queued for a reader that has stopped.
const MAX_BYTES_WHEN_STALLED: usize = 16 << 10;
/// New lines are dropped once this many bytes are queued for a reader that is only slow.
const MAX_BYTES: usize = 2 << 20;

/// The longest time to wait at exit for the queued lines to be written.
const FLUSH_TIMEOUT: Duration = Duration::from_secs(5);

#[derive(Default)]
pub(super) struct LogQueue {
    state: Mutex<QueueState>,
    changed: Condvar,
    /// The number of lines lost because the queue was full or a write failed.
    pub dropped: Arc<AtomicU64>,
}

#[derive(Default)]
struct QueueState {
    lines: VecDeque<Vec<u8>>,
    bytes: usize,
    /// When the current write began. `None` between writes.
    write_started: Option<Instant>,
}

impl QueueState {
    fn is_stalled(&self) -> bool {
        self.write_started.is_some_and(|since| since.elapsed() >= STALL_TIMEOUT)
    }
}

impl LogQueue {
    pub(super) fn start(output: impl Write + Send + 'static) -> io::Result<Arc<Self>> {
        let queue = Arc::new(Self::default());
        let shared = Arc::clone(&queue);
        thread::Builder::new().name("log".to_owned()).spawn(move || shared.write_lines(output))?;
        Ok(queue)
    }

    pub(super) fn push(&self, line: &[u8]) {
        let mut state = self.state();
        let limit = if state.is_stalled() { MAX_BYTES_WHEN_STALLED } else { MAX_BYTES };
        if state.bytes >= limit {
            self.dropped.fetch_add(1, Ordering::Relaxed);
        } else {
            state.bytes += line.len();
            state.lines.push_back(line.to_vec());
            self.changed.notify_all();
        }
    }

    /// Waits until every queued line is written, the reader has stopped, or [`FLUSH_TIMEOUT`] has passed.
    pub(super) fn drain(&self) {
        let start = Instant::now();
        let mut state = self.state();
        while state.bytes > 0 && !state.is_stalled() && start.elapsed() < FLUSH_TIMEOUT {
            state = self
                .changed
                .wait_timeout(state, STALL_TIMEOUT / 10)
                .unwrap_or_else(PoisonError::into_inner)
                .0;
        }
    }

    /// The writer thread's loop. When the queue empties after lines were dropped, logs how many were lost.
    fn write_lines(&self, mut output: impl Write) {
        let mut reported = 0;
        loop {
            let waiting = self.changed.wait_while(self.state(), |state| state.lines.is_empty());
            let mut state = waiting.unwrap_or_else(PoisonError::into_inner);
            let line = state.lines.pop_front().unwrap_or_default();
            state.write_started = Some(Instant::now());
            drop(state);

            let written = output.write_all(&line).is_ok();
            let dropped = self.dropped.fetch_add(u64::from(!written), Ordering::Relaxed);
            let is_last = {
                let mut state = self.state();
                state.write_started = None;
                state.lines.is_empty()
            };
            if written && is_last && dropped > reported {
                tracing::warn!(
                    "{} lines of the log were dropped, because stderr was not being read fast enough",
                    dropped - reported
                );
                reported = dropped;
            }
            self.state().bytes -= line.len();
            self.changed.notify_all();
        }
    }

    fn state(&self) -> MutexGuard<'_, QueueState> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// `tracing_subscriber` writes each log line with a single call, so each call queues one whole line.
impl Write for &LogQueue {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        self.push(line);
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
