//! Opens the event stream as a test, since a bot that cannot open it hears no challenges.

use std::time::Duration;

use futures::StreamExt;
use tokio::time::timeout;

use super::Findings;
use crate::cli::remote::Remote;
use crate::lichess::{Client, Error, Line};
use crate::settings::Settings;
use crate::wire::Account;

/// How long to wait for the first line. An idle stream sends a keep-alive every seven seconds.
const WATCH: Duration = Duration::from_secs(10);

const REMEDY: &str = "The bot would hear no challenges. Check lichess.url, and any proxy in between.";

/// Fails only if the server cannot be asked whether the account is online.
pub(super) async fn check(
    client: &Client,
    account: &Account,
    settings: &Settings,
    findings: &mut Findings,
) -> Result<(), Error> {
    // Another user's bot cannot be asked, but the server knows if it is connected.
    if let Ok(Some(status)) = Remote::status_of_account(settings, &account.username) {
        match status.problem.filter(|_| !status.connected) {
            Some(problem) => {
                findings.fault("stream", format_args!("the running bot cannot open it: {problem}"), REMEDY);
            }
            None => {
                findings.skipped("stream", "not tested: the bot is running, and a test would disconnect it")
            }
        }
        return Ok(());
    }
    match client.is_online(account).await {
        Ok(true) => {
            let name = &account.username;
            let finding =
                format_args!("not tested: the server shows {name} online, and a test would disconnect it");
            findings.skipped("stream", finding);
            return Ok(());
        }
        Ok(false) => {}
        Err(error) if error.status() == Some(404) => {}
        Err(error) => return Err(error),
    }
    match open(client).await {
        Ok(()) => findings.ok("stream", "the event stream opens"),
        Err(problem) => {
            findings.fault("stream", format_args!("the event stream does not work: {problem}"), REMEDY)
        }
    }
    Ok(())
}

async fn open(client: &Client) -> Result<(), String> {
    let mut lines = client.events().await.map_err(|error| error.to_string())?;
    match timeout(WATCH, lines.next()).await {
        Ok(Some(Ok(Line::Message(_) | Line::KeepAlive))) => Ok(()),
        Err(_) => {
            Err(format!("it sent nothing for {} seconds, as if it were being buffered", WATCH.as_secs()))
        }
        Ok(Some(Ok(Line::Unreadable))) => Err("its first line is not an event".to_owned()),
        Ok(Some(Err(error))) => Err(error.to_string()),
        Ok(None) => Err("the server closed it at once".to_owned()),
    }
}
