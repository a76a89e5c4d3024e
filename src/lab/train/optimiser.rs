//! Adam with weight decay, and the checkpoint that lets it resume.

use super::model::{BY_PLANE, WEIGHT_LIMIT, Weights, is_basic};
use crate::engine::eval::features::INPUTS;

const MAGIC: &[u8; 8] = b"TRAPOPT2";
/// The magic bytes of an older checkpoint, which lacks the rows of the extra inputs.
const FIRST_FORMAT: &[u8; 8] = b"TRAPOPT1";
const MOMENTUM: f32 = 0.9;
const VARIANCE_MEMORY: f32 = 0.999;
/// The weight decay of input rows for a million positions. It keeps rare inputs from overfitting the few
/// games that have them. Decay also makes the network forget, so it scales with `1 / positions`: then the same
/// share of a large data set is remembered as of a small one.
const INPUT_DECAY: f32 = 14.0;
const MAX_INPUT_DECAY: f32 = 10.0;
const DECAY: f32 = 0.05;
/// The learning rate of factoriser rows, relative to the others. It is lower because each such row moves many
/// inputs at once.
const SHARED_RATE: f32 = 0.2;
/// The length of the learning rate's warm-up, in batches.
const WARM_UP: f32 = 200.0;

pub struct Optimiser {
    /// The starting network. `parameters` are added to it, so weight decay pulls toward it.
    base: Weights,
    parameters: Weights,
    /// The effective weights: `base` plus `parameters`.
    pub network: Weights,
    momentum: Weights,
    variance: Weights,
    pub epochs_done: u32,
}

impl Optimiser {
    pub fn new(base: Weights, parameters: Weights) -> Self {
        let mut network = Weights::zero();
        parameters.assemble(&base, &mut network);
        Self {
            base,
            parameters,
            network,
            momentum: Weights::zero(),
            variance: Weights::zero(),
            epochs_done: 0,
        }
    }

    /// Applies a gradient that was summed over `batch` samples, and zeroes it. `all` is the size of the
    /// training set.
    #[inline(always)]
    pub fn step(&mut self, gradient: &mut Weights, (batch, all): (usize, usize), rate: f32) {
        gradient.share();
        let input_decay = (INPUT_DECAY * 1e6 / all as f32).min(MAX_INPUT_DECAY);
        let moments = self.momentum.0.iter_mut().zip(&mut self.variance.0);
        for (row, ((weights, grads), (momentum, variance))) in
            self.parameters.0.iter_mut().zip(&mut gradient.0).zip(moments).enumerate()
        {
            let decay = if row < INPUTS { input_decay } else { DECAY };
            let rate = if row < BY_PLANE { rate } else { rate * SHARED_RATE };
            for n in 0..weights.0.len() {
                let grad = std::mem::take(&mut grads.0[n]) / batch as f32;
                let step = adam(grad, &mut momentum.0[n], &mut variance.0[n]) + decay * weights.0[n];
                let moved = weights.0[n] - rate * step;
                weights.0[n] =
                    if moved.abs() < 1e-12 { 0.0 } else { moved.clamp(-WEIGHT_LIMIT, WEIGHT_LIMIT) };
            }
        }
        self.parameters.assemble(&self.base, &mut self.network);
    }

    /// Encodes a checkpoint. `run_id` identifies the data and settings, so that a different run cannot resume
    /// from it.
    pub fn encode(&self, run_id: u64) -> Vec<u8> {
        let mut bytes = [&MAGIC[..], &run_id.to_le_bytes(), &self.epochs_done.to_le_bytes()].concat();
        let rows = [&self.parameters, &self.momentum, &self.variance].into_iter().flat_map(|part| &part.0);
        bytes.extend(rows.flat_map(|row| row.0).flat_map(f32::to_le_bytes));
        bytes
    }

    pub fn decode(bytes: &[u8], run_id: u64, base: Weights) -> Option<Self> {
        let (format, rest) =
            bytes.split_first_chunk().filter(|(format, _)| [MAGIC, FIRST_FORMAT].contains(format))?;
        let rest = rest.strip_prefix(&run_id.to_le_bytes())?;
        let (epochs_done, numbers) = rest.split_first_chunk()?;
        let mut numbers = numbers.as_chunks().0.iter().map(|&number| f32::from_le_bytes(number));
        let mut state =
            Self { epochs_done: u32::from_le_bytes(*epochs_done), ..Self::new(base, Weights::zero()) };
        let rows = [&mut state.parameters, &mut state.momentum, &mut state.variance]
            .into_iter()
            .flat_map(|part| part.0.iter_mut().enumerate())
            .filter(|&(index, _)| format == MAGIC || is_basic(index));
        for slot in rows.flat_map(|(_, row)| &mut row.0) {
            *slot = numbers.next().filter(|number| number.is_finite())?;
        }
        state.parameters.assemble(&state.base, &mut state.network);
        Some(state)
    }
}

/// Updates one weight's Adam moments, and returns its step for a learning rate of 1.
#[inline(always)]
pub fn adam(grad: f32, momentum: &mut f32, variance: &mut f32) -> f32 {
    // The tiny terms keep the moments of unused inputs out of the slow subnormal range.
    *momentum = MOMENTUM * *momentum + (1.0 - MOMENTUM) * grad + 1e-25;
    *variance = VARIANCE_MEMORY * *variance + (1.0 - VARIANCE_MEMORY) * grad * grad + 1e-25;
    *momentum / (variance.sqrt() + 1e-7)
}

/// The learning rate after `done` of `total` batches: a linear warm-up, times a linear decay to zero, times
/// Adam's bias correction, which makes up for the moments starting at zero.
pub fn rate_at(peak: f32, done: u64, total: u64) -> f32 {
    let filled = |memory: f32| 1.0 - memory.powi((done + 1).min(100_000) as i32);
    let correction = filled(VARIANCE_MEMORY).sqrt() / filled(MOMENTUM);
    peak * ((done + 1) as f32 / WARM_UP).min(1.0) * (1.0 - done as f32 / total as f32) * correction
}
