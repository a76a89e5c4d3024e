//! The NNUE accumulator: the hidden layer of one position, updated incrementally from that of a nearby
//! position.

use super::Threats;
use super::features::{self, FeatureDiff, FeaturePlanes, Perspective};
use super::network::{self, HIDDEN_UNIT, HiddenRow, Network, OUTPUT_UNIT, SCALE, WIDTH};
use crate::rules::Color;

/// The hidden layer's sums, with the input planes that they were computed from. So any accumulator can be the
/// base for updating any other.
#[derive(Clone)]
pub(super) struct Accumulator {
    /// The hidden layer from White's perspective and from Black's.
    sums: [HiddenRow; 2],
    planes: FeaturePlanes,
}

impl Accumulator {
    /// The accumulator of an empty board.
    pub fn new(network: &Network) -> Self {
        Self { sums: [network.bias; 2], planes: [0; _] }
    }

    /// Updates this accumulator from `base` to the position in `threats`, and returns the evaluation for the
    /// side to move.
    #[inline(always)]
    pub fn evaluate(&mut self, base: &Self, network: &Network, threats: &Threats) -> i32 {
        let rows = &network.inputs[..];
        features::fill_planes(threats, rows.len(), &mut self.planes);
        let views = Color::ALL.map(|color| Perspective::of(color, &self.planes));
        // When a king crosses between the d and e files, its side's inputs are mirrored, so the sums are
        // recomputed from scratch.
        let is_near = views == Color::ALL.map(|color| Perspective::of(color, &base.planes));
        let mut changes = FeatureDiff::new();
        changes.find(if is_near { &base.planes } else { &[0; _] }, &self.planes);
        for (side, view) in views.into_iter().enumerate() {
            let mut sum = if is_near { base.sums[side] } else { network.bias };
            for (plane, bit) in changes.iter() {
                // Multiplying by the sign is cheaper than a branch that cannot be predicted.
                let sign = (self.planes[plane] >> bit & 1) as i16 * 2 - 1;
                let row = &rows[view.input(plane, bit)];
                for neuron in 0..WIDTH {
                    sum.0[neuron] = sum.0[neuron].wrapping_add(row.0[neuron].wrapping_mul(sign));
                }
            }
            self.sums[side] = sum;
        }

        let us = threats.bitboards.side_to_move as usize;
        let bucket = network::bucket(threats.bitboards.occupied().len());
        let [ours, theirs] = &network.outputs[bucket];
        let sum = (i64::from(activate(&self.sums[us], ours))
            + i64::from(activate(&self.sums[1 - us], theirs)))
            / i64::from(HIDDEN_UNIT);
        (sum as i32 + i32::from(network.output_bias[bucket])) * (SCALE / 4) / (HIDDEN_UNIT * OUTPUT_UNIT / 4)
    }
}

/// The output layer with squared clipped ReLU: the sum of `clipped * weight * clipped`. Multiplying in that
/// order keeps the first product within 16 bits, so the compiler can use a multiply-add instruction.
#[inline(always)]
fn activate(sums: &HiddenRow, weights: &HiddenRow) -> i32 {
    let mut total = 0i32;
    for neuron in 0..WIDTH {
        let clipped = sums.0[neuron].clamp(0, HIDDEN_UNIT as i16);
        total = total.wrapping_add(i32::from(clipped.wrapping_mul(weights.0[neuron])) * i32::from(clipped));
    }
    total
}
