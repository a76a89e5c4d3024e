//! `trapchess status`.

use std::time::Duration;

use anyhow::{Context, anyhow, ensure};

use super::{Global, exit};
use crate::daemon::Snapshot;
use crate::lichess::{self, Address};

const TIMEOUT: Duration = Duration::from_secs(5);

/// Ask the running daemon how it is
///
/// It asks at status.listen, and exits with 1 unless the daemon is connected and taking challenges.
#[derive(Debug, clap::Args)]
pub struct Args {
    /// Print the answer as JSON
    #[arg(long)]
    json: bool,
}

pub(super) fn run(args: Args, global: &Global) -> anyhow::Result<()> {
    let Some(listen) = global.settings()?.status.listen else {
        return Err(exit::config(anyhow!(
            "status.listen is not set, so there is nowhere to ask; put listen = \"127.0.0.1:8643\" under \
             [status] in the config file, and restart the daemon"
        )));
    };
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let snapshot = runtime.block_on(ask(&listen.into()))?;
    if args.json {
        println!("{}", serde_json::to_string_pretty(&snapshot)?);
    } else {
        print!("{snapshot}");
    }
    ensure!(snapshot.healthy, "the daemon is not taking challenges");
    Ok(())
}

async fn ask(address: &Address) -> anyhow::Result<Snapshot> {
    let request = lichess::http_client(address)?.get(format!("{address}/status")).timeout(TIMEOUT);
    let response = request.send().await.map_err(|error| {
        let cause = anyhow::Error::new(error).root_cause().to_string();
        anyhow!("no daemon answers at {address} ({cause}); start it with `trapchess run`, or see its log")
    })?;
    response
        .json()
        .await
        .ok()
        .with_context(|| format!("what answers at {address} is not trapchess; check status.listen"))
}
