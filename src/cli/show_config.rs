//! `trapchess config`: prints the settings in force, and where each comes from.

use serde_json::{Map, json};

use super::GlobalArgs;
use super::daemon_client::DaemonClient;
use crate::settings::{Listing, Role};

/// Print every setting in force, and where it comes from
///
/// If the bot is running, these are the settings that it is using, even if the config file or the environment
/// has changed since. Otherwise they are the settings that `trapchess run` would use if you started it from
/// this shell. The source of each is "default", "file" or the name of a variable. Secrets are hidden.
#[derive(Debug, clap::Args)]
pub struct Args {
    /// Print the settings as JSON
    #[arg(long)]
    json: bool,
}

pub(super) fn run(args: Args, global: &GlobalArgs) -> anyhow::Result<()> {
    let (essentials, error) = global.essentials_and_error(Role::Bot)?;
    let daemon = DaemonClient::find_bot_if_running(&essentials, global.file().is_some())?;
    let listing = match &daemon {
        Some(daemon) => daemon.settings()?,
        None => global.settings()?.with_webhook()?.listing(),
    };
    if let Some(error) = error {
        eprintln!("warning: {error}");
    }
    if args.json {
        println!("{:#}", as_json(&listing, daemon.is_some()));
        return Ok(());
    }
    let file = listing.file.as_ref().map_or("no config file".to_owned(), |file| format!("the file {file}"));
    match daemon {
        Some(daemon) if daemon.identity.serves => {
            eprintln!("The running server has these settings, with {file}.")
        }
        Some(_) => eprintln!("The running bot has these settings, with {file}."),
        None => eprintln!(
            "No bot with this configuration answers in {}; to ask a service, use sudo.\n\
             Started from this shell, `trapchess run` would have these settings, with {file}.",
            essentials.state_dir.display()
        ),
    }
    print!("{listing}");
    Ok(())
}

/// Users' scripts read this, so never rename or remove a field.
fn as_json(listing: &Listing, is_running: bool) -> serde_json::Value {
    let by_key: Map<_, _> =
        listing.settings.iter().map(|setting| (setting.key.clone(), json!(setting))).collect();
    json!({"running": is_running, "file": listing.file, "settings": by_key})
}
