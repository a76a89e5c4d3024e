//! `trapchess lab ladder`.

use std::fs;
use std::io::ErrorKind;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};

use super::common::{Progress, RunOptions, until_error};
use crate::engine::{Level, ParseLevelError};
use crate::lab::ladder::{LadderResults, LadderSettings, Rung, observe};

/// Measure each difficulty level against the one below, and test its habits
///
/// Level 1 plays a random mover. Results are printed as Markdown tables.
#[derive(Debug, clap::Args)]
pub struct Args {
    /// The rungs to measure: levels, ranges of them, and `long` for level 20 with more time
    #[arg(long, value_name = "LIST", value_delimiter = ',', default_value = "1-20,long", value_parser = rungs)]
    levels: Vec<Rungs>,
    /// Games for each level
    #[arg(long, value_name = "N", default_value_t = 200, value_parser = clap::value_parser!(u32).range(..=1_000_000))]
    games: u32,
    /// Games for the `long` rung
    #[arg(long, value_name = "N", default_value_t = 20, value_parser = clap::value_parser!(u32).range(..=1_000_000))]
    long_games: u32,
    /// Trials of each level's habits: mates in one, opening mates, queen mates and variety
    #[arg(long, value_name = "N", default_value_t = 100, value_parser = clap::value_parser!(u32).range(..=1_000_000))]
    trials: u32,
    /// Level 20's milliseconds for a move
    #[arg(long, value_name = "MS", default_value_t = 100)]
    movetime: u32,
    /// Level 20's milliseconds for a move on the `long` rung
    #[arg(long, value_name = "MS", default_value_t = 1000)]
    long_movetime: u32,
    /// Play ordinary chess, as after an opponent has refused the rule, and skip the trials
    #[arg(long)]
    orthodox: bool,
    /// Save results to this JSON file as they arrive, and resume from the results already in it
    #[arg(long, value_name = "FILE")]
    results: Option<PathBuf>,
    /// Measure the chosen rungs again even if they have saved results, as after a change to the engine
    #[arg(long)]
    again: bool,
    /// Draw the ladder in this SVG file
    #[arg(long, value_name = "FILE")]
    chart: Option<PathBuf>,
    /// Fail if a chosen level misses a target
    #[arg(long)]
    check: bool,
    #[command(flatten)]
    options: RunOptions,
}

#[derive(Debug, Clone)]
struct Rungs(Vec<Rung>);

fn rungs(text: &str) -> Result<Rungs, ParseLevelError> {
    if text.trim().eq_ignore_ascii_case("long") {
        return Ok(Rungs(vec![Rung::Long]));
    }
    let (first, last) = text.split_once('-').unwrap_or((text, text));
    let (first, last): (Level, Level) = (first.parse()?, last.parse()?);
    let range = first.min(last)..=first.max(last);
    Ok(Rungs(Level::all().filter(|level| range.contains(level)).map(Rung::Level).collect()))
}

pub(super) fn run(args: Args) -> anyhow::Result<()> {
    let conditions = LadderSettings {
        seed: args.options.seed,
        move_time_ms: args.movetime,
        long_move_time_ms: args.long_movetime,
        orthodox: args.orthodox,
    };
    let mut results =
        args.results.as_deref().map_or(Ok(LadderResults::new(conditions)), |path| load(path, conditions))?;
    let chosen: Vec<Rung> =
        Rung::all().filter(|rung| args.levels.iter().any(|some| some.0.contains(rung))).collect();
    if args.again {
        chosen.iter().for_each(|&rung| results.forget(rung));
    }
    let mut missed_targets = Vec::new();
    for rung in chosen {
        args.play_step(rung, &mut results)?;
        if let Rung::Level(level) = rung {
            if !args.orthodox {
                args.observe_habits(level, &mut results)?;
            }
            missed_targets.extend(results.missed_targets(level));
        }
    }
    print!("{results}");
    if let Some(path) = &args.chart {
        fs::write(path, results.chart()).with_context(|| format!("cannot write {}", path.display()))?;
    }
    ensure!(
        !args.check || missed_targets.is_empty(),
        "the ladder misses its targets:\n  {}",
        missed_targets.join("\n  ")
    );
    Ok(())
}

impl Args {
    fn play_step(&self, rung: Rung, results: &mut LadderResults) -> anyhow::Result<()> {
        let games = if rung == Rung::Long { self.long_games } else { self.games };
        let pairs = results.step(rung).games() / 2..games.div_ceil(2);
        if pairs.is_empty() {
            return Ok(());
        }
        let mut progress = Progress::new(2 * (pairs.end - pairs.start));
        let mut saved = Ok(());
        results.conditions.step(rung).run(pairs, self.options.concurrency(), |pair| {
            results.step(rung).add(pair.points());
            progress.advance(2, format_args!("rung {rung}: {}", results.step(rung)));
            self.save(results, &mut saved)
        })?;
        drop(progress);
        eprintln!("rung {rung}: {}", results.step(rung));
        saved
    }

    fn observe_habits(&self, level: Level, results: &mut LadderResults) -> anyhow::Result<()> {
        let (conditions, done) = (results.conditions, results.habits(level).trials);
        let mut progress = Progress::new(self.trials.saturating_sub(done));
        let mut saved = Ok(());
        observe(level, &conditions, done..self.trials, self.options.concurrency(), |trial| {
            results.habits(level).add(trial);
            progress.advance(1, format_args!("habits of level {level}"));
            self.save(results, &mut saved)
        })?;
        saved
    }

    /// Saves the results by replacing the file atomically, so that an interruption leaves either the old file
    /// or the new one.
    fn save(&self, results: &LadderResults, saved: &mut anyhow::Result<()>) -> ControlFlow<()> {
        let write = |path: &PathBuf| {
            let draft = path.with_added_extension("new");
            let written =
                fs::write(&draft, serde_json::to_vec_pretty(results)?).and_then(|()| fs::rename(draft, path));
            written.with_context(|| format!("cannot write {}", path.display()))
        };
        until_error(self.results.iter().try_for_each(write), saved)
    }
}

fn load(path: &Path, conditions: LadderSettings) -> anyhow::Result<LadderResults> {
    let text = match fs::read_to_string(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => String::new(),
        other => other.with_context(|| format!("cannot read {}", path.display()))?,
    };
    let text = text.trim_start_matches('\u{feff}').trim();
    if text.is_empty() {
        return Ok(LadderResults::new(conditions));
    }
    let results: LadderResults = serde_json::from_str(text)
        .with_context(|| format!("{} holds no ladder results; name another file", path.display()))?;
    let LadderSettings { seed, move_time_ms, long_move_time_ms, orthodox } = results.conditions;
    let rules = if orthodox { " --orthodox" } else { "" };
    ensure!(
        results.conditions == conditions,
        "{} was measured with --seed {seed} --movetime {move_time_ms} --long-movetime \
         {long_move_time_ms}{rules}; use the same options, or name another file",
        path.display()
    );
    Ok(results)
}
