use std::num::NonZeroUsize;
use std::panic::{AssertUnwindSafe, catch_unwind};

use super::*;
use crate::engine::eval::features::INPUTS;
use crate::engine::eval::network::SCALE;
use crate::engine::eval::{Bitboards, EvalSource, Evaluator, Threats};
use crate::lab::selfplay::Selfplay;
use crate::lab::selfplay::scored_game::ScoredGame;
use crate::rules::{Color, Game, Position};

const RELEASED_DATA: &[u8] = include_bytes!("../../../tests/released/TRAPDAT1.bin");

fn new_pass(weights: &Weights) -> Pass {
    let mut pass = Pass::new();
    pass.restart(weights);
    pass
}

pub(super) fn recipe(folder: &Path) -> TrainingSettings {
    let data = folder.join("data");
    let (teacher, rules) = (EvalSource::Handwritten, Some(Rules::Final));
    Selfplay { teacher, games: 2, nodes: 50, rules, seed: 3, threads: NonZeroUsize::MIN }
        .run(&data, |_| {})
        .unwrap();
    TrainingSettings {
        files: vec![data],
        rules: Rules::Final,
        from: None,
        epochs: 3,
        rate: 0.01,
        result_share: 0.2,
        seed: 1,
    }
}

#[test]
fn the_loss_falls_and_an_interrupted_run_resumes_to_the_same_network() {
    let folder = tempfile::tempdir().unwrap();
    let (recipe, whole, resumed) = (recipe(folder.path()), folder.path().join("a"), folder.path().join("b"));
    let losses = |output: &Path| {
        let mut losses = Vec::new();
        let note = |progress| {
            if let TrainingProgress::Epoch { training_loss, .. } = progress {
                losses.push(training_loss);
            }
        };
        recipe.run(output, note).unwrap();
        losses
    };
    let all = losses(&whole);
    assert!(all[2] < all[0], "{all:?}");

    let interrupt =
        |progress| assert!(!matches!(progress, TrainingProgress::Epoch { .. }), "interrupted on purpose");
    assert!(catch_unwind(AssertUnwindSafe(|| recipe.run(&resumed, interrupt))).is_err());
    let other = TrainingSettings { seed: 2, ..recipe.clone() };
    assert!(matches!(other.run(&resumed, |_| {}), Err(Error::Checkpoint(_))));
    assert_eq!(losses(&resumed), all[1..]);
    assert!(fs::read(whole).unwrap() == fs::read(resumed).unwrap());
}

#[test]
fn a_game_that_is_repeated_is_learned_once() {
    let folder = tempfile::tempdir().unwrap();
    let files = recipe(folder.path()).files;
    let load = |files: &[PathBuf]| Dataset::load(files, Rules::Final).unwrap().training;
    assert!(load(&[files.clone(), files.clone()].concat()) == load(&files));
}

#[test]
fn the_quantised_network_agrees_with_the_float_one() {
    let mut weights = Weights::random(&mut fastrand::Rng::with_seed(5));
    weights.0.iter_mut().flat_map(|row| &mut row.0).for_each(|weight| *weight *= 4.0);
    let weights = Optimiser::new(Weights::zero(), weights).network;
    let mut evaluator = Evaluator::new(&EvalSource::from_bytes(&weights.quantise(Rules::Final)).unwrap(), 1);
    evaluator.prepare(Rules::Final);
    let mut largest = 0f32;
    for fen in
        ["startpos", "r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R b", "8/2p5/8/KP5r/1R5k/8/8/8 b"]
    {
        let position = Position::from_fen(fen, Rules::Final).unwrap();
        let float = new_pass(&weights).forward(&weights, Bitboards::of(&position)) * SCALE as f32;
        let integer = evaluator.evaluate(&position, &Threats::new(Bitboards::of(&position), true), 0) as f32;
        assert!((float - integer).abs() < 40.0, "{fen}: {float} and {integer}");
        largest = largest.max(float.abs());
    }
    assert!(largest > 120.0, "the outputs are too small to tell: {largest}");
}

#[test]
fn the_gradient_matches_finite_differences() {
    const STEP: f32 = 0.004;
    // Successive positions, in which both kings cross the middle and come back.
    let mut game = Game::new(Position::start(Rules::Final));
    game.push_line("d4 d5 Kd2 Nf6 Nc3 Kd7 Ke1 e6").unwrap();
    let sample = |position| {
        TrainingSample { bitboards: Bitboards::of(position), score: 900, result: 2, game: 0 }.encode()
    };
    let records: Vec<_> = game.positions().iter().map(sample).collect();
    let settings = recipe(tempfile::tempdir().unwrap().path());
    let parameters = Weights::random(&mut fastrand::Rng::with_seed(2));
    let (base, mut network, mut gradient) = (Weights::zero(), Weights::zero(), Weights::zero());
    parameters.assemble(&base, &mut network);
    settings.total_loss(&[&records], &network, &mut Pass::new(), Some(&mut gradient));
    gradient.share();

    // Check the weight with the largest gradient in each row, for some input rows and every other kind of row.
    let steepest = |(row, grads): (usize, &model::Row)| {
        let column = (0..grads.0.len()).max_by(|&a, &b| grads.0[a].abs().total_cmp(&grads.0[b].abs()))?;
        (grads.0[column].abs() > 0.005).then_some((row, column))
    };
    let weights: Vec<(usize, usize)> = gradient.0.iter().enumerate().filter_map(steepest).collect();
    let first_bias = weights.iter().position(|&(row, _)| row == INPUTS).unwrap();
    let some = weights.iter().step_by(40).chain(&weights[first_bias..first_bias + 5]);
    for &(row, column) in some {
        let mut loss_at = |step: f32| {
            let mut moved = parameters.clone();
            moved.0[row].0[column] += step;
            moved.assemble(&base, &mut network);
            settings.total_loss(&[&records], &network, &mut Pass::new(), None) as f32
        };
        let (measured, computed) =
            ((loss_at(STEP) - loss_at(-STEP)) / (2.0 * STEP), gradient.0[row].0[column]);
        assert!((measured - computed).abs() < 0.03 * computed.abs(), "row {row}: {measured} and {computed}");
    }
}

