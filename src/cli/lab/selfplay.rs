//! `trapchess lab selfplay`.

use std::path::PathBuf;

use super::common::{Progress, RunOptions};
use crate::engine::eval::EvalSource;
use crate::lab::selfplay::Selfplay;
use crate::rules::Rules;

/// Make training data from the engine's games against itself; run it again to resume
#[derive(Debug, clap::Args)]
pub struct Args {
    /// The file to write or add to; give each file its own --seed
    output: PathBuf,
    /// How many games the file should hold in the end
    #[arg(long, default_value_t = 1_000, value_parser = clap::value_parser!(u32).range(1..))]
    games: u32,
    /// Nodes for each move; the search then finishes its iteration
    #[arg(long, default_value_t = 2_000, value_parser = clap::value_parser!(u64).range(1..))]
    nodes: u64,
    /// Who plays: shipped, handwritten, or a network's file
    #[arg(long, default_value = "shipped", value_parser = EvalSource::named)]
    teacher: EvalSource,
    /// Play every game under these rules [default: final, and one game in five orthodox]
    #[arg(long)]
    rules: Option<Rules>,
    #[command(flatten)]
    options: RunOptions,
}

pub(super) fn run(args: Args) -> anyhow::Result<()> {
    let Args { games, nodes, teacher, rules, options, .. } = args;
    let plan = Selfplay { teacher, games, nodes, rules, seed: options.seed, threads: options.concurrency() };
    let (mut progress, mut shown) = (Progress::new(games), 0);
    let tally = plan.run(&args.output, |tally| {
        progress.advance(tally.games - shown, format!("{} positions", tally.positions));
        shown = tally.games;
    })?;
    drop(progress);
    println!("{} holds {} positions from {} games", args.output.display(), tally.positions, tally.games);
    Ok(())
}
