//! `trapchess lab bench`.

use crate::engine::bench;

/// Search fixed positions; print the node count, which identifies the engine, and the speed
#[derive(Debug, clap::Args)]
pub struct Args {
    /// Plies to search
    #[arg(long, default_value_t = 13, value_parser = clap::value_parser!(u32).range(1..=40))]
    depth: u32,
    /// Search threads. With more than one, the node count varies from run to run
    #[arg(long, default_value_t = 1, value_parser = clap::value_parser!(u8).range(1..))]
    threads: u8,
}

pub(super) fn run(args: Args) -> anyhow::Result<()> {
    let bench = bench::run(args.depth, args.threads.into())?;
    println!("{} nodes {:.0} nps", bench.nodes, bench.nodes as f64 / bench.elapsed.as_secs_f64());
    Ok(())
}
