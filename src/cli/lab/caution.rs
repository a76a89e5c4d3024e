//! `trapchess lab caution`.

use anyhow::ensure;

use super::common::{Progress, RunOptions};
use crate::engine::Level;
use crate::lab::caution::{CautionCounts, measure};
use crate::lab::matches::{Contestant, MoveLimits};

/// Count how often an opponent who knows only chess wins a piece by breaking the rule
///
/// The bot plays the same seeds twice: with and without the caution that it uses against new opponents on
/// Lichess.
#[derive(Debug, clap::Args)]
pub struct Args {
    /// The bot's levels
    #[arg(long, value_name = "LIST", value_delimiter = ',', default_value = "novice,casual,club,max")]
    levels: Vec<Level>,
    /// The opponent, who plays ordinary chess: level:N, random, or the command line of a UCI engine
    #[arg(long, value_name = "PLAYER", default_value = "level:9")]
    opponent: Contestant,
    /// The most nodes for the opponent's moves
    #[arg(long, value_name = "N", default_value_t = 1_000)]
    opponent_nodes: u64,
    /// The most nodes for the bot's moves
    #[arg(long, value_name = "N", default_value_t = 20_000)]
    nodes: u64,
    /// Games for each level, with caution and again without
    #[arg(long, value_name = "N", default_value_t = 100, value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    games: u32,
    /// Fail if caution leaves the bot a piece down in more than this percentage of the games
    #[arg(long, value_name = "PERCENT")]
    allow: Option<f64>,
    #[command(flatten)]
    options: RunOptions,
}

pub(super) fn run(args: Args) -> anyhow::Result<()> {
    let opponent = Contestant { limits: MoveLimits::nodes(args.opponent_nodes), ..args.opponent };
    println!(
        "| Level | Caution | Ended as Trap Chess | Turned orthodox | Then a piece down |\n|--:|---|--:|--:|--:|"
    );
    let mut worst = 0;
    for level in args.levels {
        for cautious in [false, true] {
            let bot = Contestant::bot(level, MoveLimits::nodes(args.nodes), cautious);
            let mut progress = Progress::new(args.games);
            let advance = || progress.advance(1, &bot.name);
            let CautionCounts { finished, turned_orthodox, piece_down } = measure(
                [&bot, &opponent],
                args.games,
                args.options.seed,
                args.options.concurrency(),
                advance,
            )?;
            drop(progress);
            let caution = if cautious { "on" } else { "off" };
            println!("| {level} | {caution} | {finished} | {turned_orthodox} | {piece_down} |");
            worst = worst.max(if cautious { piece_down } else { 0 });
        }
    }
    let percent = 100.0 * f64::from(worst) / f64::from(args.games);
    ensure!(
        args.allow.is_none_or(|allowed| percent <= allowed),
        "a cautious level was a piece down in {percent:.0}% of its games"
    );
    Ok(())
}
