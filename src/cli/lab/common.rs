//! What the tools that play games share: the seed and thread options, a progress bar and a PGN file.

use std::fs::File;
use std::io::Write;
use std::num::NonZeroUsize;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::Context;
use indicatif::{ProgressBar, ProgressStyle};

use crate::lab::matches::GameRecord;

/// How often a progress line is printed when stderr is not a terminal.
const PLAIN_PROGRESS_EVERY: Duration = Duration::from_secs(20);

#[derive(Debug, Clone, Copy, clap::Args)]
pub struct RunOptions {
    /// The seed for the openings and every other random choice
    #[arg(long, default_value_t = 1)]
    pub seed: u64,
    /// How many games to play at once
    #[arg(long, short = 'j', value_name = "N", default_value = "1", value_parser = threads)]
    concurrency: NonZeroUsize,
}

impl RunOptions {
    pub fn concurrency(&self) -> NonZeroUsize {
        self.concurrency
    }
}

/// Reads the value of `-j`.
pub fn threads(text: &str) -> Result<NonZeroUsize, &'static str> {
    text.parse().ok().filter(|count: &NonZeroUsize| count.get() <= 1024).ok_or("give a number from 1 to 1024")
}

/// Stores `result` in `kept`, and returns `Break` to stop the games if it is an error.
pub fn until_error(result: anyhow::Result<()>, kept: &mut anyhow::Result<()>) -> ControlFlow<()> {
    *kept = result;
    if kept.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
}

/// A progress bar on a terminal, and otherwise an occasional line on stderr.
pub struct Progress {
    bar: ProgressBar,
    last_line: Instant,
}

impl Progress {
    pub fn new(total: u32) -> Self {
        let style = ProgressStyle::with_template("{bar:30} {pos}/{len}, {eta} left  {msg}");
        let bar =
            ProgressBar::new(total.into()).with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
        bar.tick();
        Self { bar, last_line: Instant::now() }
    }

    pub fn advance(&mut self, steps: u32, message: impl ToString) {
        self.bar.set_message(message.to_string());
        self.bar.inc(steps.into());
        if self.bar.is_hidden() && self.last_line.elapsed() >= PLAIN_PROGRESS_EVERY {
            self.last_line = Instant::now();
            eprintln!("{}/{}  {}", self.bar.position(), self.bar.length().unwrap_or(0), self.bar.message());
        }
    }

    pub fn warn(&self, message: &str) {
        self.note(format_args!("warning: {message}"));
    }

    pub fn note(&self, line: impl std::fmt::Display) {
        self.bar.suspend(|| eprintln!("{line}"));
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}

/// An optional PGN file, to which games are appended as they finish.
pub struct PgnArchive {
    file: Option<(File, PathBuf)>,
    event: &'static str,
    games: u32,
}

impl PgnArchive {
    pub fn open(path: Option<&Path>, event: &'static str) -> anyhow::Result<Self> {
        let open = |path: &Path| {
            let file = File::options().create(true).append(true).open(path);
            anyhow::Ok((file.with_context(|| format!("cannot open {}", path.display()))?, path.to_owned()))
        };
        Ok(Self { file: path.map(open).transpose()?, event, games: 0 })
    }

    pub fn add(&mut self, record: &GameRecord) -> anyhow::Result<()> {
        self.games += 1;
        let Some((file, path)) = &mut self.file else { return Ok(()) };
        let pgn = record.pgn(self.event, self.games);
        file.write_all(pgn.as_bytes()).with_context(|| format!("cannot write {}", path.display()))
    }
}
