//! Generates the endgame tablebases by retrograde analysis, and verifies them against the rules.

mod check;
mod legality;
mod retrograde;
mod solve;
mod solved;
mod stats;
#[cfg(test)]
mod tests;

use std::num::NonZeroUsize;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::{fs, io};

use self::solved::{SolvedTables, successors};
pub use self::stats::EndingStats;
use crate::engine::tablebase::{Ending, TableError, TableFile, TablebaseEntry, built_in, encode, path_of};
use crate::rules::Rules;
use crate::workers;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Table(#[from] TableError),
    #[error("cannot write {}: {cause}", path.display())]
    Write { path: PathBuf, cause: io::Error },
    #[error("{} is wrong about {wrong}; delete it, and run this again", path.display())]
    Wrong { path: PathBuf, wrong: String },
    #[error("the built-in table of {0} differs from the one that was made")]
    BuiltIn(Ending),
}

/// Generates the tablebases of one rule set into a folder.
pub struct TablebaseGenerator<'a> {
    pub folder: &'a Path,
    pub rules: Rules,
    /// Whether to verify every position against the rules afterwards.
    pub check: bool,
}

/// The result for one ending, whose table is now in the folder.
pub struct FinishedTable {
    pub ending: Ending,
    /// Whether a valid file already existed, and was kept.
    pub was_kept: bool,
    /// If an existing file was replaced, what was wrong with it.
    pub refusal: Option<TableError>,
    pub bytes: u64,
    pub stats: EndingStats,
}

/// The endings wanted and all that they can turn into, in an order in which they can be solved.
pub fn with_successors(wanted: &[Ending]) -> Vec<Ending> {
    let (mut needed, mut all) = (wanted.to_vec(), Ending::all());
    for &ending in all.iter().rev() {
        if needed.contains(&ending) {
            needed.extend(successors(ending));
        }
    }
    all.retain(|ending| needed.contains(ending));
    all
}

impl TablebaseGenerator<'_> {
    /// Generates each of `endings` that has no valid file in the folder. They must be in the order of
    /// [`with_successors`].
    pub fn run(
        &self,
        endings: &[Ending],
        threads: NonZeroUsize,
        mut finished: impl FnMut(FinishedTable),
    ) -> Result<(), Error> {
        let folder = self.folder.join(self.rules.name());
        fs::create_dir_all(&folder).map_err(|cause| Error::Write { path: folder, cause })?;
        endings.chunk_by(|a, b| a.stage() == b.stage()).try_for_each(|stage| {
            let worker = || |job: u32| self.make(stage[job as usize]);
            workers::try_run(0..stage.len() as u32, threads, worker, |table| {
                finished(table);
                ControlFlow::Continue(())
            })
        })
    }

    fn make(&self, ending: Ending) -> Result<FinishedTable, Error> {
        let (rules, path) = (self.rules, path_of(self.folder, self.rules, ending));
        let found = self.read(ending);
        let was_kept = found.is_ok();
        let mut solved = SolvedTables::default();
        if self.check || !was_kept {
            for successor in successors(ending) {
                solved.add(successor, self.read(successor)?);
            }
        }
        let (entries, refusal) = match found {
            Ok(entries) => (entries, None),
            Err(refusal) => {
                let refusal = path.exists().then_some(refusal);
                let bytes = encode(rules, ending, &solve::solve(rules, ending, &solved));
                write(&path, &bytes).map_err(|cause| Error::Write { path: path.clone(), cause })?;
                (self.read(ending)?, refusal)
            }
        };
        let stats = EndingStats::of(rules, ending, &entries);
        if self.check {
            let (indices, inside) = (0..entries.len(), built_in(rules, ending));
            let differs = inside.map(|file| file.entries()).transpose()?.is_some_and(|it| it != entries);
            solved.add(ending, entries);
            if let Some(wrong) = check::first_fault(rules, ending, &solved, indices) {
                return Err(Error::Wrong { path, wrong });
            } else if differs {
                return Err(Error::BuiltIn(ending));
            }
        }
        let bytes = path.metadata().map_or(0, |file| file.len());
        Ok(FinishedTable { ending, was_kept, refusal, bytes, stats })
    }

    fn read(&self, ending: Ending) -> Result<Vec<TablebaseEntry>, TableError> {
        TableFile::open(self.folder, self.rules, ending)?.entries()
    }
}

/// Writes a file atomically, so that a reader never sees part of it, even if two generators run at once.
fn write(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let draft = path.with_extension(format!("part-{}", std::process::id()));
    let written = fs::write(&draft, bytes).and_then(|()| fs::rename(&draft, path));
    written.inspect_err(|_| drop(fs::remove_file(&draft)))
}
