//! Trains a policy network to predict the move that self-play chose. One thread and a fixed order make a run
//! repeatable.

mod examples;
mod model;
#[cfg(test)]
mod tests;

use fastrand::Rng;

pub use self::examples::PolicyKind;
use self::model::{PolicyExample, Weights};
use super::data::is_held_out;
use super::optimiser::{adam, rate_at};
use super::{Error, TrainingProgress, TrainingSettings};
use crate::engine::eval::kernel::Simd;
use crate::lab::selfplay::file;

const DECAY: f32 = 0.02;

/// Trains a policy network, and returns the bytes of its file and the number of training examples.
pub(super) fn train(
    kind: PolicyKind,
    settings: &TrainingSettings,
    mut progress: impl FnMut(TrainingProgress),
) -> Result<(Vec<u8>, usize), Error> {
    let mut games = Vec::new();
    for path in &settings.files {
        games.extend(file::games(path)?.collect::<Result<Vec<_>, _>>()?);
    }
    let (mut training, mut validation) = (Vec::new(), Vec::new());
    for (played, number) in games.iter().zip(0..) {
        let useful = played.chosen().filter(|&(_, ply, score)| kind.learns_from(ply, score));
        let set = if is_held_out(number) { &mut validation } else { &mut training };
        set.extend(useful.map(|(index, ..)| (&played.game, index)));
    }
    if training.is_empty() {
        return Err(Error::NoData(settings.rules));
    }

    let (mut random, mut example) = (Rng::with_seed(settings.seed), PolicyExample::default());
    let mut weights = kind.random_weights(&mut random);
    let [mut gradient, mut momentum, mut variance] = [(); 3].map(|()| Weights::zero(weights.0.len()));
    let total = training.len().div_ceil(kind.batch_size()) as u64 * u64::from(settings.epochs);
    let (simd, mut done) = (Simd::best(), 0);
    for number in 1..=settings.epochs {
        random.shuffle(&mut training);
        let mut sum = 0.0;
        for batch in training.chunks(kind.batch_size()) {
            let rate = rate_at(settings.rate, done, total);
            simd.run(
                #[inline(always)]
                || {
                    for &(game, ply) in batch {
                        kind.describe(game, ply, Some(&mut random), &mut example);
                        sum += f64::from(weights.cross_entropy(&mut example, Some(&mut gradient)));
                    }
                    let moments = momentum.0.as_flattened_mut().iter_mut().zip(variance.0.as_flattened_mut());
                    let grads = gradient.0.as_flattened_mut().iter_mut().zip(moments);
                    for (weight, (grad, (momentum, variance))) in
                        weights.0.as_flattened_mut().iter_mut().zip(grads)
                    {
                        let grad = std::mem::take(grad) / batch.len() as f32;
                        *weight -= rate * (adam(grad, momentum, variance) + DECAY * *weight);
                    }
                },
            );
            done += 1;
            progress(TrainingProgress::Batch { done, total });
        }
        let cross_entropy = |&(game, ply)| {
            kind.describe(game, ply, None, &mut example);
            f64::from(weights.cross_entropy(&mut example, None))
        };
        let validation_loss = (!validation.is_empty())
            .then(|| validation.iter().map(cross_entropy).sum::<f64>() / validation.len() as f64);
        progress(TrainingProgress::Epoch {
            number,
            training_loss: sum / training.len() as f64,
            validation_loss,
        });
    }
    Ok((kind.quantise(&weights), training.len()))
}
