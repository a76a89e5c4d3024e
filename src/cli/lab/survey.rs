//! `trapchess lab survey`.

use std::path::PathBuf;

use super::common::{PgnArchive, Progress, RunOptions, until_error};
use crate::lab::survey::{RuleSetColumn, Survey, SurveyReport};
use crate::rules::Rules;

/// Describe the game by self-play: results, lengths, sudden mates, first moves and piece values
///
/// Results are printed as Markdown tables, with a column for each rule set.
#[derive(Debug, clap::Args)]
pub struct Args {
    /// The rule sets to compare
    #[arg(long, value_name = "LIST", value_delimiter = ',', default_value = "final,orthodox")]
    rules: Vec<Rules>,
    /// Games for each rule set
    #[arg(long, value_name = "N", default_value_t = 1000)]
    games: u32,
    /// Further, quicker games at material odds, which give the piece values
    #[arg(long, value_name = "N", default_value_t = 2000)]
    odds_games: u32,
    /// Nodes for each move
    #[arg(long, value_name = "N", default_value_t = 5_000)]
    nodes: u64,
    /// Add the games, but not those at odds, to this file
    #[arg(long, value_name = "FILE")]
    pgn: Option<PathBuf>,
    #[command(flatten)]
    options: RunOptions,
}

pub(super) fn run(args: Args) -> anyhow::Result<()> {
    let mut archive = PgnArchive::open(args.pgn.as_deref(), "trapchess lab survey")?;
    let mut report = SurveyReport::default();
    for rules in args.rules {
        let survey = Survey {
            rules,
            nodes: args.nodes,
            seed: args.options.seed,
            concurrency: args.options.concurrency(),
        };
        let mut progress = Progress::new(args.games.saturating_add(args.odds_games));
        let mut archived = Ok(());
        let statistics = survey.play(args.games, |record| {
            progress.advance(1, rules);
            until_error(archive.add(record), &mut archived)
        })?;
        archived?;
        let values =
            survey.piece_values(args.odds_games, || progress.advance(1, format_args!("{rules}, at odds")))?;
        let piece_values = (args.odds_games > 0).then_some(values);
        report.0.push(RuleSetColumn { rules, statistics, first_moves: survey.first_moves(), piece_values });
    }
    print!("{report}");
    Ok(())
}
