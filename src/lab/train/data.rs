//! Loads self-play files, and holds whole games out for validation.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::Error;
use super::model::sigmoid;
use crate::engine::eval::network::SCALE;
use crate::engine::eval::{Bitboards, fingerprint};
use crate::lab::selfplay::file::{DataRecord, Reader};
use crate::lab::selfplay::sample::{SAMPLE_BYTES, TrainingSample};
use crate::lab::selfplay::scored_game::ScoredGame;
use crate::rules::Rules;

/// One game in this many is held out for validation. Positions of one game are too alike to be split between
/// the two sets.
const HELD_OUT: u32 = 50;
/// The λ of TD(λ): the weight of each later ply in a label, relative to the ply before it.
const LAMBDA: f32 = 0.75;

/// The training and validation samples, encoded and already validated.
#[derive(Default)]
pub struct Dataset {
    pub training: Vec<[u8; SAMPLE_BYTES]>,
    pub validation: Vec<[u8; SAMPLE_BYTES]>,
}

impl Dataset {
    /// Loads the quiet positions of the games of ordinary chess if `rules` is orthodox, and otherwise of Trap
    /// Chess.
    ///
    /// Duplicates are dropped. The network would memorise a repeated game, and then look too good on a held-out
    /// copy of it.
    pub fn load(paths: &[PathBuf], rules: Rules) -> Result<Self, Error> {
        let mut data = Self::default();
        let mut seen = HashSet::new();
        paths.iter().try_for_each(|path| data.add_file(path, rules == Rules::Orthodox, &mut seen))?;
        if data.training.is_empty() { Err(Error::NoData(rules)) } else { Ok(data) }
    }

    fn add_file(&mut self, path: &Path, is_orthodox: bool, seen: &mut HashSet<u64>) -> Result<(), Error> {
        for (record, number) in Reader::open(path)?.zip(0..) {
            match record? {
                DataRecord::Position(sample) if !is_orthodox => self.add(sample),
                DataRecord::Game(mut played)
                    if (played.game.agreed_rules() == Rules::Orthodox) == is_orthodox =>
                {
                    apply_td_lambda(&mut played);
                    for sample in played.samples(number).filter(|sample| seen.insert(key(&sample.bitboards)))
                    {
                        self.add(sample);
                    }
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn add(&mut self, sample: TrainingSample) {
        let set = if is_held_out(sample.game) { &mut self.validation } else { &mut self.training };
        set.push(sample.encode());
    }
}

/// Whether the game with this number belongs to the validation set.
pub fn is_held_out(game: u32) -> bool {
    game % HELD_OUT == HELD_OUT - 1
}

fn key(bitboards: &Bitboards) -> u64 {
    let boards = bitboards.pieces.iter().chain(&bitboards.sides);
    boards.fold(bitboards.side_to_move as u64, |key, board| fingerprint(&(key ^ board.0).to_le_bytes()))
}

/// Replaces each score by its TD(λ) target: a weighted mean of that score, the later scores and the result. The
/// rest of the game then stands in for a deeper search.
pub fn apply_td_lambda(played: &mut ScoredGame) {
    let last_mover = !played.game.position().side_to_move();
    let mut later = played.winner.map_or(0.5, |winner| f32::from(winner == last_mover));
    for score in played.scores.iter_mut().rev().map_while(Option::as_mut) {
        let own = sigmoid(f32::from(*score) / SCALE as f32);
        let chances = (own + LAMBDA * (later - own)).clamp(1e-4, 1.0 - 1e-4);
        *score = ((chances / (1.0 - chances)).ln() * SCALE as f32).round() as i16;
        later = 1.0 - chances;
    }
}
