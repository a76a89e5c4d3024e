//! The evaluation network's weights in floating point.
//!
//! Weights are stored in rows of `WIDTH`, in the same order as in a network file.

use crate::engine::eval::features::{BASIC_INPUTS, INPUTS, count_inputs};
use crate::engine::eval::network::{BUCKETS, HIDDEN_UNIT, Network, OUTPUT_UNIT, SCALE, WIDTH};
use crate::lab::selfplay::sample::TrainingSample;
use crate::rules::Rules;

pub const BIAS: usize = INPUTS;
pub const OUTPUTS: usize = BIAS + 1;
/// Only the first `BUCKETS` weights of this row are used.
pub const OUTPUT_BIAS: usize = OUTPUTS + 2 * BUCKETS;
/// The first of the factoriser rows, which exist only in training. An input's weights are its own row plus one
/// row shared by its plane and one shared by its rank in that plane, so what is learned on one square carries
/// over to others.
pub const BY_PLANE: usize = OUTPUT_BIAS + 1;
const BY_RANK: usize = BY_PLANE + INPUTS / 64;
const ROWS: usize = BY_RANK + INPUTS / 8;
/// The largest weight that still fits its integer range after quantisation.
pub const WEIGHT_LIMIT: f32 = 1.98;

/// Whether `TRAPOPT1` checkpoints, which have only the basic inputs, contain this row.
pub fn is_basic(row: usize) -> bool {
    let input = match row {
        ..BIAS => row,
        BIAS..BY_PLANE => 0,
        BY_PLANE..BY_RANK => (row - BY_PLANE) * 64,
        BY_RANK.. => (row - BY_RANK) * 8,
    };
    input < BASIC_INPUTS
}

/// The quantisation factor of this row's weights.
fn unit(row: usize) -> f32 {
    (match row {
        ..OUTPUTS => HIDDEN_UNIT,
        OUTPUTS..OUTPUT_BIAS => OUTPUT_UNIT,
        _ => HIDDEN_UNIT * OUTPUT_UNIT,
    }) as f32
}

#[derive(Clone, Copy)]
#[repr(align(64))]
pub struct Row(pub [f32; WIDTH]);

impl Row {
    pub const ZERO: Self = Self([0.0; WIDTH]);
}

/// One number for each weight of the network. It holds the weights, a gradient, or an Adam moment.
#[derive(Clone)]
pub struct Weights(pub Vec<Row>);

impl Weights {
    pub fn zero() -> Self {
        Self(vec![Row::ZERO; ROWS])
    }

    pub fn random(random: &mut fastrand::Rng) -> Self {
        let mut weights = Self::zero();
        let mut fill = |rows: &mut [Row], spread: f32| {
            rows.iter_mut()
                .flat_map(|row| &mut row.0)
                .for_each(|weight| *weight = (random.f32() * 2.0 - 1.0) * spread);
        };
        fill(&mut weights.0[..INPUTS], 0.01);
        fill(&mut weights.0[BY_PLANE..BY_RANK], 0.03);
        fill(&mut weights.0[OUTPUTS..OUTPUTS + 2], 0.1);
        // All output buckets start with equal weights, so that they agree on what each neuron means.
        for row in OUTPUTS + 2..OUTPUT_BIAS {
            weights.0[row] = weights.0[row - 2];
        }
        weights.0[BIAS].0.fill(0.2);
        weights
    }

    /// Converts a quantised network to parameters. Inputs that it lacks get weights of zero.
    pub fn of(network: &Network) -> Self {
        let mut weights = Self::zero();
        let others = [&network.bias].into_iter().chain(network.outputs.as_flattened()).map(|row| &row.0[..]);
        let inputs = network.inputs.iter().map(|row| &row.0[..]).enumerate();
        for (row, stored) in inputs.chain((BIAS..).zip(others.chain([&network.output_bias[..]]))) {
            weights.0[row]
                .0
                .iter_mut()
                .zip(stored)
                .for_each(|(weight, &value)| *weight = f32::from(value) / unit(row));
        }
        weights.undo_count_differences();
        weights
    }

    /// Writes the effective weights to `whole`: the sum of `base`, these parameters and their factoriser rows.
    ///
    /// Parameters, like a network file, have a row for each value of a count. Effective weights, like a
    /// [`Network`], have the differences between those rows.
    #[inline(always)]
    pub fn assemble(&self, base: &Self, whole: &mut Self) {
        for (index, row) in whole.0[..BY_PLANE].iter_mut().enumerate() {
            *row = self.0[index];
            add(row, &base.0[index]);
            if index < INPUTS {
                add(row, &self.0[BY_PLANE + index / 64]);
                add(row, &self.0[BY_RANK + index / 8]);
            } else {
                row.0 = row.0.map(|weight| weight.clamp(-WEIGHT_LIMIT, WEIGHT_LIMIT));
            }
        }
        for input in count_inputs(INPUTS).flat_map(|first| (first + 1..first + 8).rev()) {
            let lower = whole.0[input - 1];
            add_scaled(&mut whole.0[input], &lower, -1.0);
        }
    }

    fn undo_count_differences(&mut self) {
        for input in count_inputs(INPUTS).flat_map(|first| first + 1..first + 8) {
            let lower = self.0[input - 1];
            add(&mut self.0[input], &lower);
        }
    }

    /// Turns a gradient of the effective weights into one of the parameters. Each factoriser row gets the sum of
    /// the gradients of the inputs that share it.
    #[inline(always)]
    pub fn share(&mut self) {
        for input in count_inputs(INPUTS).flat_map(|first| first..first + 7) {
            let higher = self.0[input + 1];
            add_scaled(&mut self.0[input], &higher, -1.0);
        }
        for input in 0..INPUTS {
            let grads = self.0[input];
            add(&mut self.0[BY_PLANE + input / 64], &grads);
            add(&mut self.0[BY_RANK + input / 8], &grads);
        }
    }

    /// These effective weights rounded to integers, as the bytes of a network file.
    pub fn quantise(&self, rules: Rules) -> Vec<u8> {
        let mut weights = self.clone();
        weights.undo_count_differences();
        let rounded = |(index, row): (usize, &Row)| row.0.map(|weight| (weight * unit(index)).round() as i16);
        Network::encode(
            rules,
            weights.0.iter().enumerate().flat_map(rounded).take(OUTPUT_BIAS * WIDTH + BUCKETS),
        )
    }
}

/// The squared error of the expected result, and its derivative at the output. The label mixes the search's
/// score with `result_share` of the game's result.
#[inline(always)]
pub fn loss(output: f32, sample: &TrainingSample, result_share: f32) -> (f32, f32) {
    let searched = sigmoid(f32::from(sample.score) / SCALE as f32);
    let label = searched + result_share * (f32::from(sample.result) / 2.0 - searched);
    let expected = sigmoid(output);
    ((expected - label).powi(2), 2.0 * (expected - label) * expected * (1.0 - expected))
}

#[inline(always)]
pub fn sigmoid(logit: f32) -> f32 {
    1.0 / (1.0 + (-logit).exp())
}

#[inline(always)]
pub fn add(sums: &mut Row, row: &Row) {
    for n in 0..WIDTH {
        sums.0[n] += row.0[n];
    }
}

#[inline(always)]
pub fn add_scaled(sums: &mut Row, row: &Row, factor: f32) {
    for n in 0..WIDTH {
        sums.0[n] += factor * row.0[n];
    }
}
