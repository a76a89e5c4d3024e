//! `trapchess accounts`: lists and manages the accounts of the built-in server.

use std::io::{self, BufWriter, Write};

use anyhow::{bail, ensure};
use secrecy::{ExposeSecret, SecretString};

use super::{GlobalArgs, logging};
use crate::convert::date_and_time;
use crate::daemon;
use crate::server::{self, Admin, AdminError, Listen, Name, Registration};
use crate::settings::{Role, Settings};

/// List and manage the accounts of the built-in server
///
/// This command works whether or not the server is running.
#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Option<AccountsCommand>,
}

#[derive(Debug, clap::Subcommand)]
enum AccountsCommand {
    /// List the accounts, oldest first; this is the default
    List {
        /// Include the guests
        #[arg(long)]
        guests: bool,
        /// Print one line of JSON for each account
        #[arg(long)]
        json: bool,
    },
    /// Rename an account. It keeps its games and rating, and nobody else can take the old name
    Rename {
        /// The account, by its name or its id
        name: String,
        /// 2 to 30 letters, digits, hyphens or underscores
        new_name: Name,
    },
    /// Clear an account's password and sessions, and print a single-use link, valid for a week, to set a new
    /// password
    Reset {
        /// The account, by its name or its id
        name: String,
    },
    /// Print a single-use link, valid for a week, with which one person can register
    Invite,
    /// Ban an account, and end its games
    Ban {
        /// The account, by its name or its id
        name: String,
    },
    /// Lift an account's ban
    Unban {
        /// The account, by its name or its id
        name: String,
    },
    /// Delete an account permanently. Its games remain, without its name, its rating or their chat
    Remove {
        /// The account, by its name or its id
        name: String,
    },
    /// Print every game of the site as PGN, oldest first
    Export {
        /// Print one line of JSON for each game instead
        #[arg(long)]
        json: bool,
    },
}

pub(super) fn run(args: Args, global: &GlobalArgs) -> anyhow::Result<()> {
    let settings = match global.load(Role::Server) {
        Ok(settings) => settings,
        // These subcommands print a link to the site. Without a valid config, the site's address would be a
        // guess.
        Err(error)
            if matches!(args.command, Some(AccountsCommand::Reset { .. } | AccountsCommand::Invite)) =>
        {
            return Err(error.into());
        }
        Err(_) => Settings::with_state_dir(global.essentials(Role::Server)?.state_dir),
    };
    let command = args.command.unwrap_or(AccountsCommand::List { guests: false, json: false });
    // Opening a missing database would create an empty one, and hide the fact that `state_dir` is wrong.
    if matches!(settings.state_dir.join(server::FILE).try_exists(), Ok(false)) {
        let no_database_note =
            format!("no server has stored anything in {} yet", settings.state_dir.display());
        match command {
            AccountsCommand::Invite => {}
            AccountsCommand::List { .. } | AccountsCommand::Export { .. } => {
                eprintln!("note: {no_database_note}");
                return Ok(());
            }
            _ => bail!("there is no such account: {no_database_note}"),
        }
    }
    logging::start(&settings.log)?;
    let admin = Admin::open(&settings.state_dir)?;
    let site =
        settings.serve.site(admin.address().unwrap_or(settings.serve.listen.unwrap_or(Listen::DEFAULT).0));
    let link = |screen, secret: SecretString| println!("{site}/#{screen}/{}", secret.expose_secret());
    match command {
        AccountsCommand::List { guests, json } => list(&admin, guests, json)?,
        AccountsCommand::Rename { name, new_name } => {
            admin.rename(&name, &new_name)?;
            println!("{name} is now {}", new_name.as_str());
        }
        AccountsCommand::Reset { name } => link("reset", admin.reset(&name)?),
        AccountsCommand::Invite => {
            let closed = settings.serve.registration == Registration::Closed;
            ensure!(
                !closed,
                "serve.registration is \"closed\", so a link would not work; set it to \"invite\""
            );
            link("join", admin.invite()?);
        }
        AccountsCommand::Ban { name } => {
            admin.set_banned(&name, true).map(|()| println!("{name} is banned"))?
        }
        AccountsCommand::Unban { name } => {
            admin.set_banned(&name, false).map(|()| println!("{name} is not banned"))?
        }
        AccountsCommand::Remove { name } => {
            admin.remove(&name)?;
            admin.erase_traces(daemon::erase_games)?;
            println!("{name} is deleted");
        }
        AccountsCommand::Export { json } => {
            match admin.export(&site, json, &mut BufWriter::new(io::stdout().lock())) {
                // The program reading stdout has exited, as in `trapchess accounts export | head`.
                Err(AdminError::Output(error)) if error.kind() == io::ErrorKind::BrokenPipe => {}
                exported => exported?,
            }
        }
    }
    if admin.skipped() > 0 {
        eprintln!("warning: corrupt database rows were skipped: {}", admin.skipped());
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
        let name = &entry.name;
        let kind = entry.kind;
        let games = entry.results.games();
        let (since, _) = date_and_time(entry.created_at);
        let banned = if entry.banned { "  banned" } else { "" };
        writeln!(out, "{name:width$}  {kind:6}  {rating:>6}  {games:>5}  {since}{banned}")?;
    }
    if !json && entries.len() < all {
        writeln!(out, "Guests: {} (`list --guests` shows them)", all - entries.len())?;
    }
    Ok(out.flush()?)
}
