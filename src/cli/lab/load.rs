//! `trapchess lab load`.

use std::path::PathBuf;

use anyhow::{Context, ensure};
use clap::value_parser;
use indicatif::ProgressBar;

use crate::cli::limits::ResourceLimits;
use crate::lab::load::{self, LoadReport, LoadTestSettings, MeasuredProcess};

/// Measure reply time, CPU per move and memory with many games at once
///
/// Starts its own server and bot on loopback, at level 1 and without pauses, and plays random moves against
/// the bot. Your config and data are not touched. It fails if a move goes missing, or if a game is lost on
/// time. Needs Linux.
#[derive(Debug, clap::Args)]
pub struct Args {
    /// The numbers of simultaneous games, one run for each
    #[arg(long, value_name = "N,...", value_delimiter = ',', default_value = "1,10,100",
          value_parser = value_parser!(u32).range(1..=2000))]
    games: Vec<u32>,

    /// How many games each run plays in all
    #[arg(long, value_name = "N", default_value_t = 400, value_parser = value_parser!(u32).range(1..=1_000_000))]
    total: u32,

    /// The process to measure
    #[arg(long, value_enum, value_name = "COMMAND", default_value_t = MeasuredProcess::Run)]
    measure: MeasuredProcess,

    /// Measure another build of trapchess instead of this one
    #[arg(long, value_name = "FILE")]
    binary: Option<PathBuf>,

    /// Keep this many extra games running, at level 20 and 1+0, alongside the measured ones
    #[arg(long, value_name = "N", default_value_t = 0, value_parser = value_parser!(u32).range(..=2000))]
    beside: u32,

    /// Let the bot review each game for its lesson. The CPU per move then includes the reviews
    #[arg(long)]
    lessons: bool,

    /// Keep this many visitors connected to the lobby, as the browser page would be
    #[arg(long, value_name = "N", default_value_t = 0, value_parser = value_parser!(u32).range(..=10_000))]
    connected: u32,

    /// Have this many spectators watch one of the games
    #[arg(long, value_name = "N", default_value_t = 0, value_parser = value_parser!(u32).range(..=10_000))]
    spectators: u32,

    /// Seeds the opponents' moves
    #[arg(long, default_value_t = 1)]
    seed: u64,

    /// Print a line of JSON for each run
    #[arg(long)]
    json: bool,
}

pub(super) fn run(args: Args) -> anyhow::Result<()> {
    let binary = args.binary.as_deref();
    if let Some(binary) = binary {
        ensure!(binary.is_file(), "--binary: there is no file {}", binary.display());
    }
    ResourceLimits::raise();
    // One thread, so that the opponents leave the other cores to the process under test.
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    if !args.json {
        println!("{}", LoadReport::HEADINGS);
    }
    for simultaneous in args.games {
        let plan = LoadTestSettings {
            subject: args.measure,
            binary,
            beside: args.beside,
            lessons: args.lessons,
            connected: args.connected,
            spectators: args.spectators,
            simultaneous,
            total: args.total,
            seed: args.seed,
        };
        let progress = ProgressBar::no_length();
        let report = runtime.block_on(load::measure(plan, &progress));
        progress.finish_and_clear();
        let report = report.with_context(|| format!("with {simultaneous} games at once"))?;
        println!("{}", if args.json { serde_json::to_string(&report)? } else { report.to_string() });
    }
    Ok(())
}
