//! `trapchess backup`: copies the bot's and the server's databases to a folder.

use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};

use super::GlobalArgs;
use crate::settings::Role;
use crate::{daemon, server, store};

/// The backup subfolder for the databases of the built-in server, used when its `state_dir` differs from the
/// bot's.
const SERVER_FOLDER: &str = "serve";

/// Copy the databases to a folder, even while they are in use
///
/// Each copy is consistent, is checked for corruption, and is readable only by its owner. Existing files are
/// never overwritten. To restore a backup, stop the service, move its databases away, and put the copies in
/// state_dir.
#[derive(Debug, clap::Args)]
pub struct Args {
    /// The folder for the copies. It is created if it does not exist
    folder: PathBuf,
}

pub(super) fn run(args: Args, global: &GlobalArgs) -> anyhow::Result<()> {
    let bot_dir = global.essentials(Role::Bot)?.state_dir;
    let server_dir = global.essentials(Role::Server)?.state_dir;
    let mut copies = plan_copies(&bot_dir, &args.folder)?;
    if server_dir != bot_dir {
        copies.extend(plan_copies(&server_dir, &args.folder.join(SERVER_FOLDER))?);
    }
    ensure!(
        !copies.is_empty(),
        "there is no database in {} to copy; is that the state_dir?",
        bot_dir.display()
    );

    let mut failures = 0;
    for (database, copy) in &copies {
        let folder = copy.parent().unwrap_or(&args.folder);
        // Create the backup folder explicitly. If it were created only as the parent of the server's
        // subfolder, it would not get private permissions.
        store::create_private_folder(&args.folder)
            .and_then(|()| store::create_private_folder(folder))
            .with_context(|| format!("cannot make the folder {}", folder.display()))?;
        match store::back_up(database, copy) {
            Ok(()) => println!("Copied {} to {}", database.display(), copy.display()),
            Err(error) => {
                failures += 1;
                eprintln!(
                    "cannot copy {} to {}: {}",
                    database.display(),
                    copy.display(),
                    error.cause.fault()
                );
            }
        }
    }
    ensure!(
        failures == 0,
        "the backup is incomplete: {failures} of {} databases were not copied",
        copies.len()
    );
    Ok(())
}

/// Returns (source, destination) for each database in `state_dir`. Fails if a destination already exists.
fn plan_copies(state_dir: &Path, folder: &Path) -> anyhow::Result<Vec<(PathBuf, PathBuf)>> {
    let mut found = Vec::new();
    for name in [daemon::DATABASE, server::FILE] {
        let database = state_dir.join(name);
        let copy = folder.join(name);
        let no_access = || {
            format!("cannot read the folder {}; if it belongs to a service, use sudo", state_dir.display())
        };
        if database.try_exists().with_context(no_access)? {
            ensure!(
                !copy.exists(),
                "{} exists already, and was left as it is; name a new folder",
                copy.display()
            );
            found.push((database, copy));
        }
    }
    Ok(found)
}
