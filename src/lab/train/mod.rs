//! Trains a network on self-play data.
//!
//! It uses one thread and a fixed order of arithmetic, so the same files and settings give the same network. A
//! checkpoint beside the output, written after each epoch, lets an interrupted run resume.

mod data;
mod model;
mod optimiser;
mod pass;
mod policy;
#[cfg(test)]
mod tests;

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use self::data::Dataset;
use self::model::Weights;
use self::optimiser::Optimiser;
use self::pass::Pass;
pub use self::policy::PolicyKind;
use crate::engine::eval::kernel::{Simd, prefetch};
use crate::engine::eval::{EvalSource, fingerprint};
use crate::lab::selfplay::file::ReadError;
use crate::lab::selfplay::sample::{SAMPLE_BYTES, TrainingSample};
use crate::rules::Rules;

/// Positions are shuffled in runs of this many successive ones, because a pass over a run is far cheaper than one
/// over unrelated positions.
const RUN: usize = 8;
/// The number of runs in one pass, and in one batch.
const PASS_RUNS: usize = 32;
const BATCH_RUNS: usize = 1_024;

/// The data files and hyperparameters of a training run.
#[derive(Debug, Clone)]
pub struct TrainingSettings {
    pub files: Vec<PathBuf>,
    /// The rule set that the network is for. Orthodox uses only the games of ordinary chess, and the others use
    /// the rest.
    pub rules: Rules,
    /// A network to fine-tune. Weight decay pulls toward it, so it is preserved where the data says little.
    pub from: Option<EvalSource>,
    pub epochs: u32,
    /// The learning rate at its peak.
    pub rate: f32,
    /// The weight of the game's result in a label, from 0 to 1. The rest is the search's score.
    pub result_share: f32,
    pub seed: u64,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum TrainingProgress {
    Batch {
        done: u64,
        total: u64,
    },
    /// An epoch has finished, with these mean losses. With under fifty games there is no validation loss.
    Epoch {
        number: u32,
        training_loss: f64,
        validation_loss: Option<f64>,
    },
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot read {}", .path.display())]
    Read { path: PathBuf, source: io::Error },
    #[error("cannot write {}", .path.display())]
    Write { path: PathBuf, source: io::Error },
    #[error(transparent)]
    Data(#[from] ReadError),
    #[error("the files hold no positions under the {0} rules: make some with `trapchess lab selfplay`")]
    NoData(Rules),
    #[error("--from names no network of the {0} rules")]
    NoBase(Rules),
    #[error("{} is not a checkpoint of this data and recipe: delete it to start afresh", .0.display())]
    Checkpoint(PathBuf),
}

impl TrainingSettings {
    /// Trains, writes the network to `output`, and returns the number of positions trained on.
    pub fn run(&self, output: &Path, mut progress: impl FnMut(TrainingProgress)) -> Result<usize, Error> {
        let from = self
            .from
            .as_ref()
            .map(|from| from.network(self.rules).ok_or(Error::NoBase(self.rules)))
            .transpose()?;
        let base = from.map_or_else(Weights::zero, |network| Weights::of(network));
        let data = Dataset::load(&self.files, self.rules)?;
        let settings = format!("{} {} {} {}", self.epochs, self.rate, self.result_share, self.seed);
        let identity = fingerprint(settings.as_bytes())
            ^ fingerprint(data.training.as_flattened())
            ^ from.map_or(0, |network| network.fingerprint);
        let checkpoint = output.with_added_extension("checkpoint");
        let mut optimiser = match fs::read(&checkpoint) {
            Ok(bytes) => Optimiser::decode(&bytes, identity, base)
                .ok_or_else(|| Error::Checkpoint(checkpoint.clone()))?,
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                let random = || Weights::random(&mut fastrand::Rng::with_seed(self.seed));
                Optimiser::new(base, if from.is_some() { Weights::zero() } else { random() })
            }
            Err(source) => return Err(Error::Read { path: checkpoint, source }),
        };

        while optimiser.epochs_done < self.epochs {
            let training_loss = self.epoch(&data.training, &mut optimiser, &mut progress);
            optimiser.epochs_done += 1;
            write(&checkpoint, &optimiser.encode(identity))?;
            let validation_loss = self.validate(&data.validation, &optimiser.network);
            progress(TrainingProgress::Epoch {
                number: optimiser.epochs_done,
                training_loss,
                validation_loss,
            });
        }
        write(output, &optimiser.network.quantise(self.rules))?;
        // The network is already written, so failing to delete the checkpoint does no harm.
        let _ = fs::remove_file(checkpoint);
        Ok(data.training.len())
    }

    /// Like [`Self::run`], but trains a policy network. That is quick enough to need no checkpoint.
    pub fn run_for_policy(
        &self,
        kind: PolicyKind,
        output: &Path,
        progress: impl FnMut(TrainingProgress),
    ) -> Result<usize, Error> {
        let (bytes, choices) = policy::train(kind, self, progress)?;
        write(output, &bytes).map(|()| choices)
    }

    fn epoch(
        &self,
        records: &[[u8; SAMPLE_BYTES]],
        optimiser: &mut Optimiser,
        progress: &mut impl FnMut(TrainingProgress),
    ) -> f64 {
        let mut random = fastrand::Rng::with_seed(self.seed ^ u64::from(optimiser.epochs_done + 1) << 32);
        let mut runs: Vec<_> = records.chunks(RUN).collect();
        random.shuffle(&mut runs);
        let batches = runs.len().div_ceil(BATCH_RUNS) as u64;
        let total = batches * u64::from(self.epochs);
        let (simd, mut pass, mut gradient) = (Simd::best(), Pass::new(), Weights::zero());
        let mut loss_sum = 0.0;

        for (batch, done) in runs.chunks(BATCH_RUNS).zip(batches * u64::from(optimiser.epochs_done)..) {
            for runs in batch.chunks(PASS_RUNS) {
                loss_sum += self.total_loss(runs, &optimiser.network, &mut pass, Some(&mut gradient));
            }
            let rate = optimiser::rate_at(self.rate, done, total);
            simd.run(
                #[inline(always)]
                || optimiser.step(&mut gradient, (batch.len() * RUN, records.len()), rate),
            );
            progress(TrainingProgress::Batch { done: done + 1, total });
        }
        loss_sum / records.len() as f64
    }

    fn validate(&self, records: &[[u8; SAMPLE_BYTES]], weights: &Weights) -> Option<f64> {
        let mut pass = Pass::new();
        let loss = |part| self.total_loss(&[part], weights, &mut pass, None);
        let sum: f64 = records.chunks(RUN * PASS_RUNS).map(loss).sum();
        (!records.is_empty()).then(|| sum / records.len() as f64)
    }

    /// The sum of the losses of the positions in `runs`. If `gradient` is given, that sum's gradient is added to it.
    fn total_loss(
        &self,
        runs: &[&[[u8; SAMPLE_BYTES]]],
        weights: &Weights,
        pass: &mut Pass,
        mut gradient: Option<&mut Weights>,
    ) -> f64 {
        Simd::best().run(
            #[inline(always)]
            || {
                runs.iter().flat_map(|run| run.iter()).for_each(prefetch);
                pass.restart(weights);
                let mut sum = 0.0;
                for record in runs.iter().flat_map(|run| run.iter()) {
                    // The engine never asks the network about a bare king.
                    let sample = TrainingSample::decode(record).filter(|it| !it.bitboards.has_bare_king());
                    let Some(sample) = sample else { continue };
                    let output = pass.forward(weights, sample.bitboards);
                    let (loss, grad) = model::loss(output, &sample, self.result_share);
                    sum += f64::from(loss);
                    if let Some(gradient) = &mut gradient {
                        pass.backward_output(weights, sample.bitboards, grad, gradient);
                    }
                }
                if let Some(gradient) = gradient {
                    pass.backward_inputs(gradient);
                }
                sum
            },
        )
    }
}

/// Replaces a file atomically, so that an interruption never leaves half of one.
fn write(path: &Path, bytes: &[u8]) -> Result<(), Error> {
    let draft = path.with_added_extension("partial");
    let written = fs::write(&draft, bytes).and_then(|()| fs::rename(&draft, path));
    written.map_err(|source| Error::Write { path: path.to_owned(), source })
}
