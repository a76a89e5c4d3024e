//! `trapchess run`.

use tokio::sync::mpsc;

use super::signals::{Signal, Signals};
use super::{Global, exit, logging};
use crate::daemon::{self, Home, Notifier, Order};
use crate::pool::Pool;

/// Run the bot against lichess.url
///
/// The token comes from LICHESS_BOT_TOKEN, lichess.token_file, or the systemd credential `token`.
///
/// SIGTERM or Ctrl-C finishes the running games first, for up to shutdown.drain; a second one stops at
/// once. Unfinished games resume at the next start. SIGHUP applies the config file to new games.
#[derive(Debug, clap::Args)]
pub struct Args {}

pub(super) fn run(Args {}: Args, global: &Global) -> anyhow::Result<()> {
    let settings = global.settings()?;
    let token = settings.token()?;
    logging::start(&settings.log);
    // Searches and the database have threads of their own, so one thread serves every connection.
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let result = runtime.block_on(async {
        let signals = Signals::listen()?;
        let (orders, received) = mpsc::channel(4);
        let pool = Pool::new(settings.engine.pool_size());
        let daemon =
            daemon::run(settings.daemon(), token, Home::Remote, Notifier::from_environment(), pool, received);
        tokio::select! {
            result = daemon => result.map_err(|error| {
                if error.is_configuration() { exit::config(error) } else { error.into() }
            }),
            () = relay(signals, global, orders) => Ok(()),
        }
    });
    // A DNS look-up cannot be cancelled, and must not hold up the exit.
    runtime.shutdown_background();
    result
}

/// Turns signals into orders, for as long as the daemon takes them.
async fn relay(mut signals: Signals, global: &Global, orders: mpsc::Sender<Order>) {
    loop {
        let order = match signals.next().await {
            Signal::Finish => Order::Drain,
            Signal::Quit => Order::Stop,
            Signal::Reload => match global.settings() {
                Ok(settings) => Order::Reload(Box::new(settings.daemon())),
                Err(error) => {
                    tracing::error!("the old configuration stays in force: {error:#}");
                    continue;
                }
            },
        };
        // A daemon that takes no more orders is writing its last records, and is waited for.
        let _ = orders.send(order).await;
    }
}
