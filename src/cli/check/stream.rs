//! Checks that the account's event stream opens. Without the stream, the bot receives no challenges.

use std::time::Duration;

use futures::StreamExt;
use tokio::time::timeout;

use super::CheckResults;
use crate::cli::daemon_client::DaemonClient;
use crate::lichess::{Client, Line};
use crate::settings::Settings;
use crate::wire::{Account, RequestError};

/// How long to wait for the first line. An idle stream sends a keep-alive every seven seconds.
const FIRST_LINE_TIMEOUT: Duration = Duration::from_secs(10);

const REMEDY: &str = "The bot would receive no challenges. Check lichess.url, and any proxy in between.";

/// Tests the event stream, unless a bot is already using it: opening a second stream would disconnect that
/// bot. Returns an error only if the request for the account's online status fails.
pub(super) async fn check(
    client: &Client,
    account: &Account,
    settings: &Settings,
    results: &mut CheckResults,
) -> Result<(), RequestError> {
    // Ask a local daemon first. A daemon that runs as another Unix user cannot be reached, but the server's
    // online status, checked below, reveals it.
    if let Ok(Some(status)) = DaemonClient::status_of_account(settings, &account.username) {
        match status.problem.filter(|_| !status.connected) {
            Some(problem) => {
                results.failure("stream", format_args!("the running bot cannot open it: {problem}"), REMEDY);
            }
            None => {
                results.skipped("stream", "not tested: the bot is running, and a test would disconnect it")
            }
        }
        return Ok(());
    }
    match client.is_online(account).await {
        Ok(true) => {
            let name = &account.username;
            let finding =
                format_args!("not tested: the server shows {name} online, and a test would disconnect it");
            results.skipped("stream", finding);
            return Ok(());
        }
        Ok(false) => {}
        Err(error) if error.status() == Some(404) => {}
        Err(error) => return Err(error),
    }
    match open(client).await {
        Ok(()) => results.ok("stream", "the event stream opens"),
        Err(problem) => {
            results.failure("stream", format_args!("the event stream does not work: {problem}"), REMEDY)
        }
    }
    Ok(())
}

async fn open(client: &Client) -> Result<(), String> {
    let mut lines = client.events().await.map_err(|error| error.to_string())?;
    match timeout(FIRST_LINE_TIMEOUT, lines.next()).await {
        Ok(Some(Ok(Line::Message(_) | Line::KeepAlive))) => Ok(()),
        Err(_) => Err(format!(
            "it sent nothing for {} seconds, as if it were being buffered",
            FIRST_LINE_TIMEOUT.as_secs()
        )),
        Ok(Some(Ok(Line::Unreadable))) => Err("its first line is not an event".to_owned()),
        Ok(Some(Err(error))) => Err(error.to_string()),
        Ok(None) => Err("the server closed it at once".to_owned()),
    }
}
