//! Loads self-play files, and holds whole games out for validation.

use std::path::{Path, PathBuf};

use super::Error;
use crate::lab::selfplay::file::{Reader, Record};
use crate::lab::selfplay::sample::{SIZE, Sample};
use crate::rules::Rules;

/// One game in so many is held out. Positions of one game are too alike to be split between the sets.
const HELD_OUT: u32 = 50;

/// Encoded samples, each already checked.
#[derive(Default)]
pub struct Data {
    pub training: Vec<[u8; SIZE]>,
    pub validation: Vec<[u8; SIZE]>,
}

impl Data {
    /// The calm positions of the games of Trap Chess. The network does not play ordinary chess.
    pub fn load(paths: &[PathBuf]) -> Result<Self, Error> {
        let mut data = Self::default();
        paths.iter().try_for_each(|path| data.add_file(path))?;
        if data.training.is_empty() { Err(Error::NoData) } else { Ok(data) }
    }

    fn add_file(&mut self, path: &Path) -> Result<(), Error> {
        for (record, number) in Reader::open(path)?.zip(0..) {
            match record? {
                Record::Position(sample) => self.add(sample),
                Record::Game(played) if played.game.agreed_rules() == Rules::Orthodox => {}
                Record::Game(played) => played.samples(number).for_each(|sample| self.add(sample)),
            }
        }
        Ok(())
    }

    fn add(&mut self, sample: Sample) {
        let is_held_out = sample.game % HELD_OUT == HELD_OUT - 1;
        if is_held_out { &mut self.validation } else { &mut self.training }.push(sample.encode());
    }
}
