//! `trapchess lab perft`.

use std::io::{self, Write};
use std::time::Instant;

use crate::cli::position::StartPositionArgs;
use crate::rules::{perft, perft_by_move};

/// Count the legal move sequences of a given length, to check and time the move generator
///
/// Prints the count alone on stdout, and the speed on stderr.
#[derive(Debug, clap::Args)]
pub struct Args {
    /// The length in plies
    #[arg(value_parser = clap::value_parser!(u32).range(..=20))]
    depth: u32,
    #[command(flatten)]
    start: StartPositionArgs,
    /// Also list the count for each first move
    #[arg(long)]
    divide: bool,
}

pub(super) fn run(args: Args) -> anyhow::Result<()> {
    let position = args.start.position()?;
    let mut stdout = io::stdout();
    let started = Instant::now();
    let mut nodes = 0;
    if args.divide && args.depth > 0 {
        for (mv, below) in perft_by_move(&position, args.depth) {
            writeln!(stdout, "{}: {below}", position.uci(mv))?;
            nodes += below;
        }
    } else {
        nodes = perft(&position, args.depth);
    }
    let seconds = started.elapsed().as_secs_f64().max(1e-9);
    writeln!(stdout, "{nodes}")?;
    eprintln!("{seconds:.3} s, {:.1} million nodes a second", nodes as f64 / seconds / 1e6);
    Ok(())
}
