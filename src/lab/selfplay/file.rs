//! Self-play data files: a 32-byte header, and then records in the order of their games.
//!
//! In `TRAPDAT2` a record is a length, a [whole game](super::scored_game) and a checksum. In `TRAPDAT1`, which
//! is only read, a record is [one position](super::sample). A truncated last record, as an interrupted run
//! leaves, is ignored.

use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};

use super::sample::{SAMPLE_BYTES, TrainingSample};
use super::scored_game::ScoredGame;
use crate::engine::eval::fingerprint;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum DataFormat {
    Positions,
    Games,
}

/// The settings that determine a file's games. Resuming a file needs the same settings.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct FileHeader {
    pub format: DataFormat,
    pub seed: u64,
    pub nodes: u64,
    /// A fingerprint of the evaluation that played the games, and of any rule set that was asked for.
    pub teacher: u64,
}

pub enum DataRecord {
    Position(TrainingSample),
    Game(ScoredGame),
}

#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    #[error("cannot read {}", .path.display())]
    Io { path: PathBuf, source: io::Error },
    #[error("{} is not self-play data: make some with `trapchess lab selfplay`", .0.display())]
    NotData(PathBuf),
    #[error("record {record} of {} is damaged: play the file again", .path.display())]
    Damaged { path: PathBuf, record: u64 },
    #[error("{} holds positions without their moves: make games with `trapchess lab selfplay`", .0.display())]
    NoMoves(PathBuf),
}

impl DataFormat {
    const fn magic(self) -> [u8; 8] {
        match self {
            Self::Positions => *b"TRAPDAT1",
            Self::Games => *b"TRAPDAT2",
        }
    }
}

/// Encodes a game as a `TRAPDAT2` record.
pub fn encode_game(played: &ScoredGame) -> Vec<u8> {
    let body = played.encode();
    [&(body.len() as u16).to_le_bytes()[..], &body, &checksum(&body)].concat()
}

fn checksum(body: &[u8]) -> [u8; 4] {
    (fingerprint(body) as u32).to_le_bytes()
}

impl FileHeader {
    pub fn encode(self) -> Vec<u8> {
        [self.format.magic(), self.seed.to_le_bytes(), self.nodes.to_le_bytes(), self.teacher.to_le_bytes()]
            .concat()
    }

    fn decode(bytes: &[u8]) -> Option<Self> {
        let &[magic, seed, nodes, teacher] = bytes.as_chunks().0 else { return None };
        let format =
            [DataFormat::Positions, DataFormat::Games].into_iter().find(|format| format.magic() == magic)?;
        let [seed, nodes, teacher] = [seed, nodes, teacher].map(u64::from_le_bytes);
        Some(Self { format, seed, nodes, teacher })
    }
}

/// An iterator over the records of one file, which validates each.
pub struct Reader {
    pub header: FileHeader,
    /// The byte offset of the end of the last complete record read.
    pub offset: u64,
    path: PathBuf,
    input: BufReader<File>,
    records: u64,
}

impl Reader {
    pub fn open(path: &Path) -> Result<Self, ReadError> {
        let io_error = |source| ReadError::Io { path: path.to_owned(), source };
        let mut input = BufReader::new(File::open(path).map_err(io_error)?);
        let mut bytes = Vec::new();
        input.by_ref().take(SAMPLE_BYTES as u64).read_to_end(&mut bytes).map_err(io_error)?;
        let header = FileHeader::decode(&bytes).ok_or_else(|| ReadError::NotData(path.to_owned()))?;
        Ok(Self { header, offset: SAMPLE_BYTES as u64, path: path.to_owned(), input, records: 0 })
    }

    /// Reads the next record, or `None` if it is corrupt, and returns it with its size in bytes.
    fn read(&mut self) -> io::Result<(Option<DataRecord>, usize)> {
        if self.header.format == DataFormat::Positions {
            return Ok((TrainingSample::decode(&self.take()?).map(DataRecord::Position), SAMPLE_BYTES));
        }
        let mut body = vec![0; u16::from_le_bytes(self.take()?).into()];
        self.input.read_exact(&mut body)?;
        let is_whole = self.take()? == checksum(&body);
        Ok((ScoredGame::decode(&body).filter(|_| is_whole).map(DataRecord::Game), body.len() + 6))
    }

    fn take<const N: usize>(&mut self) -> io::Result<[u8; N]> {
        let mut bytes = [0; N];
        self.input.read_exact(&mut bytes).map(|()| bytes)
    }
}

impl Iterator for Reader {
    type Item = Result<DataRecord, ReadError>;

    fn next(&mut self) -> Option<Self::Item> {
        self.records += 1;
        Some(match self.read() {
            Ok((Some(record), size)) => {
                self.offset += size as u64;
                Ok(record)
            }
            Ok((None, _)) => Err(ReadError::Damaged { path: self.path.clone(), record: self.records }),
            Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => return None,
            Err(source) => Err(ReadError::Io { path: self.path.clone(), source }),
        })
    }
}

/// The games of a file, for tools that need the moves. A file of single positions gives errors.
pub fn games(path: &Path) -> Result<impl Iterator<Item = Result<ScoredGame, ReadError>>, ReadError> {
    Ok(Reader::open(path)?.map(move |record| match record? {
        DataRecord::Game(played) => Ok(played),
        DataRecord::Position(_) => Err(ReadError::NoMoves(path.to_owned())),
    }))
}
