//! `trapchess check`: diagnoses the config, the engine, the token and the account.

mod account;
mod notify;
mod results;
mod stream;

use std::sync::Arc;
use std::time::Duration;

use self::results::CheckResults;
use super::GlobalArgs;
use crate::engine::{Budget, Control, Engine, Request, Table};
use crate::rules::{Game, Position};
use crate::settings::Settings;

/// Test the config, the token, the account and the engine, and say how to fix each problem
///
/// The check changes nothing unless you give --upgrade. It opens the event stream as a test, unless the bot
/// is running, and sends a test message to notify.url.
///
/// It exits with 78 if a problem would stop the bot from starting. It exits with 1 if the bot would be unable
/// to play, referee or send notifications, or if the server could not be reached.
#[derive(Debug, clap::Args)]
pub struct Args {
    /// Make the account a BOT, after asking. This cannot be undone
    #[arg(long)]
    upgrade: bool,
    /// Upgrade without asking
    #[arg(long, requires = "upgrade")]
    yes: bool,
}

pub(super) fn run(args: Args, global: &GlobalArgs) -> anyhow::Result<()> {
    let settings = global.settings()?;
    let mut results = CheckResults::default();
    let file =
        settings.file.as_ref().map_or("no file, so the defaults apply".into(), |file| file.to_string_lossy());
    let lock = if settings.lock_difficulty { " (locked)" } else { "" };
    results.ok(
        "config",
        format_args!("{file}; difficulty {}{lock}, {} rules", settings.difficulty, settings.rules),
    );
    test_search(&settings, &mut results);
    check_rate_limit(&settings, &results);
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    runtime.block_on(notify::check(&settings, &mut results));

    match settings.token() {
        Ok(token) => {
            let server = &settings.lichess.url;
            if let Err(error) =
                runtime.block_on(account::check(&settings, token, &args, global, &mut results))
            {
                let remedy = "Check lichess.url and the network, and try again in a minute.";
                results.failure("server", format_args!("{server}: {error}"), remedy);
            }
        }
        Err(error) => results.fatal("token", error, ""),
    }
    results.exit_result()?;
    println!(
        "\nReady. If the bot is not running yet, start it with `{}`, or as a service.",
        global.command_line("run")
    );
    Ok(())
}

fn check_rate_limit(settings: &Settings, results: &CheckResults) {
    /// Requests per minute that Lichess has been observed to allow from one IP address.
    const LICHESS_LIMIT: u32 = 180;
    const SHARED: &str =
        "bots at one IP address share the server's limit, so divide lichess.requests_per_minute among them";
    match (settings.lichess.budget(), settings.lichess.url.is_lichess()) {
        (limit, true) if limit.is_none_or(|limit| limit > LICHESS_LIMIT) => {
            let finding = format_args!(
                "Lichess is known to allow {LICHESS_LIMIT} requests a minute, and blocks clients that keep \
                 exceeding that"
            );
            results.warning(
                "requests",
                finding,
                &format!("Remove lichess.requests_per_minute, or lower it;\n{SHARED}."),
            );
        }
        (Some(limit), _) => results.ok("requests", format_args!("at most {limit} a minute; {SHARED}")),
        (None, _) => results.ok("requests", format_args!("no limit is set; if the server has one, {SHARED}")),
    }
}

fn test_search(settings: &Settings, results: &mut CheckResults) {
    const SEARCH_TIME: Duration = Duration::from_millis(50);
    let position = Position::start(settings.rules);
    let mut request = Request::new(Game::new(position.clone()));
    request.budget = Some(Budget::fixed(SEARCH_TIME));
    let report = Engine::new(Arc::new(Table::new(1))).think(&request, &Control::new(), |_| {});
    match report.best_move().filter(|mv| position.legal_moves().contains(mv)) {
        Some(mv) => {
            let speed = report.nodes as f64 / report.elapsed.as_secs_f64().max(1e-6) / 1000.0;
            let san = position.san(mv);
            results.ok(
                "search",
                format_args!("1. {san} at depth {}, {speed:.0} thousand nodes a second", report.depth),
            );
        }
        None => {
            results.failure("search", "the engine found no move", "Install trapchess again, and report this.")
        }
    }
}
