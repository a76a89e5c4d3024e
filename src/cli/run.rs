//! `trapchess run`.

use tokio::sync::mpsc;

use super::console::{self, Console, Demand};
use super::limits::Limits;
use super::signals::Signals;
use super::{Global, exit, logging, ownership};
use crate::daemon::{self, DaemonCommand, Notifier, ProcessResources, ServerKind};
use crate::pool::Pool;
use crate::settings::Role;

/// Run the bot against lichess.url
///
/// The token comes from LICHESS_BOT_TOKEN, lichess.token_file, or the systemd credential `token`.
///
/// SIGTERM or Ctrl-C finishes the running games first, for up to shutdown.drain; a second one stops at
/// once. Closing the terminal also finishes the games and exits, except under nohup. Unfinished games
/// resume at the next start. Any other SIGHUP applies the config file to new games.
#[derive(Debug, clap::Args)]
pub struct Args {}

pub(super) fn run(Args {}: Args, global: &Global) -> anyhow::Result<()> {
    let settings = global.settings()?;
    let token = settings.token()?;
    let dropped_lines = logging::start(&settings.log)?;
    let limits = Limits::raise();
    ownership::make_databases_private(&settings.state_dir);
    // Searches and the database have threads of their own, so one thread serves every connection.
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let result = runtime.block_on(async {
        let (orders, received) = mpsc::channel(console::BACKLOG);
        let console = Console::open(global, Role::Bot, &settings, Signals::listen()?, Some(orders));
        let process = ProcessResources {
            notifier: Notifier::from_environment(),
            pool: Pool::new(settings.engine.pool_size()).with_endings(&settings.state_dir),
            dropped_lines,
            site: None,
        };
        let daemon = daemon::run(limits.fit(settings.daemon(), ServerKind::Remote), token, process, received);
        tokio::select! {
            result = daemon => result.map_err(|error| {
                if error.is_configuration() { exit::config(error) } else { error.into() }
            }),
            () = relay(console, limits) => Ok(()),
        }
    });
    // A DNS look-up cannot be cancelled, and must not hold up the exit.
    runtime.shutdown_background();
    result
}

/// Turns the operator's demands into orders, for as long as the daemon runs.
async fn relay(mut console: Console<'_>, limits: Limits) {
    loop {
        let order = match console.next().await {
            Demand::Finish => DaemonCommand::Drain,
            Demand::Quit => DaemonCommand::Stop,
            Demand::Reload(settings, reply) => {
                DaemonCommand::Reload(Box::new(limits.fit(settings.daemon(), ServerKind::Remote)), reply)
            }
        };
        console.order(order).await;
    }
}
