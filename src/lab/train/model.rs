//! The evaluation network in floating point, with its forward and backward passes.
//!
//! Weights are stored in rows of `WIDTH`, in the same order as in a network file.

use arrayvec::ArrayVec;

use crate::engine::eval::features::{self, BASIC_INPUTS, FeatureDiff, INPUTS, MAX_CHANGES, Perspective};
use crate::engine::eval::network::{self, BUCKETS, HIDDEN_UNIT, Network, OUTPUT_UNIT, SCALE, WIDTH};
use crate::engine::eval::{Bitboards, Threats};
use crate::lab::selfplay::sample::TrainingSample;
use crate::rules::Rules;

const BIAS: usize = INPUTS;
const OUTPUTS: usize = BIAS + 1;
/// Only the first `BUCKETS` weights of this row are used.
const OUTPUT_BIAS: usize = OUTPUTS + 2 * BUCKETS;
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

/// One number for each weight of the network. It holds the weights, a gradient, or an Adam moment.
#[derive(Clone)]
pub struct Weights(pub Vec<Row>);

/// The values from a forward pass that the backward pass needs. Each pair is for the side to move, then the
/// opponent.
pub struct ForwardPass {
    active: [ArrayVec<u16, MAX_CHANGES>; 2],
    hidden: [Row; 2],
    bucket: usize,
    /// The logit of the expected result.
    pub output: f32,
}

impl Weights {
    pub fn zero() -> Self {
        Self(vec![Row([0.0; WIDTH]); ROWS])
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

    /// Converts a quantised network to floating point. Inputs that it lacks get weights of zero.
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
        weights
    }

    /// Writes the effective weights to `whole`: the sum of `base`, these parameters and their factoriser rows.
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
    }

    /// Completes a gradient by giving each factoriser row the sum of the gradients of the inputs that share it.
    #[inline(always)]
    pub fn share(&mut self) {
        for input in 0..INPUTS {
            let grads = self.0[input];
            add(&mut self.0[BY_PLANE + input / 64], &grads);
            add(&mut self.0[BY_RANK + input / 8], &grads);
        }
    }

    #[inline(always)]
    pub fn forward(&self, bitboards: Bitboards) -> ForwardPass {
        let planes = features::planes(&Threats::new(bitboards, true));
        let views =
            [bitboards.side_to_move, !bitboards.side_to_move].map(|color| Perspective::of(color, &planes));
        let mut active = [ArrayVec::new(), ArrayVec::new()];
        let mut set = FeatureDiff::new();
        set.find(&[0; _], &planes);
        for (plane, bit) in set.iter() {
            for (inputs, view) in active.iter_mut().zip(views) {
                let _ = inputs.try_push(view.input(plane, bit) as u16);
            }
        }

        let bucket = network::bucket(bitboards.occupied().len());
        let mut hidden = [self.0[BIAS]; 2];
        // Keep sixteen running sums so that the loop vectorises: the compiler may not reorder a single
        // floating-point sum.
        let mut lanes = [0.0f32; 16];
        for side in 0..2 {
            let mut sums = self.0[BIAS];
            for &input in &active[side] {
                add(&mut sums, &self.0[usize::from(input)]);
            }
            let weights = &self.0[OUTPUTS + 2 * bucket + side].0;
            let terms: [f32; WIDTH] = std::array::from_fn(|n| clip(sums.0[n]) * clip(sums.0[n]) * weights[n]);
            for chunk in terms.chunks_exact(lanes.len()) {
                lanes.iter_mut().zip(chunk).for_each(|(lane, term)| *lane += term);
            }
            hidden[side] = sums;
        }
        ForwardPass {
            active,
            hidden,
            bucket,
            output: lanes.iter().sum::<f32>() + self.0[OUTPUT_BIAS].0[bucket],
        }
    }

    /// Backpropagates `grad`, the derivative of the loss at the output, and adds the result to `gradient`.
    #[inline(always)]
    pub fn backward(&self, pass: &ForwardPass, grad: f32, gradient: &mut Self) {
        gradient.0[OUTPUT_BIAS].0[pass.bucket] += grad;
        for side in 0..2 {
            let row = OUTPUTS + 2 * pass.bucket + side;
            let (sums, weights) = (&pass.hidden[side].0, &self.0[row].0);
            let (mut outer, mut inner) = (Row([0.0; WIDTH]), Row([0.0; WIDTH]));
            for n in 0..WIDTH {
                let clipped = clip(sums[n]);
                outer.0[n] = grad * clipped * clipped;
                inner.0[n] = if clipped < 1.0 { 2.0 * grad * clipped * weights[n] } else { 0.0 };
            }
            add(&mut gradient.0[row], &outer);
            add(&mut gradient.0[BIAS], &inner);
            for &input in &pass.active[side] {
                add(&mut gradient.0[usize::from(input)], &inner);
            }
        }
    }

    /// The weights rounded to integers, as the bytes of a network file.
    pub fn quantise(&self, rules: Rules) -> Vec<u8> {
        let rounded = |(index, row): (usize, &Row)| row.0.map(|weight| (weight * unit(index)).round() as i16);
        Network::encode(
            rules,
            self.0.iter().enumerate().flat_map(rounded).take(OUTPUT_BIAS * WIDTH + BUCKETS),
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
fn clip(sum: f32) -> f32 {
    sum.clamp(0.0, 1.0)
}

#[inline(always)]
fn add(sums: &mut Row, row: &Row) {
    for n in 0..WIDTH {
        sums.0[n] += row.0[n];
    }
}
