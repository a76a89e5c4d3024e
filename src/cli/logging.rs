//! Where the log goes and what it looks like. It always goes to stderr, since stdout is for results.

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
use crate::settings::{Log, LogFormat, LogLevel};

static QUEUE: OnceLock<Arc<LogQueue>> = OnceLock::new();

/// Starts logging, once, and gives the count of lines that stderr would not take.
pub(super) fn start(log: &Log) -> io::Result<Arc<AtomicU64>> {
    let queue = LogQueue::start(io::stderr())?;
    let queue = QUEUE.get_or_init(|| queue);
    let colour = io::stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none_or(|set| set.is_empty());
    // Reporting a failed write would be another write to stderr, and that one panics.
    let base = tracing_subscriber::fmt::layer()
        .with_writer(Arc::clone(queue))
        .with_target(false)
        .with_ansi(colour && log.format != LogFormat::Json)
        .log_internal_errors(false);
    let layer = match log.format {
        LogFormat::Json => base.json().flatten_event(true).with_span_list(false).boxed(),
        LogFormat::Auto if stderr_is_the_journal() => base.event_format(Journal::new()).boxed(),
        LogFormat::Auto | LogFormat::Text => base.boxed(),
    };
    let _ = tracing_subscriber::registry().with(layer).with(filter(log.level)).try_init();
    Ok(Arc::clone(&queue.dropped))
}

pub(super) fn is_started() -> bool {
    QUEUE.get().is_some()
}

/// Writes a line to stderr: behind the log if there is one, so that it cannot block.
pub(super) fn say(text: &str) {
    let line = format!("{text}\n");
    match QUEUE.get() {
        Some(queue) => queue.push(line.as_bytes()),
        // With stderr closed, the exit code is all that is left to say it with.
        None => drop(io::stderr().write_all(line.as_bytes())),
    }
}

/// Gives the log's last lines time to get out.
pub(super) fn finish() {
    QUEUE.get().inspect(|queue| queue.drain());
}

/// `log.level` is for our own messages; libraries only warn. `RUST_LOG` replaces both.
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

/// systemd names the journal's stream by device and inode, because the variable is inherited by
/// processes whose stderr has been redirected since.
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

/// Lines for the journal, which adds the time itself and reads the priority from a prefix.
struct Journal(Format<Full, ()>);

impl Journal {
    fn new() -> Self {
        Self(Format::default().without_time().with_level(false).with_target(false))
    }
}

impl<S, N> FormatEvent<S, N> for Journal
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
