//! `trapchess games`.

use super::Global;
use crate::bot::{Record, Score};
use crate::daemon::{Archive, StoredGame};
use crate::store::Cause;
use crate::translate::date_and_time;
use crate::wire::Color;

/// List or export the games that the bot has played
///
/// The list runs from oldest to newest, with times in UTC. Results are from the bot's side: RESULT is the
/// server's, and TRAP is the game's first result as Trap Chess. The daemon may be running or not.
#[derive(Debug, clap::Args)]
pub struct Args {
    /// Write PGN, with clocks and the bot's scores
    #[arg(long)]
    pgn: bool,
    /// Only the latest N games
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    last: Option<u32>,
}

pub(super) fn run(args: Args, global: &Global) -> anyhow::Result<()> {
    let state_dir = global.settings()?.state_dir;
    let mut shown = 0;
    match Archive::open(&state_dir) {
        Ok(archive) => archive.for_each(args.last, |game| {
            if args.pgn {
                print!("{}", game.pgn());
            } else {
                if shown == 0 {
                    print_row([
                        "DATE", "GAME", "OPPONENT", "SIDE", "CLOCK", "LEVEL", "MOVES", "TRAP", "RESULT",
                    ]);
                }
                print_game(&game);
            }
            shown += 1;
        })?,
        Err(error) if matches!(error.cause, Cause::Missing) => {}
        Err(error) => return Err(error.into()),
    }
    if shown == 0 {
        eprintln!("No games are recorded in {} yet.", state_dir.display());
    }
    Ok(())
}

fn print_game(game: &StoredGame) {
    let record = &game.record;
    let (date, time) = date_and_time(record.created_at);
    let result = match record.result() {
        Some(score) => format!("{} ({})", word(score), record.status),
        None if record.status.is_over() => record.status.to_string(),
        None => "playing".to_owned(),
    };
    print_row([
        &format!("{date} {time:.5}"),
        record.id.as_str(),
        &game.opponent(),
        if record.color == Color::White { "white" } else { "black" },
        &clock(record),
        &record.level.number().to_string(),
        &record.plies.len().div_ceil(2).to_string(),
        record.trap_result.map_or("-", word),
        &result,
    ]);
}

fn print_row([date, id, opponent, side, clock, level, moves, trap, result]: [&str; 9]) {
    println!(
        "{date:16}  {id:8}  {opponent:20}  {side:5}  {clock:>7}  {level:>5}  {moves:>5}  {trap:4}  {result}"
    );
}

fn clock(record: &Record) -> String {
    match (record.clock, record.days_per_turn) {
        (Some(clock), _) => {
            let minutes = (clock.initial.as_secs_f64() / 0.6).round() / 100.0;
            format!("{minutes}+{}", clock.increment.as_secs())
        }
        (None, Some(days)) => format!("{days}d"),
        (None, None) => "-".to_owned(),
    }
}

fn word(score: Score) -> &'static str {
    match score {
        Score::Win => "win",
        Score::Draw => "draw",
        Score::Loss => "loss",
    }
}
