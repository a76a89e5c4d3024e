//! The hidden layer of one position, computed from that of a nearby one.

use super::Threats;
use super::features::{self, Planes, View};
use super::network::{self, HIDDEN_UNIT, Network, OUTPUT_UNIT, Row, SCALE, WIDTH};
use crate::rules::Color;

/// Always holds the sums for its own planes, so any accumulator can be the base of any other.
#[derive(Clone)]
pub(super) struct Accumulator {
    /// As White and as Black see the board.
    sums: [Row; 2],
    planes: Planes,
}

impl Accumulator {
    /// The accumulator of an empty board.
    pub fn new(network: &Network) -> Self {
        Self { sums: [network.bias; 2], planes: [0; _] }
    }

    /// Becomes the accumulator of the position, and returns its value for the side to move.
    #[inline(always)]
    pub fn evaluate(&mut self, base: &Self, network: &Network, threats: &Threats) -> i32 {
        self.planes = features::planes(threats, network.has_extra_inputs());
        let views = Color::ALL.map(|color| View::of(color, &self.planes));
        if views == Color::ALL.map(|color| View::of(color, &base.planes)) {
            self.update(base.sums, &base.planes, network, views);
        } else {
            // A king has crossed the middle, which mirrors all that its side sees.
            self.update([network.bias; 2], &[0; _], network, views);
        }

        let us = threats.diagram.side_to_move as usize;
        let bucket = network::bucket(threats.diagram.occupied().len());
        let [ours, theirs] = &network.outputs[bucket];
        let sum = (i64::from(activate(&self.sums[us], ours))
            + i64::from(activate(&self.sums[1 - us], theirs)))
            / i64::from(HIDDEN_UNIT);
        (sum as i32 + i32::from(network.output_bias[bucket])) * (SCALE / 4) / (HIDDEN_UNIT * OUTPUT_UNIT / 4)
    }

    #[inline(always)]
    fn update(&mut self, mut sums: [Row; 2], before: &Planes, network: &Network, views: [View; 2]) {
        let changed: Planes = std::array::from_fn(|plane| self.planes[plane] ^ before[plane]);
        features::each_bit(
            &changed,
            #[inline(always)]
            |plane, bit| {
                // Multiplying by the sign is cheaper than a branch that cannot be predicted.
                let sign = (self.planes[plane] >> bit & 1) as i16 * 2 - 1;
                for (sum, view) in sums.iter_mut().zip(views) {
                    let row = &network.inputs[view.input(plane, bit)];
                    for neuron in 0..WIDTH {
                        sum.0[neuron] = sum.0[neuron].wrapping_add(row.0[neuron].wrapping_mul(sign));
                    }
                }
            },
        );
        self.sums = sums;
    }
}

/// The weighted sum of the clipped and squared values. The order of the products keeps the first
/// within 16 bits, which lets the compiler use a multiply-add instruction.
#[inline(always)]
fn activate(sums: &Row, weights: &Row) -> i32 {
    let mut total = 0i32;
    for neuron in 0..WIDTH {
        let clipped = sums.0[neuron].clamp(0, HIDDEN_UNIT as i16);
        total = total.wrapping_add(i32::from(clipped.wrapping_mul(weights.0[neuron])) * i32::from(clipped));
    }
    total
}
