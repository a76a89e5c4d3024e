//! `trapchess lab tune`.

use super::common::{Progress, RunOptions};
use crate::lab::tune::{ParameterValues, Spsa};
use crate::rules::Rules;

/// The current parameter values are printed every this many pairs, so that an interrupted run is not lost.
const SHOWN_EVERY: u32 = 500;

/// Tune the search's numbers by SPSA; try the result with `lab match --first-option NAME=VALUE`
#[derive(Debug, clap::Args)]
pub struct Args {
    /// How many games, rounded up to whole pairs
    #[arg(long, value_name = "N", default_value_t = 20_000, value_parser = clap::value_parser!(u32).range(1..=10_000_000))]
    games: u32,
    /// Nodes for each move
    #[arg(long, value_name = "N", default_value_t = 5_000, value_parser = clap::value_parser!(u64).range(1..))]
    nodes: u64,
    /// Whose numbers: orthodox has a set of its own
    #[arg(long, default_value = "final")]
    rules: Rules,
    #[command(flatten)]
    options: RunOptions,
}

fn listed(estimates: &ParameterValues, separator: &str) -> String {
    let settings =
        estimates.rounded().into_iter().map(|(parameter, value)| format!("{}={value}", parameter.name));
    settings.collect::<Vec<_>>().join(separator)
}

pub(super) fn run(Args { games, nodes, rules, options }: Args) -> anyhow::Result<()> {
    let spsa =
        Spsa { rules, pairs: games.div_ceil(2), nodes, seed: options.seed, threads: options.concurrency() };
    let (mut progress, mut played) = (Progress::new(2 * spsa.pairs), 0);
    let tuned = spsa.run(|estimates| {
        progress.advance(2, "games");
        played += 1;
        if played % SHOWN_EVERY == 0 {
            progress.note(format_args!("after {} games: {}", 2 * played, listed(estimates, " ")));
        }
    })?;
    drop(progress);
    println!("{}", listed(&tuned, "\n"));
    Ok(())
}
