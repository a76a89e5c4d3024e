//! How natural a move looks: a small network over its [cues](super::cues), learned from self-play.
//!
//! The cues of the turn and of the move add up to one hidden layer, whose positive part is summed into the
//! move's log-odds. It is all whole numbers, so that a level is the same player on every machine. A file is
//! `MAGIC`, a row for each cue, and the row of output weights, as little-endian `i16`.

use std::sync::LazyLock;

use super::cues::{CUES, Cues};

pub const WIDTH: usize = 32;
/// Weights are stored times this.
pub const UNIT: i32 = 1_024;
/// A move that looks twice as natural has this much more appeal.
pub const DOUBLING: i32 = 256;
pub const MAGIC: &[u8; 8] = b"TRAPINT1";

pub struct Intuition {
    rows: Vec<[i16; WIDTH]>,
}

/// Hidden values before they are cut off at zero.
pub type Sums = [i32; WIDTH];

impl Intuition {
    pub fn shipped() -> &'static Self {
        static SHIPPED: LazyLock<Intuition> = LazyLock::new(|| {
            Intuition::from_bytes(include_bytes!("intuition.net"))
                .expect("the built-in intuition fits its cues")
        });
        &SHIPPED
    }

    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let body = bytes.strip_prefix(MAGIC).filter(|body| body.len() == 2 * (CUES + 1) * WIDTH)?;
        let row = |pairs: &[[u8; 2]; WIDTH]| pairs.map(i16::from_le_bytes);
        Some(Self { rows: body.as_chunks().0.as_chunks().0.iter().map(row).collect() })
    }

    pub fn sums(&self, cues: &Cues) -> Sums {
        let mut sums = [0; WIDTH];
        for &cue in &cues.0 {
            sums.iter_mut()
                .zip(self.rows[usize::from(cue)])
                .for_each(|(sum, weight)| *sum += i32::from(weight));
        }
        sums
    }

    /// A move's appeal, from the sums of its turn and its own. Only differences within a turn mean anything.
    pub fn appeal(&self, turn: &Sums, own: &Sums) -> i32 {
        let term = |n: usize| i64::from((turn[n] + own[n]).max(0)) * i64::from(self.rows[CUES][n]);
        ((0..WIDTH).map(term).sum::<i64>() * i64::from(DOUBLING) / i64::from(UNIT * UNIT)) as i32
    }
}
