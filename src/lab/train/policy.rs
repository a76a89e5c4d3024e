//! Trains the policy network to predict the move that self-play chose.
//!
//! On some turns the danger features are hidden, so that the model also learns what looks natural to a player
//! who has not noticed the danger. One thread and a fixed order make a run repeatable.

use std::f32::consts::LN_2;

use fastrand::Rng;

use super::optimiser::{adam, rate_at};
use super::{Error, TrainingProgress, TrainingSettings};
use crate::engine::levels::policy::{MAGIC, UNIT, WIDTH};
use crate::engine::levels::policy_features::{
    DangerAwareness, FEATURE_COUNT, FeatureExtractor, PolicyFeatures,
};
use crate::lab::selfplay::file;
use crate::lab::selfplay::scored_game::ScoredGame;

const BATCH: usize = 128;
const HELD_OUT: usize = 50;
/// Positions scored beyond this many centipawns are skipped: any move will do there, so the one played teaches
/// nothing.
const DECIDED: i16 = 1_500;
/// Each of the two groups of danger features is hidden on one turn in this many.
const HIDE_DANGER_ONE_IN: u32 = 4;

type WeightRow = [f32; WIDTH];

/// One number for each weight of the policy network: a row per feature, then the output row. It holds the
/// weights, a gradient, or an Adam moment.
#[derive(Clone)]
pub(super) struct Weights(pub Vec<WeightRow>);

/// One training example: the features of the position, and of each legal move with the played move first.
pub(super) struct PolicyExample {
    turn: PolicyFeatures,
    moves: Vec<PolicyFeatures>,
}

impl PolicyExample {
    pub(super) fn new(played: &ScoredGame, ply: usize, awareness: DangerAwareness) -> Self {
        let (position, chosen) = (&played.game.positions()[ply], played.game.moves()[ply]);
        let extractor = FeatureExtractor::new(&played.game, ply, awareness);
        let legal = position.move_set();
        let moves = [chosen].into_iter().chain(legal.iter().filter(|&mv| mv != chosen));
        Self {
            turn: extractor.of_turn(position.rules()),
            moves: moves.map(|mv| extractor.of_move(mv)).collect(),
        }
    }
}

impl Weights {
    pub(super) fn zero() -> Self {
        Self(vec![[0.0; WIDTH]; FEATURE_COUNT + 1])
    }

    pub(super) fn random(random: &mut Rng) -> Self {
        let mut weights = Self::zero();
        weights.0.as_flattened_mut().iter_mut().for_each(|weight| *weight = (random.f32() - 0.5) * 0.1);
        weights.0[FEATURE_COUNT] = std::array::from_fn(|n| if n % 2 == 0 { 0.5 } else { -0.5 });
        weights
    }

    fn sum(&self, mut sums: WeightRow, features: &PolicyFeatures) -> WeightRow {
        features.0.iter().for_each(|&feature| add(&mut sums, &self.0[usize::from(feature)]));
        sums
    }

    /// The cross-entropy loss of the played move, in nats. If `gradient` is given, the loss's gradient is added
    /// to it.
    pub(super) fn cross_entropy(&self, example: &PolicyExample, gradient: Option<&mut Self>) -> f32 {
        let (turn, output) = (self.sum([0.0; WIDTH], &example.turn), &self.0[FEATURE_COUNT]);
        let hidden: Vec<WeightRow> =
            example.moves.iter().map(|features| self.sum(turn, features).map(|sum| sum.max(0.0))).collect();
        let logit = |row: &WeightRow| {
            LN_2 * row.iter().zip(output).map(|(value, weight)| value * weight).sum::<f32>()
        };
        let mut odds: Vec<f32> = hidden.iter().map(logit).collect();
        let top = odds.iter().copied().fold(f32::MIN, f32::max);
        odds.iter_mut().for_each(|logit| *logit = (*logit - top).max(-40.0).exp());
        let total: f32 = odds.iter().sum();
        if let Some(gradient) = gradient {
            let mut shared = [0.0; WIDTH];
            for (index, (features, row)) in example.moves.iter().zip(&hidden).enumerate() {
                let grad = LN_2 * (odds[index] / total - f32::from(index == 0));
                let inner: WeightRow =
                    std::array::from_fn(|n| if row[n] > 0.0 { grad * output[n] } else { 0.0 });
                add(&mut gradient.0[FEATURE_COUNT], &row.map(|value| grad * value));
                add(&mut shared, &inner);
                features.0.iter().for_each(|&feature| add(&mut gradient.0[usize::from(feature)], &inner));
            }
            example.turn.0.iter().for_each(|&feature| add(&mut gradient.0[usize::from(feature)], &shared));
        }
        (total / odds[0]).ln()
    }

