//! Sets up `tracing`: the log's format and filter. The log always goes to stderr, since stdout is for
//! results.

use std::fmt;
use std::io::{self, IsTerminal, Write};
use std::sync::atomic::AtomicU64;
use std::sync::{Arc, OnceLock};

use tracing::level_filters::LevelFilter;
use tracing::{Event, Level, Subscriber};
use tracing_subscriber::fmt::format::{Format, Full, Writer};
use tracing_subscriber::fmt::{FmtContext, FormatEvent, FormatFields};
use tracing_subscriber::layer::SubscriberExt;
use tracing_subscriber::registry::LookupSpan;
use tracing_subscriber::util::SubscriberInitExt;
use tracing_subscriber::{EnvFilter, Layer};

use super::log_queue::LogQueue;
use crate::settings::{LogFormat, LogLevel, LogSettings};

static QUEUE: OnceLock<Arc<LogQueue>> = OnceLock::new();

/// Starts logging; call it only once. Returns the counter of log lines that had to be dropped.
pub(super) fn start(log: &LogSettings) -> io::Result<Arc<AtomicU64>> {
    let queue = LogQueue::start(io::stderr())?;
    let queue = QUEUE.get_or_init(|| queue);
    let colour = io::stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none_or(|set| set.is_empty());
    // Internal errors are off because `tracing_subscriber` reports a failed write with `eprintln!`, which
    // panics if stderr is closed.
    let base = tracing_subscriber::fmt::layer()
        .with_writer(Arc::clone(queue))
        .with_target(false)
        .with_ansi(colour && log.format != LogFormat::Json)
        .log_internal_errors(false);
    let layer = match log.format {
        LogFormat::Json => base.json().flatten_event(true).with_span_list(false).boxed(),
        LogFormat::Auto if stderr_is_the_journal() => base.event_format(JournalFormat::new()).boxed(),
        LogFormat::Auto | LogFormat::Text => base.boxed(),
    };
    let _ = tracing_subscriber::registry().with(layer).with(filter(log.level)).try_init();
    Ok(Arc::clone(&queue.dropped))
}

pub(super) fn is_started() -> bool {
    QUEUE.get().is_some()
}

/// Writes a line to stderr. Once logging has started, the line goes through the log queue and cannot block.
pub(super) fn print_to_stderr(text: &str) {
    let line = format!("{text}\n");
    match QUEUE.get() {
        Some(queue) => queue.push(line.as_bytes()),
        // If stderr is closed, there is nowhere to report that, so the error is ignored.
        None => drop(io::stderr().write_all(line.as_bytes())),
    }
}

/// Waits a limited time for the queued log lines to be written. Call it before the process exits.
pub(super) fn finish() {
    if let Some(queue) = QUEUE.get() {
        queue.drain();
    }
}

/// `log.level` applies to this crate, and dependencies log at most warnings and errors. `RUST_LOG` overrides
/// both.
fn filter(level: LogLevel) -> EnvFilter {
    let level = match level {
        LogLevel::Error => LevelFilter::ERROR,
        LogLevel::Warn => LevelFilter::WARN,
        LogLevel::Info => LevelFilter::INFO,
        LogLevel::Debug => LevelFilter::DEBUG,
        LogLevel::Trace => LevelFilter::TRACE,
    };
    let directives = std::env::var(EnvFilter::DEFAULT_ENV).ok().filter(|set| !set.is_empty());
    let configured = || format!("{},trapchess={level}", level.min(LevelFilter::WARN));
    EnvFilter::builder().parse_lossy(directives.unwrap_or_else(configured))
}

/// Whether stderr is connected to the systemd journal. `JOURNAL_STREAM` holds the journal stream's device and
/// inode. They must be compared with stderr's, because a process whose stderr was redirected still inherits
/// the variable.
#[cfg(unix)]
fn stderr_is_the_journal() -> bool {
    let Ok(journal) = std::env::var("JOURNAL_STREAM") else { return false };
    nix::sys::stat::fstat(io::stderr())
        .is_ok_and(|file| journal == format!("{}:{}", file.st_dev, file.st_ino))
}

#[cfg(not(unix))]
fn stderr_is_the_journal() -> bool {
    false
}

/// The log format for the systemd journal: no timestamp, since the journal adds one, and a `<N>` prefix with
/// the syslog priority.
struct JournalFormat(Format<Full, ()>);

impl JournalFormat {
    fn new() -> Self {
        Self(Format::default().without_time().with_level(false).with_target(false))
    }
}

impl<S, N> FormatEvent<S, N> for JournalFormat
where
    S: Subscriber + for<'a> LookupSpan<'a>,
    N: for<'a> FormatFields<'a> + 'static,
{
    fn format_event(
        &self,
        context: &FmtContext<'_, S, N>,
        mut line: Writer<'_>,
        event: &Event<'_>,
    ) -> fmt::Result {
        let priority = match *event.metadata().level() {
            Level::ERROR => 3,
            Level::WARN => 4,
            Level::INFO => 6,
            _ => 7,
        };
        write!(line, "<{priority}>")?;
        self.0.format_event(context, line, event)
    }
}
