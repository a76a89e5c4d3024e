//! Self-play: generates the games that networks are trained on.
//!
//! A game depends only on the seed and its number, and games are written in order. So a file is the same
//! whatever the number of threads, and however often its run was interrupted and resumed.

pub mod file;
mod game;
mod opening;
pub mod played;
pub mod sample;
#[cfg(test)]
mod tests;

use std::fs::OpenOptions;
use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use self::file::{Format, Header, ReadError, Reader, Record};
use super::workers;
use crate::engine::eval::Evaluation;
use crate::engine::{Engine, Level, Table, levels};
use crate::rules::Rules;

/// Unless a rule set is given, one game in this many is ordinary chess, since a forbidden capture can turn a
/// real game into that.
const ORTHODOX_EVERY: u32 = 5;

/// The settings of a self-play run.
#[derive(Debug, Clone)]
pub struct Selfplay {
    pub teacher: Evaluation,
    /// How many games the file should hold in the end.
    pub games: u32,
    pub nodes: u64,
    /// If set, every game uses these rules instead of the usual mixture.
    pub rules: Option<Rules>,
    pub seed: u64,
    pub threads: NonZeroUsize,
}

/// The numbers of games and positions in a self-play file.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Tally {
    pub games: u32,
    pub positions: u64,
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot write {}", .path.display())]
    Io { path: PathBuf, source: io::Error },
    #[error(transparent)]
    Read(#[from] ReadError),
    #[error("{} exists and is not self-play data: choose another file", .0.display())]
    Foreign(PathBuf),
    #[error(
        "{} was begun with seed {}, {} nodes, one evaluation and one choice of rules: resume it with the \
         same, or choose another file",
        .0.display(), .1.seed, .1.nodes
    )]
    Mismatch(PathBuf, Header),
}

impl Selfplay {
    /// Plays and appends the games that the file at `path` still lacks, and calls `progress` after each.
    pub fn run(&self, path: &Path, mut progress: impl FnMut(Tally)) -> Result<Tally, Error> {
        let io_error = |source| Error::Io { path: path.to_owned(), source };
        let mut file = OpenOptions::new().append(true).create(true).open(path).map_err(io_error)?;
        if file.metadata().map_err(io_error)?.len() == 0 {
            file.write_all(&self.header(Format::Games).encode()).map_err(io_error)?;
        }
        let reader = match Reader::open(path) {
            Err(ReadError::NotData(path)) => return Err(Error::Foreign(path)),
            other => other?,
        };
        let format = reader.header.format;
        if reader.header != self.header(format) {
            // Levels 1 to 19 still use the network that version 0.1 shipped, so a file that was started with it
            // can be resumed.
            let earlier = Self { teacher: levels::evaluation(Level::MIN), ..self.clone() };
            if matches!(self.teacher, Evaluation::Shipped) && reader.header == earlier.header(format) {
                return earlier.run(path, progress);
            }
            return Err(Error::Mismatch(path.to_owned(), reader.header));
        }
        let (mut tally, length) = stored(reader)?;
        file.set_len(length).map_err(io_error)?;

        let new_player = || {
            let mut engine = Engine::with_evaluation(Arc::new(Table::new(1)), self.teacher.clone());
            move |number| {
                let random = workers::job_rng(self.seed, number);
                game::play(&mut engine, self.rules_of(number, format), self.nodes, random)
            }
        };
        let mut written = Ok(());
        workers::run(tally.games..self.games, self.threads, new_player, |played| {
            written = file.write_all(&format.encode(&played, tally.games));
            if written.is_err() {
                return ControlFlow::Break(());
            }
            tally.positions += match format {
                Format::Positions => played.samples(tally.games).count(),
                Format::Games => played.chosen().count(),
            } as u64;
            tally.games += 1;
            progress(tally);
            ControlFlow::Continue(())
        });
        written.map(|()| tally).map_err(io_error)
    }

    fn header(&self, format: Format) -> Header {
        let teacher = self.teacher.fingerprint() ^ self.rules.map_or(0, |rules| 1 + rules as u64);
        Header { format, seed: self.seed, nodes: self.nodes, teacher }
    }

    fn rules_of(&self, number: u32, format: Format) -> Rules {
        let is_orthodox = format == Format::Games && number % ORTHODOX_EVERY == 1;
        self.rules.unwrap_or(if is_orthodox { Rules::Orthodox } else { Rules::Final })
    }
}

/// Counts a file's games and positions, and returns them with the offset where its last complete record ends.
fn stored(mut reader: Reader) -> Result<(Tally, u64), ReadError> {
    let mut tally = Tally::default();
    for record in reader.by_ref() {
        let (games, positions) = match record? {
            Record::Game(played) => (tally.games + 1, played.chosen().count() as u64),
            Record::Position(sample) => (sample.game.saturating_add(1), 1),
        };
        tally = Tally { games, positions: tally.positions + positions };
    }
    Ok((tally, reader.offset))
}
