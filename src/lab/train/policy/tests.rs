use super::*;
use crate::engine::eval::{Bitboards, Threats};
use crate::engine::levels::policy::PolicyNetwork;
use crate::engine::logit::{DOUBLING, log_sum_exp};
use crate::engine::prior::PriorNetwork;
use crate::engine::prior::features::PriorFeatures;
use crate::lab::train::tests::recipe;
use crate::rules::{Game, Position, Rules};

const PRIOR: PolicyKind = PolicyKind::Prior(Rules::Final);

/// A game, and an example of its last move.
fn example(kind: PolicyKind, line: &str) -> (Game, PolicyExample) {
    let (mut game, mut example) = (Game::new(Position::start(Rules::Final)), PolicyExample::default());
    game.push_line(line).unwrap();
    kind.describe(&game, game.len() - 1, None, &mut example);
    (game, example)
}

#[test]
fn each_policy_learns_the_moves_played_and_gives_the_same_bytes_twice() {
    let folder = tempfile::tempdir().unwrap();
    let settings = TrainingSettings { rate: 0.5, ..recipe(folder.path()) };
    for kind in [PolicyKind::Intuition, PRIOR] {
        let [(first, losses), (second, _)] = [(); 2].map(|()| {
            let mut losses = Vec::new();
            let note = |progress| {
                if let TrainingProgress::Epoch { training_loss, .. } = progress {
                    losses.push(training_loss);
                }
            };
            (train(kind, &settings, note).unwrap().0, losses)
        });
        assert!(losses[2] < losses[0], "{kind:?}: {losses:?}");
        assert!(first == second);
        assert_eq!(PolicyNetwork::from_bytes(&first).is_some(), kind == PolicyKind::Intuition);
        assert_eq!(PriorNetwork::from_bytes(&first).is_some(), kind == PRIOR);
    }
    let orthodox = train(PolicyKind::Prior(Rules::Orthodox), &settings, |_| {});
    assert!(matches!(orthodox, Err(Error::NoData(_))));
}

#[test]
fn the_gradient_matches_finite_differences() {
    const STEP: f32 = 0.0005;
    for (kind, line) in [(PolicyKind::Intuition, "e4 d5 Nc3 Bg4 Qxg4"), (PRIOR, "e4 d5 Nc3 Bg4 Be2")] {
        let (_, mut example) = example(kind, line);
        let mut weights = kind.random_weights(&mut Rng::with_seed(1));
        let mut gradient = Weights::zero(weights.0.len());
        weights.cross_entropy(&mut example, Some(&mut gradient));
        let grads = gradient.0.as_flattened().iter().enumerate().filter(|(_, grad)| grad.abs() > 0.05);
        let errors: Vec<f32> = grads
            .step_by(7)
            .map(|(index, grad)| {
                let weight = weights.0.as_flattened()[index];
                let [above, below, _] = [STEP, -STEP, 0.0].map(|step| {
                    weights.0.as_flattened_mut()[index] = weight + step;
                    weights.cross_entropy(&mut example, None)
                });
                ((above - below) / (2.0 * STEP) / grad - 1.0).abs()
            })
            .collect();
        // A step may cross the kink of a ReLU, which spoils that one measurement, so a few errors are allowed.
        let wrong = errors.iter().filter(|&&error| error > 0.05).count();
        assert!(errors.len() > 20 && wrong * 10 < errors.len(), "{kind:?}: {errors:?}");
    }
}

#[test]
fn the_search_gives_a_move_the_probability_that_the_trainer_does() {
    let mut weights = PRIOR.random_weights(&mut Rng::with_seed(3));
    weights.0.as_flattened_mut().iter_mut().for_each(|weight| *weight *= 3.0);
    let network = PriorNetwork::from_bytes(&PRIOR.quantise(&weights)).unwrap();
    let mut all = Vec::new();
    for line in ["e4", "e4 Nf6", "e4 e5 Ke2 d5 Kd3", "e4 e5 Nf3 Bb4 Bc4 Qh4", "d4 d5 Nc3 Kd7 a3 h5"] {
        let (game, mut example) = example(PRIOR, line);
        let ply = game.ply(game.len() - 1).unwrap();
        let threats = Threats::new(Bitboards::of(ply.before), true);
        let features = PriorFeatures::new(&threats);
        let logit = |mv: crate::rules::Move| {
            let piece = ply.before.piece_on(mv.from).unwrap();
            let origin = network.origin_sums(&features, network.position_sums(&features), piece, mv.from);
            network.logit(&features, origin, piece, mv)
        };
        let quiet = ply.before.legal_moves().into_iter().filter(|&mv| ply.before.victim(mv).is_none());
        let total = log_sum_exp(&quiet.map(logit).collect::<Vec<_>>());
        let searched = (total - logit(ply.mv)) as f32 / DOUBLING as f32;
        let trained = weights.cross_entropy(&mut example, None) / std::f32::consts::LN_2;
        assert!((searched - trained).abs() < 0.2, "{line}: {searched} and {trained} doublings");
        all.push(trained);
    }
    all.sort_by(f32::total_cmp);
    assert!(all[4] - all[0] > 2.0, "the probabilities are too alike to tell: {all:?}");
}
