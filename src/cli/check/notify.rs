//! Sends a test message to the operator's webhook, and checks that its URL stays secret.

use std::path::Path;

use super::CheckResults;
use crate::settings::Settings;

const TEST_MESSAGE: &str =
    "trapchess: this is a test message from `trapchess check`. The bot will post here when it needs you.";

pub(super) async fn check(settings: &Settings, results: &mut CheckResults) {
    let settings = match settings.clone().with_webhook() {
        Ok(settings) => settings,
        Err(error) => return results.fatal("notify", error, ""),
    };
    let Some(webhook) = &settings.notify.url else {
        return results
            .skipped("notify", "notify.url is not set, so only the log and the status report trouble");
    };
    match webhook.post(TEST_MESSAGE).await {
        Ok(()) => results.ok("notify", format_args!("a test message was sent {}", webhook.format_name())),
        Err(error) => {
            let finding = format_args!("cannot post to notify.url {}: {error}", webhook.format_name());
            results.failure("notify", finding, "");
        }
    }
    if webhook.is_exposed() {
        let remedy = "Use https in notify.url, unless you trust the network.";
        results.warning("notify", "the URL is a secret, but crosses the network unencrypted", remedy);
    }
    if let Some(file) = settings.file_with_webhook().filter(|file| is_world_readable(file)) {
        let remedy = if Some(file) == settings.file.as_deref() {
            "Move it to a file called notify-url beside the config, with the mode 600.".to_owned()
        } else {
            format!("chmod 600 {}", file.display())
        };
        let finding =
            format_args!("the URL is a secret, but the mode of {} lets every user read it", file.display());
        results.warning("notify", finding, &remedy);
    }
}

#[cfg(unix)]
fn is_world_readable(file: &Path) -> bool {
    use std::os::unix::fs::MetadataExt;
    file.metadata().is_ok_and(|file| file.mode() & 0o004 != 0)
}

#[cfg(not(unix))]
fn is_world_readable(_: &Path) -> bool {
    false
}
