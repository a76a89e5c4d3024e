//! The NNUE accumulator: the hidden layer of one position, updated incrementally from that of a nearby
//! position.

use super::Threats;
use super::features::{self, FeatureDiff, FeaturePlanes, MIRRORINGS, Perspective};
use super::network::{self, HIDDEN_UNIT, HiddenRow, Network, OUTPUT_UNIT, SCALE, WIDTH};
use crate::rules::Color;

/// The hidden layer's sums, with the input planes that they were computed from. So any accumulator with the same
/// mirroring can be the base for updating any other.
#[derive(Clone)]
pub(super) struct Accumulator {
    /// The hidden layer from White's perspective and from Black's.
    sums: [HiddenRow; 2],
    planes: FeaturePlanes,
    mirroring: usize,
}

/// What updates of accumulators share.
pub(super) struct UpdateState {
    /// A recent accumulator for each mirroring. When a king crosses between the d and e files, most of its side's
    /// inputs change, so the update starts from one of these.
    by_mirroring: [Accumulator; MIRRORINGS],
    changes: FeatureDiff,
}

impl UpdateState {
    pub fn new(network: &Network) -> Self {
        Self { by_mirroring: std::array::from_fn(|_| Accumulator::new(network)), changes: FeatureDiff::new() }
    }
}

impl Accumulator {
    /// The accumulator of an empty board. It has no mirroring, since it has no kings.
    pub fn new(network: &Network) -> Self {
        Self { sums: [network.bias; 2], planes: [0; _], mirroring: MIRRORINGS }
    }

    /// Updates this accumulator from `base` to the position in `threats`, and returns the evaluation for the
    /// side to move.
    #[inline(always)]
    pub fn evaluate(
        &mut self,
        base: &Self,
        state: &mut UpdateState,
        network: &Network,
        threats: &Threats,
    ) -> i32 {
        let rows = &network.inputs[..];
        features::fill_planes(threats, rows.len(), &mut self.planes);
        let views = Color::ALL.map(|color| Perspective::of(color, &self.planes));
        self.mirroring = Perspective::mirroring(views);
        let has_crossed = self.mirroring != base.mirroring;
        let base = if has_crossed { &state.by_mirroring[self.mirroring] } else { base };
        state.changes.find(&base.planes, &self.planes);
        for (side, view) in views.into_iter().enumerate() {
            let mut sum = base.sums[side];
            for (plane, bit) in state.changes.iter() {
                // Multiplying by the sign is cheaper than a branch that cannot be predicted.
                let sign = (self.planes[plane] >> bit & 1) as i16 * 2 - 1;
                let row = &rows[view.input(plane, bit)];
                for neuron in 0..WIDTH {
                    sum.0[neuron] = sum.0[neuron].wrapping_add(row.0[neuron].wrapping_mul(sign));
                }
            }
            self.sums[side] = sum;
        }
        if has_crossed {
            state.by_mirroring[self.mirroring].clone_from(self);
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
