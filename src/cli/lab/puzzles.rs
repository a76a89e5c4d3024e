//! `trapchess lab puzzles`.

use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow, ensure};

use super::common::{Progress, RunOptions};
use crate::analysis::puzzle::{self, Puzzle, Theme};
use crate::cli::input;
use crate::lab::puzzles::{PuzzleMiner, prove};

/// Mine puzzles from the engine's games against itself, or prove the mates among them
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  trapchess lab puzzles -j 2 > puzzles.txt")]
pub struct Args {
    /// How many puzzles to find; each theme's share is rounded up
    #[arg(long, value_name = "N", default_value_t = 2_000, value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    count: u32,
    /// Nodes for verifying each of the solver's moves in a puzzle that is not a mate
    #[arg(long, value_name = "N", default_value_t = 1_000_000, value_parser = clap::value_parser!(u64).range(10_000..))]
    nodes: u64,
    /// Verify the puzzles in this file again, keep those that hold, and mine only their replacements
    #[arg(long, value_name = "FILE")]
    keep: Option<PathBuf>,
    /// Instead of mining, prove that each mate has only one solution, in this file or else in the built-in
    /// puzzles
    #[arg(long, value_name = "FILE", num_args = 0..=1, conflicts_with_all = ["count", "nodes", "keep"])]
    prove: Option<Option<PathBuf>>,
    #[command(flatten)]
    options: RunOptions,
}

pub(super) fn run(args: Args) -> anyhow::Result<()> {
    if let Some(file) = &args.prove {
        return prove_all(file.as_deref());
    }
    let Args { count, nodes, keep, options, .. } = args;
    let earlier = keep.as_deref().map(|file| parse(&input::read(file)?)).transpose()?.unwrap_or_default();
    let keep = if keep.is_some() { " --keep EARLIER" } else { "" };
    println!("# trapchess lab puzzles --count {count} --nodes {nodes} --seed {}{keep}", options.seed);
    let (mut progress, mut themes) = (Progress::new(count), Vec::new());
    let miner = PuzzleMiner {
        count: count as usize,
        earlier,
        nodes,
        seed: options.seed,
        threads: options.concurrency(),
    };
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
    let puzzles = parse(text.as_deref().unwrap_or(puzzle::SHIPPED))?;
    let (mut progress, mut mates) = (Progress::new(puzzles.len() as u32), 0);
    for puzzle in &puzzles {
        mates += usize::from(prove(puzzle).map_err(|fault| anyhow!("puzzle {}: {fault}", puzzle.id()))?);
        progress.advance(1, "");
    }
    drop(progress);
    ensure!(mates > 0, "there is no mate to prove");
    println!(
        "Proved: each of the {mates} mates among {} puzzles has one answer at every move.",
        puzzles.len()
    );
    Ok(())
}

fn parse(text: &str) -> anyhow::Result<Vec<Puzzle>> {
    let records =
        puzzle::entries(text).map(|record| record.map_err(|line| anyhow!("{line:.40} is not a puzzle")));
    records
        .map(|record| {
            let record = record?;
            record.puzzle().with_context(|| format!("puzzle {} has a move that is not legal", record.id))
        })
        .collect()
}
