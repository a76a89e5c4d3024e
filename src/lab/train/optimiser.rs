//! Adam with weight decay, and the checkpoint that lets it resume.

use super::model::{WEIGHT_LIMIT, Weights};
use crate::engine::eval::features::INPUTS;

const MAGIC: &[u8; 8] = b"TRAPOPT1";
const MOMENTUM: f32 = 0.9;
const VARIANCE_MEMORY: f32 = 0.999;
/// Keeps rarely seen inputs from fitting the few games that show them.
const INPUT_DECAY: f32 = 3.0;
const DECAY: f32 = 0.05;
/// In batches.
const WARM_UP: f32 = 200.0;

pub struct Optimiser {
    parameters: Weights,
    /// The network that the parameters stand for.
    pub network: Weights,
    momentum: Weights,
    variance: Weights,
    pub epochs_done: u32,
}

impl Optimiser {
    pub fn new(parameters: Weights) -> Self {
        let mut network = Weights::zero();
        parameters.assemble(&mut network);
        Self { parameters, network, momentum: Weights::zero(), variance: Weights::zero(), epochs_done: 0 }
    }

    /// Applies the gradient summed over `batch` samples, and zeroes it.
    #[inline(always)]
    pub fn step(&mut self, gradient: &mut Weights, batch: usize, rate: f32) {
        gradient.share();
        let moments = self.momentum.0.iter_mut().zip(&mut self.variance.0);
        for (row, ((weights, slopes), (momentum, variance))) in
            self.parameters.0.iter_mut().zip(&mut gradient.0).zip(moments).enumerate()
        {
            let decay = if row < INPUTS { INPUT_DECAY } else { DECAY };
            for n in 0..weights.0.len() {
                let slope = std::mem::take(&mut slopes.0[n]) / batch as f32;
                let step = adam(slope, &mut momentum.0[n], &mut variance.0[n]) + decay * weights.0[n];
                let moved = weights.0[n] - rate * step;
                weights.0[n] =
                    if moved.abs() < 1e-12 { 0.0 } else { moved.clamp(-WEIGHT_LIMIT, WEIGHT_LIMIT) };
            }
        }
        self.parameters.assemble(&mut self.network);
    }

    /// `recipe` identifies the run, so that no other resumes from it.
    pub fn encode(&self, recipe: u64) -> Vec<u8> {
        let mut bytes = [&MAGIC[..], &recipe.to_le_bytes(), &self.epochs_done.to_le_bytes()].concat();
        let rows = [&self.parameters, &self.momentum, &self.variance].into_iter().flat_map(|part| &part.0);
        bytes.extend(rows.flat_map(|row| row.0).flat_map(f32::to_le_bytes));
        bytes
    }

    pub fn decode(bytes: &[u8], recipe: u64) -> Option<Self> {
        let rest = bytes.strip_prefix(MAGIC)?.strip_prefix(&recipe.to_le_bytes())?;
        let (epochs_done, numbers) = rest.split_first_chunk()?;
        let mut numbers = numbers.as_chunks().0.iter().map(|&number| f32::from_le_bytes(number));
        let mut state = Self { epochs_done: u32::from_le_bytes(*epochs_done), ..Self::new(Weights::zero()) };
        let rows = [&mut state.parameters, &mut state.momentum, &mut state.variance]
            .into_iter()
            .flat_map(|part| &mut part.0);
        for slot in rows.flat_map(|row| &mut row.0) {
            *slot = numbers.next().filter(|number| number.is_finite())?;
        }
        state.parameters.assemble(&mut state.network);
        Some(state)
    }
}

/// Updates one weight's moments, and returns its step at a rate of 1.
#[inline(always)]
pub fn adam(slope: f32, momentum: &mut f32, variance: &mut f32) -> f32 {
    // The tiny terms keep the moments of unused inputs out of the slow subnormal range.
    *momentum = MOMENTUM * *momentum + (1.0 - MOMENTUM) * slope + 1e-25;
    *variance = VARIANCE_MEMORY * *variance + (1.0 - VARIANCE_MEMORY) * slope * slope + 1e-25;
    *momentum / (variance.sqrt() + 1e-7)
}

/// The rate for the next of `total` batches. It climbs while Adam's moments fill, and then falls evenly to zero.
pub fn rate_at(peak: f32, done: u64, total: u64) -> f32 {
    peak * ((done + 1) as f32 / WARM_UP).min(1.0) * (1.0 - done as f32 / total as f32)
}
