//! The quantised network and its file format.
//!
//! Each side's perspective of the inputs feeds the same hidden layer. The two results, side to move first, are
//! clipped, squared and summed into a score by one of several output layers (buckets), chosen by the number of
//! pieces.
//!
//! A file is eight bytes that name its format, then every weight as a little-endian `i16`, in the order of the
//! fields of [`Network`]. The file's length says whether it has the king-relative inputs.

use super::features::{ABSOLUTE_INPUTS, BASIC_INPUTS, INPUTS, count_inputs};
use crate::rules::Rules;

pub const WIDTH: usize = 128;
pub const BUCKETS: usize = 4;
/// The quantisation factor of the hidden layer's weights. Activations are clipped to this value.
pub const HIDDEN_UNIT: i32 = 255;
/// The quantisation factor of the output weights. Those stay within ±127, so that a weight times an activation
/// fits in 16 bits.
pub const OUTPUT_UNIT: i32 = 64;
/// Centipawns for one unit of output. The output is the logit of the expected result.
pub const SCALE: i32 = 300;

const TRAP: [u8; 8] = *b"TRAPNET2";
const ORTHODOX: [u8; 8] = *b"ORTHNET2";
/// The magic bytes of a Trap Chess network that has only the basic inputs.
const FIRST_FORMAT: [u8; 8] = *b"TRAPNET1";

/// The size in bytes of the weights in a network file.
const fn body_bytes(inputs: usize) -> usize {
    2 * ((inputs + 1 + 2 * BUCKETS) * WIDTH + BUCKETS)
}

/// One value for each hidden neuron.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[repr(align(64))]
pub struct HiddenRow(pub [i16; WIDTH]);

/// The quantised weights of an evaluation network.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Network {
    /// The first layer's weights: one row for each input. A file has a row for each value of a count. Since a
    /// count sets all inputs up to its value, these rows are the differences between those.
    pub inputs: Vec<HiddenRow>,
    pub bias: HiddenRow,
    /// The output weights of each bucket: for the side to move's perspective, then for the opponent's.
    pub outputs: [[HiddenRow; 2]; BUCKETS],
    /// The output bias of each bucket, multiplied by `HIDDEN_UNIT * OUTPUT_UNIT`.
    pub output_bias: [i16; BUCKETS],
    /// Whether the network was trained for ordinary chess rather than Trap Chess.
    is_orthodox: bool,
    /// A hash of the network's file. It is computed on loading, not stored.
    pub fingerprint: u64,
}

/// The bytes are not a network of this engine's shape.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("not a network for this version of the engine: make one with `trapchess lab train`")]
pub struct NetworkError;

/// The output bucket for a position with this many pieces.
#[inline(always)]
pub fn bucket(pieces: u32) -> usize {
    (pieces.saturating_sub(9) as usize / 6).min(BUCKETS - 1)
}

impl Network {
    /// The size of the largest valid network file.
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
        let mut row = || HiddenRow(std::array::from_fn(|_| weights.next().unwrap_or(0)));
        let mut inputs: Vec<HiddenRow> = (0..count).map(|_| row()).collect();
        for input in count_inputs(count).flat_map(|first| (first + 1..first + 8).rev()) {
            inputs[input].0 =
                std::array::from_fn(|n| inputs[input].0[n].wrapping_sub(inputs[input - 1].0[n]));
        }
        let bias = row();
        let outputs: [[HiddenRow; 2]; BUCKETS] = std::array::from_fn(|_| [row(), row()]);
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

    /// Whether the network suits `rules`. One that was trained for `final` also serves for `original`.
    pub fn knows(&self, rules: Rules) -> bool {
        self.is_orthodox == (rules == Rules::Orthodox)
    }

    /// The bytes of a network file, from the weights in the order of the struct's fields.
    pub fn encode(rules: Rules, weights: impl Iterator<Item = i16>) -> Vec<u8> {
        let format = if rules == Rules::Orthodox { ORTHODOX } else { TRAP };
        format.into_iter().chain(weights.flat_map(i16::to_le_bytes)).collect()
    }
}
