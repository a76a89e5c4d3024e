//! `trapchess analyse`: reviews each game of a PGN with the engine.

use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::thread;

use anyhow::{anyhow, bail};
use indicatif::{ProgressBar, ProgressStyle};
use serde_json::{Map, Value, json};

use super::global::GlobalArgs;
use super::input;
use super::position::StartPositionArgs;
use crate::analysis::{Assessment, DEFAULT_NODES, Eval, LineMove, PlayerSummary, Review, annotate, purpose};
use crate::engine::{Control, Engine};
use crate::rules::GameTree;

/// Stack size of the review thread: enough for a search at maximum depth in an unoptimised build.
const STACK_BYTES: usize = 32 << 20;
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
    thread::scope(|scope| {
        let reviewer = thread::Builder::new()
            .stack_size(STACK_BYTES)
            .spawn_scoped(scope, || review_all(&args, text, global))?;
        reviewer.join().map_err(|_| anyhow!("the engine has failed"))?
    })
}

/// Reviews and prints every game in `text`. A game that cannot be parsed is reported on stderr, and the
/// command fails after the other games have been reviewed.
fn review_all(args: &Args, text: &str, global: &GlobalArgs) -> anyhow::Result<()> {
    let games = args.start.games(text)?;
    let total = games.clone().count();
    let style = ProgressStyle::with_template("{bar:30} {percent}%, {eta} left  {msg}")?;
    let bar = ProgressBar::new(total as u64 * PROGRESS_STEPS).with_style(style);
    let mut engine = Engine::for_analysis();
    engine.use_tablebases(&global.endings());
    let mut failures = 0;
    for (index, tree) in games.enumerate() {
        let number = index + 1;
        let mut tree = match tree {
            Ok(tree) => tree,
            Err(error) if total == 1 => return Err(error.into()),
            Err(error) => {
                failures += 1;
                bar.suspend(|| eprintln!("error: {error}"));
                continue;
            }
        };
        tree.notes.iter().for_each(|note| bar.suspend(|| eprintln!("note: game {number}: {note}")));
        bar.set_message(format!("game {number} of {total}"));
        let game = tree.game();
        let nodes = if game.is_empty() { args.nodes * SINGLE_POSITION_NODE_FACTOR } else { args.nodes };
        let mut review = Review::new(game, nodes);
        while let Some(question) = review.next_request() {
            review.record(question.answer(&mut engine, &Control::new()));
            bar.set_position(
                index as u64 * PROGRESS_STEPS + (review.progress() * PROGRESS_STEPS as f64) as u64,
            );
        }
        let plies = review.assessments(&Control::new());
        let output = if args.json {
            format!("{}\n", as_json(number, &tree, &review, &plies))
        } else {
            annotate(&mut tree, &review, &plies);
            tree.comment_on_null_move(NULL_MOVE_COMMENT);
            tree.to_string()
        };
        bar.suspend(|| io::stdout().write_all(output.as_bytes()))?;
    }
    bar.finish_and_clear();
    if failures > 0 {
        bail!("{failures} of {total} games could not be read");
    }
    Ok(())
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
