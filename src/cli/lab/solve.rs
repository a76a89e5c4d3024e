//! `trapchess lab solve`.

use std::fs;
use std::path::PathBuf;

use anyhow::Context;
use indicatif::{ProgressBar, ProgressStyle};

use crate::cli::position::MovesArgs;
use crate::lab::solve::{MateGoal, solve};
use crate::rules::{Color, Game, color_name};

/// Prove a forced mate, by playing it out against every defence
///
/// Fails if it finds no proof, which does not show that there is none.
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  trapchess lab solve --rules original --winner white e4 e6 Qh5")]
pub struct Args {
    #[command(flatten)]
    line: MovesArgs,
    /// Who is to give mate [default: the side to move]
    #[arg(long, value_enum, ignore_case = true)]
    winner: Option<Winner>,
    /// The most moves that the winner may take
    #[arg(long, value_name = "MOVES", default_value_t = 30, value_parser = clap::value_parser!(u32).range(1..=50))]
    within: u32,
    /// The most nodes that the engine may spend on suggesting one move
    #[arg(long, value_name = "N", default_value_t = 20_000_000)]
    nodes: u64,
    /// Write the winner's move for every position of the proof to this file
    #[arg(long, value_name = "FILE")]
    proof: Option<PathBuf>,
}

#[derive(Debug, Clone, Copy, clap::ValueEnum)]
enum Winner {
    White,
    Black,
}

pub(super) fn run(args: Args) -> anyhow::Result<()> {
    let game = args.line.game()?;
    let winner = match args.winner {
        Some(Winner::White) => Color::White,
        Some(Winner::Black) => Color::Black,
        None => game.position().side_to_move(),
    };
    let (name, goal) = (color_name(winner), MateGoal { winner, within: args.within, nodes: args.nodes });
    let bar = ProgressBar::no_length()
        .with_style(ProgressStyle::with_template("{pos} positions settled in {elapsed}")?);
    bar.tick();
    let proof = solve(game.position(), goal, &mut || bar.inc(1));
    bar.finish_and_clear();
    let proof = proof.with_context(|| {
        format!(
            "found no proof that {name} mates within {}; more --nodes may find one, if it exists",
            args.within
        )
    })?;

    let line = proof.main_line();
    let moves = line.plies().filter(|ply| ply.before.side_to_move() == winner).count();
    println!("Proved: {name} mates in at most {moves}, over {} positions.", proof.size());
    println!("Main line: {}", numbered(&line));
    for variation in proof.variations() {
        println!("  {}", numbered(&variation));
    }
    if let Some(path) = args.proof {
        fs::write(&path, proof.table()).with_context(|| format!("cannot write {}", path.display()))?;
    }
    Ok(())
}

fn numbered(line: &Game) -> String {
    let words = line.plies().enumerate().map(|(index, ply)| ply.numbered_san(index == 0));
    words.collect::<Vec<_>>().join(" ")
}
