//! Self-play: generates the games that networks are trained on.
//!
//! A game depends only on the seed and its number, and games are written in order. So a file is the same
//! whatever the number of threads, and however often its run was interrupted and resumed.

pub mod file;
mod game;
mod opening;
pub mod sample;
pub mod scored_game;
#[cfg(test)]
mod tests;

use std::fs::OpenOptions;
use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use self::file::{DataFormat, DataRecord, FileHeader, ReadError, Reader};
use crate::engine::eval::EvalSource;
use crate::engine::{Engine, Table};
use crate::rules::Rules;
use crate::workers;

/// Unless a rule set is given, one game in this many is ordinary chess, since a forbidden capture can turn a
/// real game into that.
const ORTHODOX_EVERY: u32 = 5;

/// The settings of a self-play run.
#[derive(Debug, Clone)]
pub struct Selfplay {
    pub teacher: EvalSource,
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
pub struct FileTotals {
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
        "{} is in the format of version 0.1, which can be trained on but not added to: choose another file",
        .0.display()
    )]
    OldFormat(PathBuf),
    #[error(
        "{} was begun with seed {}, {} nodes, one evaluation and one choice of rules: resume it with the \
         same, or choose another file",
        .0.display(), .1.seed, .1.nodes
    )]
    Mismatch(PathBuf, FileHeader),
}

impl Selfplay {
    /// Plays and appends the games that the file at `path` still lacks, and calls `progress` after each.
    pub fn run(&self, path: &Path, mut progress: impl FnMut(FileTotals)) -> Result<FileTotals, Error> {
        let io_error = |source| Error::Io { path: path.to_owned(), source };
        let mut file = OpenOptions::new().append(true).create(true).open(path).map_err(io_error)?;
        if file.metadata().map_err(io_error)?.len() == 0 {
            file.write_all(&self.header().encode()).map_err(io_error)?;
        }
        let reader = match Reader::open(path) {
            Err(ReadError::NotData(path)) => return Err(Error::Foreign(path)),
            other => other?,
        };
        if reader.header.format == DataFormat::Positions {
            return Err(Error::OldFormat(path.to_owned()));
        }
        if reader.header != self.header() {
            return Err(Error::Mismatch(path.to_owned(), reader.header));
        }
        let (mut tally, length) = stored(reader)?;
        file.set_len(length).map_err(io_error)?;

        let new_player = || {
            let mut engine = Engine::with_evaluation(Arc::new(Table::new(1)), self.teacher.clone());
            move |number| {
                let random = workers::job_rng(self.seed, number);
                game::play(&mut engine, self.rules_of(number), self.nodes, random)
            }
        };
        let mut written = Ok(());
        workers::run(tally.games..self.games, self.threads, new_player, |played| {
            written = file.write_all(&file::encode_game(&played));
            if written.is_err() {
                return ControlFlow::Break(());
            }
            tally.positions += played.chosen().count() as u64;
            tally.games += 1;
            progress(tally);
            ControlFlow::Continue(())
        });
        written.map(|()| tally).map_err(io_error)
    }

    fn header(&self) -> FileHeader {
        let teacher = self.teacher.fingerprint() ^ self.rules.map_or(0, |rules| 1 + rules as u64);
        FileHeader { format: DataFormat::Games, seed: self.seed, nodes: self.nodes, teacher }
    }

    fn rules_of(&self, number: u32) -> Rules {
        let is_orthodox = number % ORTHODOX_EVERY == 1;
        self.rules.unwrap_or(if is_orthodox { Rules::Orthodox } else { Rules::Final })
    }
}

/// Counts a file's games and positions, and returns them with the offset where its last complete record ends.
fn stored(mut reader: Reader) -> Result<(FileTotals, u64), ReadError> {
    let mut tally = FileTotals::default();
    for record in reader.by_ref() {
        if let DataRecord::Game(played) = record? {
            tally.games += 1;
            tally.positions += played.chosen().count() as u64;
        }
    }
    Ok((tally, reader.offset))
}
