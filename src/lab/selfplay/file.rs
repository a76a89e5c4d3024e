//! Files of self-play: a 32-byte header, and then records in the order of their games.
//!
//! In `TRAPDAT2` a record is a [whole game](super::played) between its length and its checksum. In
//! `TRAPDAT1` it is [one position](super::sample). A last record that is cut short is what an interrupted
//! run leaves, and is ignored.

use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};

use super::played::Played;
use super::sample::{SIZE, Sample};
use crate::engine::eval::fingerprint;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Positions,
    Games,
}

/// What decides the games of a file. Adding to a file needs the same.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Header {
    pub format: Format,
    pub seed: u64,
    pub nodes: u64,
    /// Tells apart evaluations, and rules that were asked for.
    pub teacher: u64,
}

pub enum Record {
    Position(Sample),
    Game(Played),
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

impl Format {
    const fn magic(self) -> [u8; 8] {
        match self {
            Self::Positions => *b"TRAPDAT1",
            Self::Games => *b"TRAPDAT2",
        }
    }

    /// The records of a file's game `number`.
    pub fn encode(self, played: &Played, number: u32) -> Vec<u8> {
        match self {
            Self::Positions => played.samples(number).flat_map(|sample| sample.encode()).collect(),
            Self::Games => {
                let body = played.encode();
                [&(body.len() as u16).to_le_bytes()[..], &body, &checksum(&body)].concat()
            }
        }
    }
}

fn checksum(body: &[u8]) -> [u8; 4] {
    (fingerprint(body) as u32).to_le_bytes()
}

impl Header {
    pub fn encode(self) -> Vec<u8> {
        [self.format.magic(), self.seed.to_le_bytes(), self.nodes.to_le_bytes(), self.teacher.to_le_bytes()]
            .concat()
    }

    fn decode(bytes: &[u8]) -> Option<Self> {
        let &[magic, seed, nodes, teacher] = bytes.as_chunks().0 else { return None };
        let format = [Format::Positions, Format::Games].into_iter().find(|format| format.magic() == magic)?;
        let [seed, nodes, teacher] = [seed, nodes, teacher].map(u64::from_le_bytes);
        Some(Self { format, seed, nodes, teacher })
    }
}

/// The records of one file, each checked.
pub struct Reader {
    pub header: Header,
    /// Where the last whole record that was read ends.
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
        input.by_ref().take(SIZE as u64).read_to_end(&mut bytes).map_err(io_error)?;
        let header = Header::decode(&bytes).ok_or_else(|| ReadError::NotData(path.to_owned()))?;
        Ok(Self { header, offset: SIZE as u64, path: path.to_owned(), input, records: 0 })
    }

    /// The next record, which is `None` if it is damaged, and its size.
    fn read(&mut self) -> io::Result<(Option<Record>, usize)> {
        if self.header.format == Format::Positions {
            return Ok((Sample::decode(&self.take()?).map(Record::Position), SIZE));
        }
        let mut body = vec![0; u16::from_le_bytes(self.take()?).into()];
        self.input.read_exact(&mut body)?;
        let is_whole = self.take()? == checksum(&body);
        Ok((Played::decode(&body).filter(|_| is_whole).map(Record::Game), body.len() + 6))
    }

    fn take<const N: usize>(&mut self) -> io::Result<[u8; N]> {
        let mut bytes = [0; N];
        self.input.read_exact(&mut bytes).map(|()| bytes)
    }
}

impl Iterator for Reader {
    type Item = Result<Record, ReadError>;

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

/// The games of a file, for work that needs their moves.
pub fn games(path: &Path) -> Result<impl Iterator<Item = Result<Played, ReadError>>, ReadError> {
    Ok(Reader::open(path)?.map(move |record| match record? {
        Record::Game(played) => Ok(played),
        Record::Position(_) => Err(ReadError::NoMoves(path.to_owned())),
    }))
}
