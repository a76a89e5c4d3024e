//! `trapchess lab`: tools for engine work.

mod bench;
mod book;
mod caution;
mod common;
mod ladder;
mod load;
mod matches;
mod perft;
mod puzzles;
mod selfplay;
mod solve;
mod standings;
mod survey;
mod tables;
mod train;
mod tune;

use super::global::GlobalArgs;

/// Tools for engine work
#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(subcommand)]
    tool: Tool,
}

#[derive(Debug, clap::Subcommand)]
enum Tool {
    Bench(bench::Args),
    Perft(perft::Args),
    Match(Box<matches::Args>),
    Selfplay(selfplay::Args),
    Train(train::Args),
    Tune(tune::Args),
    Book(book::Args),
    Ladder(ladder::Args),
    Caution(caution::Args),
    Survey(survey::Args),
    Solve(solve::Args),
    Puzzles(puzzles::Args),
    Tables(tables::Args),
    Load(load::Args),
}

impl Args {
    pub(super) fn reads_config(&self) -> bool {
        matches!(self.tool, Tool::Tables(_))
    }
}

pub(super) fn run(args: Args, global: &GlobalArgs) -> anyhow::Result<()> {
    match args.tool {
        Tool::Bench(args) => bench::run(args),
        Tool::Perft(args) => perft::run(args),
        Tool::Match(args) => matches::run(*args),
        Tool::Selfplay(args) => selfplay::run(args),
        Tool::Train(args) => train::run(args),
        Tool::Tune(args) => tune::run(args),
        Tool::Book(args) => book::run(&args),
        Tool::Ladder(args) => ladder::run(args),
        Tool::Caution(args) => caution::run(args),
        Tool::Survey(args) => survey::run(args),
        Tool::Solve(args) => solve::run(args),
        Tool::Puzzles(args) => puzzles::run(args),
        Tool::Tables(args) => tables::run(args, global),
        Tool::Load(args) => load::run(args),
    }
}