    /// The weights rounded to integers, as the bytes of a policy network file.
    pub(super) fn quantise(&self) -> Vec<u8> {
        let rounded = self.0.as_flattened().iter().map(|weight| (weight * UNIT as f32).round() as i16);
        MAGIC.iter().copied().chain(rounded.flat_map(i16::to_le_bytes)).collect()
    }
}

fn add(sums: &mut WeightRow, row: &WeightRow) {
    sums.iter_mut().zip(row).for_each(|(sum, term)| *sum += term);
}

/// Trains the policy network, and returns the bytes of its file and the number of training examples.
pub(super) fn train(
    recipe: &TrainingSettings,
    mut progress: impl FnMut(TrainingProgress),
) -> Result<(Vec<u8>, usize), Error> {
    let mut games = Vec::new();
    for path in &recipe.files {
        games.extend(file::games(path)?.collect::<Result<Vec<_>, _>>()?);
    }
    let (mut training, mut validation) = (Vec::new(), Vec::new());
    for (number, played) in games.iter().enumerate() {
        let open =
            played.chosen().filter(|(_, _, score)| score.abs() < DECIDED).map(|(ply, ..)| (played, ply));
        let set = if number % HELD_OUT == HELD_OUT - 1 { &mut validation } else { &mut training };
        set.extend(open);
    }
    if training.is_empty() {
        return Err(Error::NoData(recipe.rules));
    }

    let mut random = Rng::with_seed(recipe.seed);
    let mut weights = Weights::random(&mut random);
    let [mut gradient, mut momentum, mut variance] = [(); 3].map(|()| Weights::zero());
    let (mut done, total) = (0, training.len().div_ceil(BATCH) as u64 * u64::from(recipe.epochs));
    for number in 1..=recipe.epochs {
        random.shuffle(&mut training);
        let mut sum = 0.0;
        for batch in training.chunks(BATCH) {
            for &(played, ply) in batch {
                let awareness = DangerAwareness {
                    to_threats: random.u32(..HIDE_DANGER_ONE_IN) > 0,
                    to_safety: random.u32(..HIDE_DANGER_ONE_IN) > 0,
                };
                sum += f64::from(
                    weights.cross_entropy(&PolicyExample::new(played, ply, awareness), Some(&mut gradient)),
                );
            }
            let rate = rate_at(recipe.rate, done, total);
            let moments = momentum.0.as_flattened_mut().iter_mut().zip(variance.0.as_flattened_mut());
            let grads = gradient.0.as_flattened_mut().iter_mut().zip(moments);
            for (weight, (grad, (momentum, variance))) in weights.0.as_flattened_mut().iter_mut().zip(grads) {
                let grad = std::mem::take(grad) / batch.len() as f32;
                *weight -= rate * (adam(grad, momentum, variance) + 0.02 * *weight);
            }
            done += 1;
            progress(TrainingProgress::Batch { done, total });
        }
        let alert = DangerAwareness { to_threats: true, to_safety: true };
        let cross_entropy =
            |&(played, ply)| f64::from(weights.cross_entropy(&PolicyExample::new(played, ply, alert), None));
        let validation_loss = (!validation.is_empty())
            .then(|| validation.iter().map(cross_entropy).sum::<f64>() / validation.len() as f64);
        progress(TrainingProgress::Epoch {
            number,
            training_loss: sum / training.len() as f64,
            validation_loss,
        });
    }
    Ok((weights.quantise(), training.len()))
}