#[test]
fn a_run_of_the_first_release_resumes_from_its_data_and_checkpoint() {
    let folder = tempfile::tempdir().unwrap();
    let (data, output) = (folder.path().join("data"), folder.path().join("net"));
    fs::write(&data, RELEASED_DATA).unwrap();
    // The repository keeps only the start of the checkpoint, so pad it with zeros to its real length.
    let mut checkpoint = include_bytes!("../../../tests/released/TRAPOPT1.head").to_vec();
    checkpoint.resize(5_397_524, 0);
    fs::write(output.with_added_extension("checkpoint"), &checkpoint).unwrap();

    let recipe = TrainingSettings {
        files: vec![data],
        rules: Rules::Final,
        from: None,
        epochs: 10_000,
        rate: 0.004,
        result_share: 0.1,
        seed: 1,
    };
    let mut first = None;
    let interrupt = |progress| {
        first = Some(progress);
        panic!("interrupted on purpose");
    };
    assert!(catch_unwind(AssertUnwindSafe(|| recipe.run(&output, interrupt))).is_err());
    assert_eq!(first, Some(TrainingProgress::Batch { done: 2, total: 10_000 }));
    let identity = u64::from_le_bytes(checkpoint.as_chunks().0[1]);
    let migrated = Optimiser::decode(&checkpoint, identity, Weights::zero()).unwrap().encode(identity);
    let rows = (0..Weights::zero().0.len()).cycle().zip(migrated[20..].chunks(size_of::<model::Row>()));
    let kept: Vec<&[u8]> = rows.filter(|&(row, _)| model::is_basic(row)).map(|(_, bytes)| bytes).collect();
    assert!(kept.concat() == checkpoint[20..]);
}

#[test]
fn going_on_from_a_network_at_no_rate_keeps_it_and_needs_one_of_the_same_rules() {
    let folder = tempfile::tempdir().unwrap();
    let output = folder.path().join("net");
    let random = Weights::random(&mut fastrand::Rng::with_seed(5));
    let start = Optimiser::new(Weights::zero(), random).network.quantise(Rules::Final);
    let from = EvalSource::from_bytes(&start).ok();
    let recipe = TrainingSettings { from, epochs: 1, rate: 0.0, ..recipe(folder.path()) };
    recipe.run(&output, |_| {}).unwrap();
    assert!(fs::read(&output).unwrap() == start);
    let orthodox = TrainingSettings { rules: Rules::Orthodox, ..recipe };
    assert!(matches!(orthodox.run(&output, |_| {}), Err(Error::NoBase(_))));
    assert!(matches!(
        TrainingSettings { from: None, ..orthodox }.run(&output, |_| {}),
        Err(Error::NoData(_))
    ));
}

#[test]
fn a_label_leans_toward_what_the_game_went_on_to_show() {
    let mut game = Game::new(Position::start(Rules::Final));
    game.push_line("a3 a6 b3 b6").unwrap();
    let scores = vec![None, Some(0), Some(0), Some(0)];
    let mut played = ScoredGame { game, scores, winner: Some(Color::White) };
    data::apply_td_lambda(&mut played);
    let [None, Some(first), Some(second), Some(last)] = played.scores[..] else { panic!("{played:?}") };
    assert!(last < first && first < 0 && -first < second, "{:?}", played.scores);
}

#[test]
fn bad_data_is_named() {
    let folder = tempfile::tempdir().unwrap();
    let (recipe, output) = (recipe(folder.path()), folder.path().join("net"));
    let mut bytes = RELEASED_DATA.to_vec();
    bytes[3 * SAMPLE_BYTES..4 * SAMPLE_BYTES].fill(0xff);
    fs::write(&recipe.files[0], bytes).unwrap();
    assert!(matches!(recipe.run(&output, |_| {}), Err(Error::Data(ReadError::Damaged { record: 3, .. }))));
    fs::write(&recipe.files[0], "1. e4 e5").unwrap();
    assert!(matches!(recipe.run(&output, |_| {}), Err(Error::Data(ReadError::NotData(_)))));
    assert!(!output.exists());
}
