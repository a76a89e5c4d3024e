//! `trapchess lab book`.

use std::io::Write;
use std::num::NonZeroUsize;

use super::common::{Progress, threads};
use crate::lab::book::make;

/// Print the opening book: the best moves of the likeliest positions, with their scores
#[derive(Debug, clap::Args)]
pub struct Args {
    /// How many positions the book holds
    #[arg(long, value_name = "N", default_value_t = 1_024, value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    positions: u32,
    /// Nodes for each move that is scored; the main lines get ten times as many
    #[arg(long, value_name = "N", default_value_t = 50_000, value_parser = clap::value_parser!(u64).range(1..))]
    nodes: u64,
    /// How many positions to search at once
    #[arg(long, short = 'j', value_name = "N", default_value = "1", value_parser = threads)]
    concurrency: NonZeroUsize,
}

pub(super) fn run(args: &Args) -> anyhow::Result<()> {
    let mut progress = Progress::new(args.positions);
    let book =
        make(args.positions as usize, args.nodes, args.concurrency, || progress.advance(1, "positions"));
    drop(progress);
    Ok(std::io::stdout().write_all(book.as_bytes())?)
}
