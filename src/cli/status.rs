//! `trapchess status`: prints the status of the running daemon.

use std::time::Duration;

use anyhow::{Context, anyhow, ensure};

use super::GlobalArgs;
use super::daemon_client::DaemonClient;
use crate::daemon::Snapshot;
use crate::lichess::{self, Address};
use crate::settings::Role;

const TIMEOUT: Duration = Duration::from_secs(5);

/// Show the state of the running bot, and its games
///
/// The command connects to status.listen if that is set, and otherwise to the socket in state_dir. It exits
/// with 0 if the bot is healthy (/healthz would answer 200), with 1 if the bot is unhealthy or not running,
/// and with 78 if there is no usable config to say where the bot can be reached.
#[derive(Debug, clap::Args)]
pub struct Args {
    /// Print the status as JSON
    #[arg(long)]
    json: bool,
}

pub(super) fn run(args: Args, global: &GlobalArgs) -> anyhow::Result<()> {
    let essentials = global.essentials(Role::Bot)?;
    let through_socket = || DaemonClient::find_bot(&essentials)?.status();
    let snapshot = match essentials.status.listen {
        Some(listen) => {
            let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
            // Fall back on the control socket, since `status.listen` may have been set or changed after the
            // daemon started.
            runtime.block_on(fetch_status(&listen.into())).or_else(|error| through_socket().or(Err(error)))?
        }
        None => through_socket()?,
    };
    if args.json {
        println!("{}", serde_json::to_string_pretty(&snapshot)?);
    } else {
        print!("{snapshot}");
    }
    ensure!(snapshot.healthy, "the bot is not taking challenges");
    Ok(())
}

async fn fetch_status(address: &Address) -> anyhow::Result<Snapshot> {
    let request = lichess::http_client(address)?.get(format!("{address}/status")).timeout(TIMEOUT);
    let response = request.send().await.map_err(|error| {
        let cause = anyhow::Error::new(error).root_cause().to_string();
        anyhow!("no bot answers at {address} ({cause}); start the bot or its service, or see its log")
    })?;
    response
        .json()
        .await
        .ok()
        .with_context(|| format!("the program listening at {address} is not trapchess; check status.listen"))
}
