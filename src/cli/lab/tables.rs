//! `trapchess lab tables`.

use std::num::NonZeroUsize;

use super::common::{Progress, threads};
use crate::cli::global::GlobalArgs;
use crate::engine::tablebase::{self, Ending, IndexLayout};
use crate::lab::tables::{EndingStats, FinishedTable, TablebaseGenerator, with_successors};
use crate::rules::{Color, Rules, color_name};
use crate::settings::Role;

/// Solve every ending of up to four pieces, for level 20, the analysis and `explain` to use
///
/// Kings and pawns count as pieces. The tables go into `tables` in the state directory, where a running bot
/// finds them by itself. Complete tables are kept, so an interrupted run resumes. A corrupt table is
/// generated again.
#[derive(Debug, clap::Args)]
#[command(
    after_help = "Examples:\n  trapchess lab tables -j 2\n  trapchess lab tables --rules orthodox KQKR KBNK"
)]
pub struct Args {
    /// Only these endings, and those that they can turn into
    #[arg(value_name = "ENDING")]
    endings: Vec<Ending>,
    /// The rule set: final, original or orthodox [default: the config's]
    #[arg(long)]
    rules: Option<Rules>,
    /// Then prove each table, by trying every legal move in every position
    #[arg(long)]
    check: bool,
    /// How many endings to work on at once
    #[arg(long, short = 'j', value_name = "N", default_value = "1", value_parser = threads)]
    concurrency: NonZeroUsize,
}

pub(super) fn run(args: Args, global: &GlobalArgs) -> anyhow::Result<()> {
    let rules = args.rules.map_or_else(|| global.rules(), Ok)?;
    let folder = tablebase::folder_in(&global.essentials(Role::Bot)?.state_dir);
    #[cfg(unix)]
    let_others_read(&folder);
    let endings = if args.endings.is_empty() { Ending::all() } else { with_successors(&args.endings) };
    // The progress bar counts thousands of table indices, since the work is proportional to them.
    let work = |ending: Ending| (IndexLayout::of(ending).size() / 1000) as u32;
    let (mut progress, mut all) = (Progress::new(endings.iter().copied().map(work).sum()), Vec::new());
    TablebaseGenerator { folder: &folder, rules, check: args.check }.run(
        &endings,
        args.concurrency,
        |table| {
            if let Some(refusal) = &table.refusal {
                progress.warn(&format!("replaced {}, because {}", refusal.path.display(), refusal.fault));
            }
            let done = format!("{}, {} of {} endings", table.ending, all.len() + 1, endings.len());
            progress.advance(work(table.ending), done);
            all.push(table);
        },
    )?;
    drop(progress);

    println!("Under the {rules} rules, as percentages of the positions, with the longest mates in moves:\n");
    println!("        White to move           Black to move");
    println!("Ending   wins  draws  loses     wins  draws  loses   Longest mate");
    all.iter().for_each(print_row);
    let kept = all.iter().filter(|table| table.was_kept).count();
    let megabytes = all.iter().map(|table| table.bytes).sum::<u64>() as f64 / 1e6;
    println!(
        "\nMade {} and kept {kept}: {megabytes:.1} MB in {}",
        all.len() - kept,
        folder.join(rules.name()).display()
    );
    let spoiled: u64 = all.iter().map(|table| table.stats.spoiled).sum();
    println!("The fifty-move rule turns {spoiled} wins into draws, even with its counter at 0.");
    if args.check {
        println!("Proved: every position's entry follows from its legal moves.");
    }
    Ok(())
}

/// Sets the umask so that other users can read the tables: under sudo root owns them, but the service runs as
/// another user. The state directory is created first, since it must stay private.
#[cfg(unix)]
fn let_others_read(folder: &std::path::Path) {
    use nix::sys::stat::{Mode, umask};

    // A failure is reported when the tables are written.
    let _ = folder.parent().map(crate::store::create_private_folder);
    umask(Mode::S_IWGRP | Mode::S_IWOTH);
}

fn print_row(FinishedTable { ending, stats, .. }: &FinishedTable) {
    let [white, black] = Color::ALL.map(|mover| shares(stats, mover));
    let mut mates = Color::ALL.into_iter().zip(&stats.longest).filter_map(|(color, longest)| {
        longest
            .as_ref()
            .map(|longest| format!("{} in {:<3} {}", color_name(color), longest.moves, longest.fen))
    });
    let row = format!("{ending:6}{white}  {black}   ");
    println!("{row}{}", mates.next().as_deref().unwrap_or("none"));
    mates.for_each(|mate| println!("{:1$}{mate}", "", row.len()));
}

fn shares(stats: &EndingStats, mover: Color) -> String {
    let (wins, losses) = (stats.share(mover, mover), stats.share(mover, !mover));
    [wins, (100.0 - wins - losses).max(0.0), losses].map(|share| format!("{share:7.2}")).concat()
}
