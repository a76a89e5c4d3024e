//! `trapchess stats`: summarises the bot's recorded games and the challenges that it declined.

use std::collections::BTreeMap;

use super::GlobalArgs;
use super::selection::{self, FilterArgs};
use crate::daemon::{ResultCounts, Stats};
use crate::settings::Role;

/// The order of the rows in the table of rule outcomes.
const RULE_OUTCOME_ORDER: [&str; 4] = ["kept", "corrected", "dropped", "refused"];

/// The table of days ends with the latest and has at most this many rows. The JSON has every day.
const DAYS_SHOWN: usize = 14;

/// Show totals: players, results, how often the rule was kept, and declined challenges
///
/// Results are those on the server, from the bot's side. This command works whether or not the bot is
/// running.
#[derive(Debug, clap::Args)]
pub struct Args {
    /// Print the figures as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    filter: FilterArgs,
}

pub(super) fn run(args: Args, global: &GlobalArgs) -> anyhow::Result<()> {
    let selection = args.filter.to_filter()?;
    let state_dir = global.essentials(Role::Bot)?.state_dir;
    let archive = selection::open_archive(&state_dir)?;
    let count = |archive| Stats::count(archive, &selection, |complaint| eprintln!("warning: {complaint}"));
    let stats = archive.as_ref().map(count).transpose()?.unwrap_or_default();
    if args.json {
        println!("{}", serde_json::to_string_pretty(&stats)?);
        return Ok(());
    }
    if stats.results.games == 0 {
        println!("There are no games to count in {}.", state_dir.display());
    } else {
        print_stats(&stats);
        print_days(&stats);
        print_opponents(&stats);
    }
    print_declined(&stats);
    Ok(())
}

fn print_stats(stats: &Stats) {
    let ResultCounts { games, wins, draws, losses, aborted, abandoned, unknown, unfinished } = stats.results;
    let day = |date: &Option<String>| format!("{:.10}", date.as_deref().unwrap_or_default());
    println!("Period:    {} to {}", day(&stats.first_game), day(&stats.last_game));
    println!("Accounts:  {}", format_counts(&stats.accounts));
    println!(
        "Players:   {}, of whom {} came back and {} are bots",
        stats.players, stats.returning_players, stats.bots
    );
    println!("Games:     {games}, of which {} against anonymous players", stats.anonymous_games);
    let rare_results: String = [(abandoned, "abandoned"), (unknown, "unknown")]
        .iter()
        .filter(|&&(count, _)| count > 0)
        .map(|(count, name)| format!(", {count} {name}"))
        .collect();
    println!(
        "Results:   {wins} won, {draws} drawn, {losses} lost, {aborted} aborted, {unfinished} unfinished\
         {rare_results}"
    );
    match stats.lost_to_faults {
        0 => println!("Faults:    no game was lost to a technical fault"),
        lost => println!("Faults:    {lost} lost to technical faults: {}", format_counts(&stats.faults)),
    }

    println!("\nRULE       GAMES  SHARE  WHY");
    let played: u64 = stats.rule.values().sum();
    let mut outcomes: Vec<_> = stats.rule.iter().collect();
    outcomes.sort_by_key(|&(fate, _)| {
        RULE_OUTCOME_ORDER.iter().position(|known| known == fate).unwrap_or(usize::MAX)
    });
    for (fate, &count) in outcomes {
        let why = stats.rule_causes.get(fate).map(format_counts).unwrap_or_default();
        let share = count as f64 * 100.0 / played.max(1) as f64;
        println!("{}", format!("{fate:9}  {count:>5}  {share:>4.0}%  {why}").trim_end());
    }

    print_results("LEVEL", stats.levels.iter().map(|(level, results)| (format!("{level:>5}"), results)));
}

fn print_days(stats: &Stats) {
    let earlier = stats.days.len().saturating_sub(DAYS_SHOWN);
    print_results("DAY (UTC)", stats.days.iter().skip(earlier).map(|(day, results)| (day.clone(), results)));
    if earlier > 0 {
        println!("These are the last {DAYS_SHOWN} of {} days with games; --json has all.", stats.days.len());
    }
}

fn print_opponents(stats: &Stats) {
    let Some(first) = stats.top_opponents.first() else { return };
    let is_one_server = stats.top_opponents.iter().all(|opponent| opponent.server == first.server);
    let rows = stats.top_opponents.iter().map(|opponent| {
        let server = if is_one_server { String::new() } else { format!(" ({})", opponent.server) };
        (format!("{}{server}", opponent.name), &opponent.results)
    });
    print_results("OPPONENT", rows);
}

fn print_declined(stats: &Stats) {
    if stats.declined.is_empty() {
        return;
    }
    println!("\nDECLINED     CHALLENGES  WHY");
    let mut reasons: Vec<_> = stats.declined.iter().collect();
    reasons.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
    for (reason, count) in reasons {
        let why = stats.declined_causes.get(reason).map(format_counts).unwrap_or_default();
        println!("{reason:11}  {count:>10}  {why}");
    }
}

/// Prints a table of results, with a label in the first column of each row.
fn print_results<'a>(heading: &str, rows: impl Iterator<Item = (String, &'a ResultCounts)>) {
    let rows: Vec<_> = rows.collect();
    let width = rows.iter().map(|(label, _)| label.chars().count()).fold(heading.len(), usize::max);
    println!("\n{heading:width$}  GAMES    WON  DRAWN   LOST  ABORTED");
    for (label, ResultCounts { games, wins, draws, losses, aborted, .. }) in rows {
        println!("{label:width$}  {games:>5}  {wins:>5}  {draws:>5}  {losses:>5}  {aborted:>7}");
    }
}

/// Formats counts like `declined (3), ignored (1)`, largest count first.
fn format_counts<K: AsRef<str>>(counts: &BTreeMap<K, u64>) -> String {
    let mut counts: Vec<_> = counts.iter().collect();
    counts.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
    counts.iter().map(|(name, count)| format!("{} ({count})", name.as_ref())).collect::<Vec<_>>().join(", ")
}
