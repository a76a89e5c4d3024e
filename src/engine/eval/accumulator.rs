//! The hidden layer of one position, computed from that of a nearby one.

use super::Threats;
use super::features::{self, Changes, Planes, View};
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
        let rows = &network.inputs[..];
        features::describe(threats, rows.len(), &mut self.planes);
        let views = Color::ALL.map(|color| View::of(color, &self.planes));
        // A king that crosses the middle mirrors all that its side sees.
        let is_near = views == Color::ALL.map(|color| View::of(color, &base.planes));
        let mut changes = Changes::new();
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

        let us = threats.diagram.side_to_move as usize;
        let bucket = network::bucket(threats.diagram.occupied().len());
        let [ours, theirs] = &network.outputs[bucket];
        let sum = (i64::from(activate(&self.sums[us], ours))
            + i64::from(activate(&self.sums[1 - us], theirs)))
            / i64::from(HIDDEN_UNIT);
        (sum as i32 + i32::from(network.output_bias[bucket])) * (SCALE / 4) / (HIDDEN_UNIT * OUTPUT_UNIT / 4)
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
