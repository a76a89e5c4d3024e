//! `trapchess lab puzzles`.

use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow, ensure};

use super::common::{Progress, RunOptions};
use crate::analysis::puzzle::{self, PuzzleRecord, Theme};
use crate::cli::input;
use crate::lab::puzzles::{PuzzleMiner, prove};

/// Mine puzzles from the engine's games against itself, or prove the mates among them
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  trapchess lab puzzles -j 2 > puzzles.txt")]
pub struct Args {
    /// How many puzzles to find; each theme's share is rounded up
    #[arg(long, value_name = "N", default_value_t = 2_100, value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    count: u32,
    /// Nodes for confirming a puzzle that is no mate
    #[arg(long, value_name = "N", default_value_t = 40_000, value_parser = clap::value_parser!(u64).range(10_000..))]
    nodes: u64,
    /// Mine nothing: prove that each mate has one answer, in this file or else in the built-in puzzles
    #[arg(long, value_name = "FILE", num_args = 0..=1, conflicts_with_all = ["count", "nodes"])]
    prove: Option<Option<PathBuf>>,
    #[command(flatten)]
    options: RunOptions,
}

pub(super) fn run(args: Args) -> anyhow::Result<()> {
    if let Some(file) = &args.prove {
        return prove_all(file.as_deref());
    }
    let Args { count, nodes, options, .. } = args;
    println!("# trapchess lab puzzles --count {count} --nodes {nodes} --seed {}", options.seed);
    let (mut progress, mut themes) = (Progress::new(count), Vec::new());
    let miner =
        PuzzleMiner { count: count as usize, nodes, seed: options.seed, threads: options.concurrency() };
    miner.run(|theme, line, games| {
        println!("{line}");
        themes.push(theme);
        progress.advance(1, format!("{games} games"));
    });
    drop(progress);
    for theme in Theme::all() {
        eprintln!("{:>6} {}", themes.iter().filter(|&&found| found == theme).count(), theme.name());
    }
    Ok(())
}

fn prove_all(file: Option<&Path>) -> anyhow::Result<()> {
    let text = file.map(input::read).transpose()?;
    let entries = puzzle::entries(text.as_deref().unwrap_or(puzzle::SHIPPED));
    let entries: Vec<PuzzleRecord<'_>> =
        entries.collect::<Result<_, _>>().map_err(|line| anyhow!("{line:.40} is not a puzzle"))?;
    let (mut progress, mut mates) = (Progress::new(entries.len() as u32), 0);
    for entry in &entries {
        let puzzle =
            entry.puzzle().with_context(|| format!("puzzle {} has a move that is not legal", entry.id))?;
        mates += usize::from(prove(&puzzle).map_err(|fault| anyhow!("puzzle {}: {fault}", entry.id))?);
        progress.advance(1, "");
    }
    drop(progress);
    ensure!(mates > 0, "there is no mate to prove");
    println!(
        "Proved: each of the {mates} mates among {} puzzles has one answer at every move.",
        entries.len()
    );
    Ok(())
}
