//! The file format of one tablebase.
//!
//! | Bytes | Contents |
//! |---|---|
//! | 8 | `TRAPEND1` |
//! | 16 | The ending and the rules, such as `KQKR final`, padded with spaces |
//! | 4 for each block, and 4 more | Where each block starts, and where the last ends |
//! | | The blocks: a zlib stream each, or nothing for a block of zeros |
//! | 4 | The CRC-32 of everything before it |
//!
//! Numbers are little-endian. Each run of [`BLOCK`] indices has two blocks, one for each [`DistanceKind`].

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use miniz_oxide::deflate::compress_to_vec_zlib;
use miniz_oxide::inflate::decompress_slice_iter_to_slice;

use super::ending::Ending;
use super::entry::TablebaseEntry;
use super::index::IndexLayout;
use crate::rules::Rules;

pub(super) const BLOCK: usize = 4096;
const MAGIC: &[u8] = b"TRAPEND1";
const HEADER: usize = 24;
const COMPRESSION: u8 = 2;

/// Which of an entry's two distances a block of the file holds. Each takes one byte per position.
#[derive(Debug, Clone, Copy)]
pub(super) enum DistanceKind {
    /// The distance to mate: 0 for a draw, and otherwise 1 + the plies to mate.
    Mate,
    /// The distance to zeroing, or 0 if that equals the distance to mate.
    Zeroing,
}

impl DistanceKind {
    fn byte(self, entry: TablebaseEntry) -> u8 {
        match self {
            Self::Mate => entry.code,
            Self::Zeroing if entry == entry_of(entry.code, 0) => 0,
            Self::Zeroing => entry.zeroing,
        }
    }

    /// The number of the block that holds an index.
    pub fn block(self, index: usize) -> usize {
        2 * (index / BLOCK) + self as usize
    }
}

/// Decodes an entry from its two stored bytes.
#[inline]
pub(super) fn entry_of(code: u8, zeroing: u8) -> TablebaseEntry {
    code.checked_sub(1).map_or(TablebaseEntry::DRAW, |mate| {
        TablebaseEntry::decided(mate, if zeroing == 0 { mate } else { zeroing })
    })
}

/// Why a tablebase file cannot be used.
#[derive(Debug, thiserror::Error)]
#[error(
    "the endgame table {} is refused, because {fault}; `trapchess lab tables --rules {rules} {ending}` makes it \
     again",
    path.display()
)]
pub struct TableError {
    pub path: PathBuf,
    rules: Rules,
    ending: Ending,
    pub fault: TableFault,
}

/// What is wrong with a tablebase file.
#[derive(Debug, thiserror::Error)]
pub enum TableFault {
    #[error("it cannot be read ({0})")]
    Unreadable(#[from] io::Error),
    #[error("it is no table of this version of trapchess")]
    Foreign,
    #[error("it is the table of {0:?}")]
    Misplaced(String),
    #[error("it is cut short")]
    Truncated,
    #[error("it is damaged")]
    Damaged,
}

/// The folder of tables in a state directory.
pub fn folder_in(state_dir: &Path) -> PathBuf {
    state_dir.join("tables")
}

/// The path of one ending's file within the folder of tables.
pub fn path_of(folder: &Path, rules: Rules, ending: Ending) -> PathBuf {
    folder.join(rules.name()).join(format!("{ending}.table"))
}

fn header(rules: Rules, ending: Ending) -> Vec<u8> {
    [MAGIC, format!("{:16}", format!("{ending} {rules}")).as_bytes()].concat()
}

/// The bytes of a table's file.
pub fn encode(rules: Rules, ending: Ending, entries: &[TablebaseEntry]) -> Vec<u8> {
    let pack = |run: &[TablebaseEntry], kind: DistanceKind| {
        let bytes: Vec<u8> = run.iter().map(|&entry| kind.byte(entry)).collect();
        if bytes == [0; BLOCK] { Vec::new() } else { compress_to_vec_zlib(&bytes, COMPRESSION) }
    };
    let blocks: Vec<Vec<u8>> = entries
        .chunks(BLOCK)
        .flat_map(|run| [pack(run, DistanceKind::Mate), pack(run, DistanceKind::Zeroing)])
        .collect();
    let mut file = header(rules, ending);
    let mut offset = HEADER + 4 * (blocks.len() + 1);
    for length in blocks.iter().map(Vec::len).chain([0]) {
        file.extend((offset as u32).to_le_bytes());
        offset += length;
    }
    file.extend(blocks.concat());
    file.extend(crc32fast::hash(&file).to_le_bytes());
    file
}

/// An open tablebase file, built in or on disk. Blocks are read on demand and not cached here.
#[derive(Debug)]
pub struct TableFile {
    path: PathBuf,
    rules: Rules,
    ending: Ending,
    source: TableSource,
}

#[derive(Debug)]
enum TableSource {
    BuiltIn(&'static [u8]),
    Disk(Mutex<File>),
}

impl TableFile {
    pub(super) fn built_in(rules: Rules, ending: Ending, bytes: &'static [u8]) -> Self {
        Self { path: PathBuf::new(), rules, ending, source: TableSource::BuiltIn(bytes) }
    }

