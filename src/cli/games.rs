//! `trapchess games`: lists or exports the bot's recorded games.

use anyhow::ensure;
use serde_json::{Value, json};

use super::GlobalArgs;
use super::selection::{self, FilterArgs};
use crate::bot::{Record, Score};
use crate::convert::date_and_time;
use crate::daemon::{GameFilter, StoredGame};
use crate::settings::Role;
use crate::wire::{Color, GameId};

/// List or export the games that the bot has played
///
/// The list runs from oldest to newest, with times in UTC. Results are from the bot's side: RESULT is the
/// result on the server, and TRAP is the first result under the trap rule. RULE says whether the opponent
/// kept the rule. This command works whether or not the bot is running.
#[derive(Debug, clap::Args)]
pub struct Args {
    /// Only these games, by id or URL
    #[arg(value_name = "GAME", value_parser = selection::parse_game_id)]
    ids: Vec<GameId>,
    /// Write PGN, with clocks and the bot's scores
    #[arg(long)]
    pgn: bool,
    /// Write a line of JSON for each game, with its moves and chat
    #[arg(long, conflicts_with = "pgn")]
    json: bool,
    /// Only the latest N games
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    last: Option<u32>,
    #[command(flatten)]
    filter: FilterArgs,
}

const COLUMNS: [&str; 11] =
    ["DATE", "GAME", "OPPONENT", "SIDE", "CLOCK", "LEVEL", "MOVES", "TRAP", "RESULT", "RULE", "ACCOUNT"];

pub(super) fn run(args: Args, global: &GlobalArgs) -> anyhow::Result<()> {
    let selection = GameFilter { ids: args.ids.clone(), last: args.last, ..args.filter.to_filter()? };
    let state_dir = global.essentials(Role::Bot)?.state_dir;
    let mut shown = 0;
    let mut missing = args.ids;
    let archive = selection::open_archive(&state_dir)?;
    if let Some(archive) = &archive {
        let show = |game: StoredGame| {
            if args.pgn {
                print!("{}", game.pgn());
            } else if args.json {
                println!("{}", as_json(&game));
            } else {
                if shown == 0 {
                    print_row(COLUMNS);
                }
                print_game(&game);
            }
            shown += 1;
            missing.retain(|&id| id != game.record.id);
        };
        archive.for_each(&selection, show, |complaint| eprintln!("warning: {complaint}"))?;
    }
    let missing: Vec<&str> = missing.iter().map(GameId::as_str).collect();
    ensure!(
        missing.is_empty() || args.last.is_some() && shown > 0,
        "found no game {} in {}",
        missing.join(" or "),
        state_dir.display()
    );
    if shown == 0 && archive.is_some() && selection.is_narrowed() {
        eprintln!("No game in {} matches.", state_dir.display());
    } else if shown == 0 {
        eprintln!("No games are recorded in {} yet.", state_dir.display());
    }
    Ok(())
}

fn print_game(game: &StoredGame) {
    let record = &game.record;
    let (date, time) = date_and_time(record.created_at);
    let result = match record.result() {
        Some(score) => format!("{} ({})", score.name(), record.status),
        None if record.is_abandoned() => "abandoned".to_owned(),
        None if record.is_result_unknown() => "unknown".to_owned(),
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
        record.trap_result.map_or("-", Score::name),
        &result,
        record.fate().name(),
        &game.account_and_server(),
    ]);
}

fn print_row([date, id, opponent, side, clock, level, moves, trap, result, rule, account]: [&str; 11]) {
    println!(
        "{date:16}  {id:8}  {opponent:20}  {side:5}  {clock:>7}  {level:>5}  {moves:>5}  {trap:4}  {result:16}  \
         {rule:9}  {account}"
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

/// One game of the `--json` output. Users' scripts read it, so never rename or remove a field.
fn as_json(game: &StoredGame) -> Value {
    let record = &game.record;
    let (date, time) = date_and_time(record.created_at);
    let moves: Vec<&str> = record.plies.iter().map(|ply| ply.uci.as_str()).collect();
    json!({
        "id": record.id,
        "server": game.server,
        "account": game.account,
        "date": format!("{date}T{time}Z"),
        "opponent": game.opponent(),
        "opponent_rating": record.opponent.rating,
        "opponent_is_bot": record.opponent.is_bot(),
        "color": record.color,
        "rated": record.rated,
        "initial_seconds": record.clock.map(|clock| clock.initial.as_secs()),
        "increment_seconds": record.clock.map(|clock| clock.increment.as_secs()),
        "days_per_turn": record.days_per_turn,
        "rules": record.rules.name(),
        "level": record.level.number(),
        "fen": record.fen,
        "moves": moves,
        "status": record.status,
        "result": record.result(),
        "abandoned": record.is_abandoned(),
        "trap_result": record.trap_result,
        "rule": record.fate().name(),
        "rule_cause": record.fate().cause().map(|cause| cause.name()),
        "forbidden_captures": record.notes.offences,
        "fault": record.fault().map(|fault| fault.name()),
        "chat": record.notes.chat,
    })
}
