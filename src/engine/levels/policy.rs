//! The policy network (`intuition.net`): a small model, trained on self-play, of how natural a move looks.
//!
//! The [features](super::policy_features) of the position and of the move feed one hidden ReLU layer, whose
//! weighted sum is the move's logit. All arithmetic is in integers, so that a level plays the same on every
//! machine. A file is `MAGIC`, a row of weights for each feature, and the row of output weights, as
//! little-endian `i16`.

use std::sync::LazyLock;

use super::policy_features::{FEATURE_COUNT, PolicyFeatures};
use crate::engine::logit::DOUBLING;

pub const WIDTH: usize = 32;
/// The quantisation factor: weights are stored multiplied by this.
pub const UNIT: i32 = 1_024;
pub const MAGIC: &[u8; 8] = b"TRAPINT1";

/// The policy network's weights: a row for each feature, then the output row.
pub struct PolicyNetwork {
    rows: Vec<[i16; WIDTH]>,
}

/// The hidden layer's values before the ReLU.
pub type HiddenSums = [i32; WIDTH];

impl PolicyNetwork {
    pub fn shipped() -> &'static Self {
        static SHIPPED: LazyLock<PolicyNetwork> = LazyLock::new(|| {
            PolicyNetwork::from_bytes(include_bytes!("intuition.net"))
                .expect("the built-in intuition fits its cues")
        });
        &SHIPPED
    }

    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let body = bytes.strip_prefix(MAGIC).filter(|body| body.len() == 2 * (FEATURE_COUNT + 1) * WIDTH)?;
        let row = |pairs: &[[u8; 2]; WIDTH]| pairs.map(i16::from_le_bytes);
        Some(Self { rows: body.as_chunks().0.as_chunks().0.iter().map(row).collect() })
    }

    pub fn sums(&self, features: &PolicyFeatures) -> HiddenSums {
        let mut sums = [0; WIDTH];
        for &feature in &features.0 {
            sums.iter_mut()
                .zip(self.rows[usize::from(feature)])
                .for_each(|(sum, weight)| *sum += i32::from(weight));
        }
        sums
    }

    /// A move's logit, from the hidden sums of the position (`turn`) and of the move (`own`). Only differences
    /// between moves of the same position are meaningful.
    pub fn logit(&self, turn: &HiddenSums, own: &HiddenSums) -> i32 {
        let term = |n: usize| i64::from((turn[n] + own[n]).max(0)) * i64::from(self.rows[FEATURE_COUNT][n]);
        ((0..WIDTH).map(term).sum::<i64>() * i64::from(DOUBLING) / i64::from(UNIT * UNIT)) as i32
    }
}
