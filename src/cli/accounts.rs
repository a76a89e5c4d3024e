//! `trapchess accounts`.

use std::io::{self, BufWriter, Write};

use anyhow::{bail, ensure};
use secrecy::{ExposeSecret, SecretString};

use super::{Global, logging};
use crate::convert::date_and_time;
use crate::daemon;
use crate::server::{self, Admin, AdminError, Listen, Name, Registration};
use crate::settings::{Role, Settings};

/// List and manage the accounts of the built-in server
///
/// It works whether or not the server is running.
#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(subcommand)]
    task: Option<Task>,
}

#[derive(Debug, clap::Subcommand)]
enum Task {
    /// List the accounts, oldest first; this is the default
    List {
        /// Include the guests
        #[arg(long)]
        guests: bool,
        /// Print a line of JSON for each
        #[arg(long)]
        json: bool,
    },
    /// Give an account another name; its games and rating stay, and the old name stays taken
    Rename {
        /// The account, by its name or its id
        name: String,
        /// 2 to 30 letters, digits, hyphens or underscores
        new_name: Name,
    },
    /// End an account's password and sessions, and print a link that sets a new password, once and within a week
    Reset {
        /// The account, by its name or its id
        name: String,
    },
    /// Print a link with which one person registers; it works once, for a week
    Invite,
    /// Shut an account out, and end its games
    Ban {
        /// The account, by its name or its id
        name: String,
    },
    /// Let a banned account in again
    Unban {
        /// The account, by its name or its id
        name: String,
    },
    /// Delete an account for good; its games stay, without its name, its rating and their chat
    Remove {
        /// The account, by its name or its id
        name: String,
    },
    /// Print every game of the site as PGN, oldest first
    Export {
        /// Print a line of JSON for each instead
        #[arg(long)]
        json: bool,
    },
}

pub(super) fn run(args: Args, global: &Global) -> anyhow::Result<()> {
    let settings = match global.load(Role::Server) {
        Ok(settings) => settings,
        // A link that is made from a guess at the site's address would lead nowhere.
        Err(fault) if matches!(args.task, Some(Task::Reset { .. } | Task::Invite)) => {
            return Err(fault.into());
        }
        Err(_) => Settings::with_state_dir(global.essentials(Role::Server)?.state_dir),
    };
    let task = args.task.unwrap_or(Task::List { guests: false, json: false });
    // Opening would make an empty database, and so hide that this is the wrong folder.
    if matches!(settings.state_dir.join(server::FILE).try_exists(), Ok(false)) {
        let nothing = format!("no server has stored anything in {} yet", settings.state_dir.display());
        match task {
            Task::Invite => {}
            Task::List { .. } | Task::Export { .. } => {
                eprintln!("note: {nothing}");
                return Ok(());
            }
            _ => bail!("there is no such account: {nothing}"),
        }
    }
    logging::start(&settings.log)?;
    let admin = Admin::open(&settings.state_dir)?;
    let site =
        settings.serve.site(admin.address().unwrap_or(settings.serve.listen.unwrap_or(Listen::DEFAULT).0));
    let link = |screen, ticket: SecretString| println!("{site}/#{screen}/{}", ticket.expose_secret());
    match task {
        Task::List { guests, json } => list(&admin, guests, json)?,
        Task::Rename { name, new_name } => {
            admin.rename(&name, &new_name)?;
            println!("{name} is now {}", new_name.as_str());
        }
        Task::Reset { name } => link("reset", admin.reset(&name)?),
        Task::Invite => {
            let closed = settings.serve.registration == Registration::Closed;
            ensure!(
                !closed,
                "serve.registration is \"closed\", so a link would not work; set it to \"invite\""
            );
            link("join", admin.invite()?);
        }
        Task::Ban { name } => admin.set_banned(&name, true).map(|()| println!("{name} is banned"))?,
        Task::Unban { name } => admin.set_banned(&name, false).map(|()| println!("{name} is not banned"))?,
        Task::Remove { name } => {
            admin.remove(&name)?;
            admin.erase_traces(daemon::erase_games)?;
            println!("{name} is deleted");
        }
        Task::Export { json } => match admin.export(&site, json, &mut BufWriter::new(io::stdout().lock())) {
            // The reader has seen enough, as in `trapchess accounts export | head`.
            Err(AdminError::Output(error)) if error.kind() == io::ErrorKind::BrokenPipe => {}
            exported => exported?,
        },
    }
    if admin.skipped() > 0 {
        eprintln!("warning: spoilt rows left out: {}", admin.skipped());
    }
    Ok(())
}

fn list(admin: &Admin, guests: bool, json: bool) -> anyhow::Result<()> {
    let mut entries = admin.accounts()?;
    let all = entries.len();
    entries.retain(|entry| guests || entry.kind != "guest");
    let width = entries.iter().map(|entry| entry.name.len()).max().unwrap_or(0).max(4);
    let mut out = BufWriter::new(io::stdout().lock());
    if !json {
        writeln!(out, "{:width$}  Kind    Rating  Games  Since", "Name")?;
    }
    for entry in &entries {
        if json {
            writeln!(out, "{}", serde_json::to_string(entry)?)?;
            continue;
        }
        let rating = entry.rating.map_or("-".to_owned(), |rating| rating.to_string());
        let (name, kind, games) = (&entry.name, entry.kind, entry.results.games());
        let (since, banned) = (date_and_time(entry.created_at).0, if entry.banned { "  banned" } else { "" });
        writeln!(out, "{name:width$}  {kind:6}  {rating:>6}  {games:>5}  {since}{banned}")?;
    }
    if !json && entries.len() < all {
        writeln!(out, "Guests: {} (`list --guests` shows them)", all - entries.len())?;
    }
    Ok(out.flush()?)
}
