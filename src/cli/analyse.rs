//! `trapchess analyse`: reviews each game of a PGN with the engine.

use std::io::{self, IsTerminal, Write};
use std::num::NonZeroUsize;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::thread;

use anyhow::bail;
use indicatif::{ProgressBar, ProgressStyle};
use serde_json::{Map, Value, json};

use super::global::GlobalArgs;
use super::input;
use super::position::StartPositionArgs;
use crate::analysis::{Assessment, DEFAULT_NODES, Eval, LineMove, PlayerSummary, Review, annotate, purpose};
use crate::engine::{Control, Engine};
use crate::rules::GameTree;
use crate::workers;

/// Games are parsed and reviewed this many at a time, which bounds the memory for a large file.
const GAMES_IN_MEMORY: usize = 256;
/// The number of progress bar steps for each game.
const PROGRESS_STEPS: u64 = 100;
/// A game without moves has only one position to search, so the search gets this many times `--nodes`.
const SINGLE_POSITION_NODE_FACTOR: u64 = 50;
/// The comment on the null move at which a review stops.
const NULL_MOVE_COMMENT: &str = "The review stops at this null move.";

/// Review games: mark each inaccuracy, mistake and blunder, with the better move and the reason
///
/// Reads PGN, bare moves or positions, and writes annotated PGN. A game that turned into ordinary chess is
/// judged by the rules in force at each move.
#[derive(Debug, clap::Args)]
#[command(
    after_help = "Examples:\n  trapchess analyse game.pgn\n  echo 1. Nc3 Nf6 2. Ne4 a6 3. Nd6 | trapchess analyse"
)]
pub struct Args {
    /// The games, at most 64 MiB [default: stdin]
    file: Option<PathBuf>,
    #[command(flatten)]
    start: StartPositionArgs,
    /// Nodes for the first look at each position; doubtful moves get up to 64 times as many
    #[arg(long, value_name = "N", default_value_t = DEFAULT_NODES, value_parser = clap::value_parser!(u64).range(1..=1_000_000_000))]
    nodes: u64,
    /// Print a line of JSON for each game, whose `plies` each have `uci`, `best` and `judgement`
    #[arg(long)]
    json: bool,
}

pub(super) fn run(mut args: Args, global: &GlobalArgs) -> anyhow::Result<()> {
    args.start.default_rules(|| global.rules())?;
    let is_position_alone = args.file.is_none() && args.start.has_fen() && io::stdin().is_terminal();
    let text = if is_position_alone {
        String::new()
    } else {
        input::read(args.file.as_deref().unwrap_or(Path::new("-")))?
    };
    let text = match text.trim_matches(|c: char| c.is_whitespace() || c == '\u{feff}') {
        "" if args.start.has_fen() => "*",
        "" => bail!("there is no game to review: give a PGN file, or moves on stdin, or --fen"),
        _ => &text,
    };
    review_all(&args, text, global)
}

/// Reviews every game in `text` on all cores, and prints them in order. A game that cannot be parsed is reported on
/// stderr, and the command fails after the other games have been reviewed.
fn review_all(args: &Args, text: &str, global: &GlobalArgs) -> anyhow::Result<()> {
    let mut games = args.start.games(text)?;
    let total = games.clone().count();
    if total == 1 {
        games.clone().try_for_each(|tree| tree.map(drop))?;
    }
    let style = ProgressStyle::with_template("{bar:30} {percent}%, {eta} left")?;
    let bar = ProgressBar::new(total as u64 * PROGRESS_STEPS).with_style(style);
    let (tablebases, threads) =
        (global.endings(), thread::available_parallelism().unwrap_or(NonZeroUsize::MIN));
    let (mut failures, mut written) = (0, Ok(()));
    for first in (1..=total).step_by(GAMES_IN_MEMORY) {
        let trees: Vec<_> = games.by_ref().take(GAMES_IN_MEMORY).collect();
        let new_worker = || {
            let mut engine = Engine::for_analysis();
            engine.use_tablebases(&tablebases);
            let (trees, bar) = (&trees, &bar);
            move |job: u32| {
                let number = first + job as usize;
                let review = |tree| (number, tree, review(args, number, tree, &mut engine, bar));
                trees[job as usize].as_ref().map(review)
            }
        };
        workers::run(0..trees.len() as u32, threads, new_worker, |result| {
            bar.suspend(|| match result {
                Ok((number, tree, output)) => {
                    tree.notes.iter().for_each(|note| eprintln!("note: game {number}: {note}"));
                    written = io::stdout().write_all(output.as_bytes());
                }
                Err(error) => {
                    failures += 1;
                    eprintln!("error: {error}");
                }
            });
            if written.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        });
        std::mem::replace(&mut written, Ok(()))?;
    }
    bar.finish_and_clear();
    if failures > 0 {
        bail!("{failures} of {total} games could not be read");
    }
    Ok(())
}

/// Reviews one game, and returns the text to print.
fn review(args: &Args, number: usize, tree: &GameTree, engine: &mut Engine, bar: &ProgressBar) -> String {
    let game = tree.game();
    let nodes = if game.is_empty() { args.nodes * SINGLE_POSITION_NODE_FACTOR } else { args.nodes };
    let (mut review, mut shown) = (Review::new(game, nodes), 0);
    while let Some(request) = review.next_request() {
        review.record(request.answer(engine, &Control::new()));
        let steps = (review.progress() * PROGRESS_STEPS as f64) as u64;
        bar.inc(steps - std::mem::replace(&mut shown, steps));
    }
    bar.inc(PROGRESS_STEPS - shown);
    let plies = review.assessments(&Control::new());
    if args.json {
        return format!("{}\n", as_json(number, tree, &review, &plies));
    }
    let mut tree = tree.clone();
    annotate(&mut tree, &review, &plies);
    tree.comment_on_null_move(NULL_MOVE_COMMENT);
    tree.to_string()
}

fn as_json(number: usize, tree: &GameTree, review: &Review, plies: &[Assessment]) -> Value {
    let [white, black] = PlayerSummary::of(plies);
    let game = review.game();
    let tags: Map<String, Value> =
        tree.tags().iter().map(|(name, value)| (name.clone(), json!(value))).collect();
    let position = game.position();
    let end = review.last_eval().map(|look| {
        json!({
            "fen": position.fen(),
            "eval": Eval::new(look.score, position.side_to_move()),
            "best": look.line.first().map(|&best| position.uci(best)),
            "line": LineMove::line(position, &look.line),
            "text": purpose(position, look.score, &look.line, &Control::new()),
        })
    });
    json!({
        "game": number,
        "tags": tags,
        "fen": game.start().fen(),
        "rules": game.agreed_rules().name(),
        "notes": tree.notes,
        "white": white,
        "black": black,
        "plies": plies,
        "end": end,
    })
}
