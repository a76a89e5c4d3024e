//! The forward and backward passes of the evaluation network over a sequence of positions.
//!
//! Successive positions of a game differ in few inputs. So, as in the search, a position's hidden layer is updated
//! from that of an earlier one. The backward pass mirrors this: it runs through the sequence in reverse, keeps
//! the sum of the hidden layer's gradients, and applies that sum only to the inputs that changed.

use std::ops::Range;

use super::model::{BIAS, OUTPUT_BIAS, OUTPUTS, Row, Weights, add, add_scaled};
use crate::engine::eval::features::{self, FeatureDiff, FeaturePlanes, MIRRORINGS, Perspective};
use crate::engine::eval::network::{self, WIDTH};
use crate::engine::eval::{Bitboards, Threats};
use crate::rules::Color;

/// The state of a pass over one sequence of positions.
pub struct Pass {
    /// For each mirroring, the planes and the hidden sums of the last position that had it.
    latest: [(FeaturePlanes, [Row; 2]); MIRRORINGS],
    diff: FeatureDiff,
    changes: Vec<InputChange>,
    steps: Vec<Step>,
}

/// An input that was switched on or off.
struct InputChange {
    /// The input's row from White's perspective and from Black's.
    rows: [u16; 2],
    sign: f32,
}

/// What the backward pass needs to know about one position.
struct Step {
    mirroring: usize,
    changes: Range<usize>,
    /// The gradient of the loss at the hidden sums, from White's perspective and from Black's.
    gradient: [Row; 2],
}

impl Pass {
    pub fn new() -> Self {
        let latest = [([0; _], [Row::ZERO; 2]); MIRRORINGS];
        Self { latest, diff: FeatureDiff::new(), changes: Vec::new(), steps: Vec::new() }
    }

    /// Starts a new sequence.
    #[inline(always)]
    pub fn restart(&mut self, weights: &Weights) {
        self.latest.fill(([0; _], [weights.0[BIAS]; 2]));
        self.changes.clear();
        self.steps.clear();
    }

    /// Evaluates the next position, and returns the logit of its expected result.
    #[inline(always)]
    pub fn forward(&mut self, weights: &Weights, bitboards: Bitboards) -> f32 {
        let planes = features::planes(&Threats::new(bitboards, true));
        let views = Color::ALL.map(|color| Perspective::of(color, &planes));
        let mirroring = Perspective::mirroring(views);
        let (earlier, sums) = &mut self.latest[mirroring];
        self.diff.find(earlier, &planes);
        *earlier = planes;
        let first = self.changes.len();
        for (plane, bit) in self.diff.iter() {
            let rows = [views[0].input(plane, bit) as u16, views[1].input(plane, bit) as u16];
            self.changes.push(InputChange { rows, sign: (planes[plane] >> bit & 1) as f32 * 2.0 - 1.0 });
        }
        for (side, sums) in sums.iter_mut().enumerate() {
            // Half a row fits in the vector registers.
            for half in [0, WIDTH / 2] {
                let mut part: [f32; WIDTH / 2] = std::array::from_fn(|n| sums.0[half + n]);
                for change in &self.changes[first..] {
                    let row = &weights.0[usize::from(change.rows[side])].0[half..][..WIDTH / 2];
                    for n in 0..WIDTH / 2 {
                        part[n] += change.sign * row[n];
                    }
                }
                sums.0[half..][..WIDTH / 2].copy_from_slice(&part);
            }
        }
        self.steps.push(Step { mirroring, changes: first..self.changes.len(), gradient: [Row::ZERO; 2] });

        // Keep 32 running sums so that the loop vectorises: the compiler may not reorder a single sum of floats.
        let mut lanes = [0.0f32; 32];
        for (side, row) in output_rows(bitboards) {
            for start in (0..WIDTH).step_by(lanes.len()) {
                for (n, lane) in (start..).zip(&mut lanes) {
                    *lane += clip(sums[side].0[n]) * clip(sums[side].0[n]) * weights.0[row].0[n];
                }
            }
        }
        let eight: [f32; 8] =
            std::array::from_fn(|n| (lanes[n] + lanes[8 + n]) + (lanes[16 + n] + lanes[24 + n]));
        eight.iter().sum::<f32>() + weights.0[OUTPUT_BIAS].0[bucket(bitboards)]
    }

    /// Backpropagates `grad`, the derivative of the loss at the last position's output, as far as the hidden layer.
    /// The output layer's part is added to `gradient`.
    #[inline(always)]
    pub fn backward_output(
        &mut self,
        weights: &Weights,
        bitboards: Bitboards,
        grad: f32,
        gradient: &mut Weights,
    ) {
        let Some(step) = self.steps.last_mut() else { return };
        gradient.0[OUTPUT_BIAS].0[bucket(bitboards)] += grad;
        for (side, row) in output_rows(bitboards) {
            let (sums, mut outer) = (&self.latest[step.mirroring].1[side], Row::ZERO);
            for n in 0..WIDTH {
                let clipped = clip(sums.0[n]);
                outer.0[n] = clipped * clipped;
                step.gradient[side].0[n] =
                    grad * weights.0[row].0[n] * if clipped < 1.0 { 2.0 * clipped } else { 0.0 };
            }
            add_scaled(&mut gradient.0[row], &outer, grad);
        }
    }

    /// Adds the first layer's gradient for the whole sequence to `gradient`.
    #[inline(always)]
    pub fn backward_inputs(&self, gradient: &mut Weights) {
        let mut later = [[Row::ZERO; 2]; MIRRORINGS];
        for step in self.steps.iter().rev() {
            for (side, later) in later[step.mirroring].iter_mut().enumerate() {
                add(later, &step.gradient[side]);
                let sum = *later;
                for change in &self.changes[step.changes.clone()] {
                    add_scaled(&mut gradient.0[usize::from(change.rows[side])], &sum, change.sign);
                }
            }
        }
        later.as_flattened().iter().for_each(|sum| add(&mut gradient.0[BIAS], sum));
    }
}

/// The side to move and then its opponent, each with the row of its output weights.
#[inline(always)]
fn output_rows(bitboards: Bitboards) -> [(usize, usize); 2] {
    let (us, first) = (bitboards.side_to_move as usize, OUTPUTS + 2 * bucket(bitboards));
    [(us, first), (1 - us, first + 1)]
}

#[inline(always)]
fn bucket(bitboards: Bitboards) -> usize {
    network::bucket(bitboards.occupied().len())
}

#[inline(always)]
fn clip(sum: f32) -> f32 {
    sum.clamp(0.0, 1.0)
}
