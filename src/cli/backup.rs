//! `trapchess backup`.

use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};

use super::Global;
use crate::settings::Role;
use crate::{daemon, server, store};

/// Holds the copies of a built-in server whose `state_dir` is not the bot's.
const SERVER_FOLDER: &str = "serve";

/// Copy the databases to a folder, while they are in use or not
///
/// Each copy is consistent, is checked, and is readable by its owner alone. No file is written over. To
/// restore, stop the service, move its databases away, and put the copies in state_dir.
#[derive(Debug, clap::Args)]
pub struct Args {
    /// Where the copies go; it is made if need be
    folder: PathBuf,
}

pub(super) fn run(args: Args, global: &Global) -> anyhow::Result<()> {
    let (of_bot, of_server) =
        (global.essentials(Role::Bot)?.state_dir, global.essentials(Role::Server)?.state_dir);
    let mut copies = databases(&of_bot, &args.folder)?;
    if of_server != of_bot {
        copies.extend(databases(&of_server, &args.folder.join(SERVER_FOLDER))?);
    }
    ensure!(
        !copies.is_empty(),
        "there is no database in {} to copy; is that the state_dir?",
        of_bot.display()
    );

    let mut failures = 0;
    for (database, copy) in &copies {
        let folder = copy.parent().unwrap_or(&args.folder);
        // The server's subfolder may come first, and a folder that is made as a parent is not private.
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

/// Each database in `state_dir`, with the name of its copy.
fn databases(state_dir: &Path, folder: &Path) -> anyhow::Result<Vec<(PathBuf, PathBuf)>> {
    let mut found = Vec::new();
    for name in [daemon::DATABASE, server::FILE] {
        let (database, copy) = (state_dir.join(name), folder.join(name));
        let closed = || format!("cannot look into {}; if it is a service's, use sudo", state_dir.display());
        if database.try_exists().with_context(closed)? {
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
