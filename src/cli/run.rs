//! `trapchess run`.

use tokio::sync::mpsc;

use super::limits::ResourceLimits;
use super::operator::{self, OperatorInput, OperatorRequest};
use super::signals::Signals;
use super::{GlobalArgs, exit, logging, ownership};
use crate::daemon::{self, DaemonCommand, Notifier, ProcessResources, ServerKind};
use crate::pool::Pool;
use crate::settings::{Role, Settings};

/// Run the bot on Lichess, or on the server that lichess.url names
///
/// The token comes from LICHESS_BOT_TOKEN, lichess.token_file, the systemd credential `token`, or a file
/// called token beside the config file.
///
/// After SIGTERM or Ctrl-C, the bot plays on to finish its games, for up to shutdown.drain. A second signal,
/// more than a second later, stops it at once. Unfinished games resume at the next start.
///
/// Closing the terminal acts like SIGTERM, except under nohup. Any other SIGHUP reloads the config file,
/// which then applies to new games.
#[derive(Debug, clap::Args)]
pub struct Args {}

pub(super) fn run(Args {}: Args, global: &GlobalArgs) -> anyhow::Result<()> {
    let settings = global.settings()?.with_webhook()?;
    let token = settings.token()?;
    let dropped_lines = logging::start(&settings.log)?;
    let limits = ResourceLimits::raise();
    ownership::make_databases_private(&settings.state_dir);
    // Searches and the database have threads of their own, so one thread serves every connection.
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let result = runtime.block_on(async {
        let (orders, received) = mpsc::channel(operator::COMMAND_QUEUE_SIZE);
        let list = |settings: &Settings| limits.list(settings, ServerKind::Remote);
        let operator =
            OperatorInput::open(global, Role::Bot, &settings, &list, Signals::listen()?, Some(orders));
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
            () = relay(operator, limits) => Ok(()),
        }
    });
    // A DNS look-up cannot be cancelled, and must not hold up the exit.
    runtime.shutdown_background();
    result
}

/// Forwards the operator's requests to the bot, for as long as the daemon runs.
async fn relay(mut operator: OperatorInput<'_>, limits: ResourceLimits) {
    loop {
        let order = match operator.next().await {
            OperatorRequest::Finish => DaemonCommand::Drain,
            OperatorRequest::Quit => DaemonCommand::Stop,
            OperatorRequest::Reload(settings, report) => {
                DaemonCommand::Reload(Box::new(limits.fit(settings.daemon(), ServerKind::Remote)), report)
            }
        };
        operator.order(order).await;
    }
}
