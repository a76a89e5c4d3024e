//! The quantised network and its file format.
//!
//! Each side's view of the inputs feeds the same hidden layer. The two results, side to move first,
//! are clipped, squared and summed into a score by one of several output layers, chosen by the number
//! of men. A file is eight bytes that name its format, and then every weight as a little-endian `i16`, in the
//! order of the fields. Its length says whether it has the relative inputs.

use super::features::{ABSOLUTE_INPUTS, BASIC_INPUTS, INPUTS};
use crate::rules::Rules;

pub const WIDTH: usize = 128;
pub const BUCKETS: usize = 4;
/// Hidden weights are stored times this, and activations are clipped to it.
pub const HIDDEN_UNIT: i32 = 255;
/// Output weights are stored times this. They stay within 127, so that a product fits 16 bits.
pub const OUTPUT_UNIT: i32 = 64;
/// Centipawns for one unit of output. The output is the logit of the expected result.
pub const SCALE: i32 = 300;

const TRAP: [u8; 8] = *b"TRAPNET2";
const ORTHODOX: [u8; 8] = *b"ORTHNET2";
/// Trap Chess, with the basic inputs only.
const FIRST_FORMAT: [u8; 8] = *b"TRAPNET1";

/// The size of a file's weights.
const fn body_bytes(inputs: usize) -> usize {
    2 * ((inputs + 1 + 2 * BUCKETS) * WIDTH + BUCKETS)
}

/// One value for each hidden neuron.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[repr(align(64))]
pub struct Row(pub [i16; WIDTH]);

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Network {
    /// One row for each input.
    pub inputs: Vec<Row>,
    pub bias: Row,
    /// For each bucket, the weights of the side to move and of the other.
    pub outputs: [[Row; 2]; BUCKETS],
    /// Times `HIDDEN_UNIT` and `OUTPUT_UNIT`.
    pub output_bias: [i16; BUCKETS],
    /// Whether it knows ordinary chess, and not Trap Chess.
    is_orthodox: bool,
    /// Of the file; not stored in it.
    pub fingerprint: u64,
}

/// The bytes are not a network of this engine's shape.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("not a network for this version of the engine: make one with `trapchess lab train`")]
pub struct NetworkError;

/// Which output layer judges a board with this many men.
#[inline(always)]
pub fn bucket(men: u32) -> usize {
    (men.saturating_sub(9) as usize / 6).min(BUCKETS - 1)
}

impl Network {
    /// The size of the largest file.
    pub const BYTES: usize = TRAP.len() + body_bytes(INPUTS);

    pub fn from_bytes(bytes: &[u8]) -> Result<Self, NetworkError> {
        let (&format, body) = bytes.split_first_chunk().ok_or(NetworkError)?;
        let counts: &[usize] = match format {
            TRAP | ORTHODOX => &[ABSOLUTE_INPUTS, INPUTS],
            FIRST_FORMAT => &[BASIC_INPUTS],
            _ => &[],
        };
        let &count = counts.iter().find(|&&count| body.len() == body_bytes(count)).ok_or(NetworkError)?;
        let mut weights = body.chunks_exact(2).map(|pair| i16::from_le_bytes([pair[0], pair[1]]));
        let mut row = || Row(std::array::from_fn(|_| weights.next().unwrap_or(0)));
        let inputs = (0..count).map(|_| row()).collect();
        let bias = row();
        let outputs: [[Row; 2]; BUCKETS] = std::array::from_fn(|_| [row(), row()]);
        if outputs.as_flattened().iter().flat_map(|row| row.0).any(|weight| weight.unsigned_abs() > 127) {
            return Err(NetworkError);
        }
        let output_bias = std::array::from_fn(|_| weights.next().unwrap_or(0));
        Ok(Self {
            inputs,
            bias,
            outputs,
            output_bias,
            is_orthodox: format == ORTHODOX,
            fingerprint: super::fingerprint(bytes),
        })
    }

    /// The network of the `final` rules also serves for `original`.
    pub fn knows(&self, rules: Rules) -> bool {
        self.is_orthodox == (rules == Rules::Orthodox)
    }

    /// A network's file, from its weights in the order of the fields.
    pub fn encode(rules: Rules, weights: impl Iterator<Item = i16>) -> Vec<u8> {
        let format = if rules == Rules::Orthodox { ORTHODOX } else { TRAP };
        format.into_iter().chain(weights.flat_map(i16::to_le_bytes)).collect()
    }
}
