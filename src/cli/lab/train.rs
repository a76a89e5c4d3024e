//! `trapchess lab train`.

use std::path::PathBuf;

use crate::engine::eval::EvalSource;
use crate::lab::train::{PolicyKind, TrainingProgress, TrainingSettings};
use crate::rules::Rules;

/// Train a network on self-play data; run it again to resume
#[derive(Debug, clap::Args)]
pub struct Args {
    /// Files from `lab selfplay`, the newest first: a repeated position keeps its first label
    #[arg(required = true)]
    data: Vec<PathBuf>,
    /// Where to write the network
    #[arg(long, value_name = "FILE")]
    output: PathBuf,
    /// Train the model of natural moves that levels 1 to 14 play by, in place of the evaluation
    #[arg(long, conflicts_with_all = ["result_share", "rules", "from"])]
    intuition: bool,
    /// Train the prior by which level 20 orders and prunes quiet moves, in place of the evaluation
    #[arg(long, conflicts_with_all = ["result_share", "intuition", "from"])]
    prior: bool,
    /// What the network is to play: orthodox learns from the games of ordinary chess, the others from the rest
    #[arg(long, default_value = "final")]
    rules: Rules,
    /// Go on from this network, shipped or a file, in place of random weights
    #[arg(long, value_name = "NETWORK", value_parser = EvalSource::named)]
    from: Option<EvalSource>,
    /// Passes over the data
    #[arg(long, default_value_t = 6, value_parser = clap::value_parser!(u32).range(1..=10_000))]
    epochs: u32,
    /// The learning rate at its peak
    #[arg(long, default_value_t = 0.004, value_parser = fraction)]
    rate: f32,
    /// How much of a label is the game's result rather than the search's score
    #[arg(long, default_value_t = 0.1, value_parser = fraction)]
    result_share: f32,
    /// Decides the first weights and the shuffling
    #[arg(long, default_value_t = 1)]
    seed: u64,
}

fn fraction(text: &str) -> Result<f32, &'static str> {
    text.parse().ok().filter(|number| (0.0..=1.0).contains(number)).ok_or("give a number from 0 to 1")
}

pub(super) fn run(args: Args) -> anyhow::Result<()> {
    let Args { data: files, output, intuition, prior, rules, from, epochs, rate, result_share, seed } = args;
    let bar = indicatif::ProgressBar::new(0);
    let recipe = TrainingSettings { files, rules, from, epochs, rate, result_share, seed };
    let show = |progress| match progress {
        TrainingProgress::Batch { done, total } => {
            bar.set_length(total);
            bar.set_position(done);
        }
        TrainingProgress::Epoch { number, training_loss, validation_loss } => {
            let held_out = validation_loss.map_or_else(|| "too few".to_owned(), |loss| format!("{loss:.6}"));
            bar.suspend(|| {
                eprintln!("epoch {number}/{epochs}: loss {training_loss:.6}, held-out games {held_out}")
            });
        }
    };
    let positions = match (intuition, prior) {
        (true, _) => recipe.run_for_policy(PolicyKind::Intuition, &output, show),
        (_, true) => recipe.run_for_policy(PolicyKind::Prior(rules), &output, show),
        _ => recipe.run(&output, show),
    };
    bar.finish_and_clear();
    println!("{} is trained on {} positions", output.display(), positions?);
    Ok(())
}