    /// Opens a table in the folder of tables, and verifies its header, length and checksum.
    pub fn open(folder: &Path, rules: Rules, ending: Ending) -> Result<Self, TableError> {
        let path = path_of(folder, rules, ending);
        match verified(&path, rules, ending) {
            Ok(source) => Ok(Self { path, rules, ending, source }),
            Err(fault) => Err(TableError { path, rules, ending, fault }),
        }
    }

    /// Reads all of the table's entries, in index order.
    pub fn entries(&self) -> Result<Vec<TablebaseEntry>, TableError> {
        let size = IndexLayout::of(self.ending).size();
        let mut entries = Vec::with_capacity(size);
        for start in (0..size).step_by(BLOCK) {
            let mates = self.block(DistanceKind::Mate.block(start))?;
            let zeroings = self.block(DistanceKind::Zeroing.block(start))?;
            entries.extend(mates.iter().zip(zeroings.iter()).map(|(&code, &byte)| entry_of(code, byte)));
        }
        Ok(entries)
    }

    /// Reads and decompresses one block. Fails if the file was corrupted after it was opened.
    pub(super) fn block(&self, number: usize) -> Result<Box<[u8]>, TableError> {
        let refusal =
            |fault| TableError { path: self.path.clone(), rules: self.rules, ending: self.ending, fault };
        self.source.block(number).map_err(refusal)
    }
}

fn verified(path: &Path, rules: Rules, ending: Ending) -> Result<TableSource, TableFault> {
    // Check for a regular file first, since opening a named pipe would block for ever.
    let length = Some(path.metadata()?).filter(|it| it.is_file()).ok_or(TableFault::Foreign)?.len();
    let source = TableSource::Disk(Mutex::new(File::open(path)?));
    if !MAGIC.starts_with(&source.read(0, length.min(MAGIC.len() as u64) as usize)?) {
        return Err(TableFault::Foreign);
    }
    let found = source.read(0, HEADER)?;
    if found != header(rules, ending) {
        return Err(TableFault::Misplaced(
            String::from_utf8_lossy(&found[MAGIC.len()..]).trim_end().to_owned(),
        ));
    }
    let end = source.number(HEADER + 4 * DistanceKind::Mate.block(IndexLayout::of(ending).size()))?;
    if length != end as u64 + 4 {
        return Err(if length <= end as u64 + 3 { TableFault::Truncated } else { TableFault::Damaged });
    }
    let (mut checksum, step) = (crc32fast::Hasher::new(), 16 * BLOCK);
    for start in (0..end).step_by(step) {
        checksum.update(&source.read(start, step.min(end - start))?);
    }
    if checksum.finalize() as usize == source.number(end)? { Ok(source) } else { Err(TableFault::Damaged) }
}

impl TableSource {
    fn block(&self, number: usize) -> Result<Box<[u8]>, TableFault> {
        let (start, end) = (self.number(HEADER + 4 * number)?, self.number(HEADER + 4 * number + 4)?);
        let is_sane = |&length: &usize| start > HEADER && length <= 2 * BLOCK;
        let packed = self.read(start, end.checked_sub(start).filter(is_sane).ok_or(TableFault::Damaged)?)?;
        let mut block = vec![0; BLOCK].into_boxed_slice();
        let is_whole = packed.is_empty()
            || decompress_slice_iter_to_slice(&mut block, [&packed[..]].into_iter(), true, false)
                == Ok(BLOCK);
        if is_whole { Ok(block) } else { Err(TableFault::Damaged) }
    }

    fn number(&self, start: usize) -> Result<usize, TableFault> {
        Ok(self.read(start, 4)?.iter().rev().fold(0, |number, &byte| number << 8 | usize::from(byte)))
    }

    fn read(&self, start: usize, length: usize) -> Result<Vec<u8>, TableFault> {
        let mut file = match self {
            Self::BuiltIn(all) => {
                return Ok(all.get(start..start + length).ok_or(TableFault::Truncated)?.to_vec());
            }
            Self::Disk(file) => file.lock().unwrap_or_else(PoisonError::into_inner),
        };
        let mut bytes = vec![0; length];
        file.seek(SeekFrom::Start(start as u64))?;
        match file.read_exact(&mut bytes) {
            Ok(()) => Ok(bytes),
            Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => Err(TableFault::Truncated),
            Err(error) => Err(error.into()),
        }
    }
}
