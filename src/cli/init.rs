//! `trapchess init`: writes a sample config file and prints the setup steps.

use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow, bail};

use super::{GlobalArgs, exit};
use crate::daemon::StatusSettings;
use crate::lichess::Address;
use crate::settings::{self, FILE_NAME, Instance, Role, TOKEN_FILE_NAME};

/// The status port of `trapchess.service`. Instances (`trapchess@NAME`) use the ports above it.
const STATUS_PORT: u16 = StatusSettings::USUAL_PORT;

/// Write the commented sample config, and show how to get a token
///
/// The command writes ./trapchess.toml, or the file that --config or --instance names. It never overwrites an
/// existing file.
#[derive(Debug, clap::Args)]
pub struct Args {
    /// Write the config of a systemd unit, in /etc/trapchess and with the unit's state directory
    #[arg(long, value_name = "UNIT")]
    service: Option<Role>,
}

pub(super) fn run(args: Args, global: &GlobalArgs) -> anyhow::Result<()> {
    let instance = global.instance.as_ref();
    let default_file = || args.service.map_or_else(|| PathBuf::from(FILE_NAME), Role::service_file);
    let file = global.file().unwrap_or_else(default_file);
    let (unit, keys) = match (instance, args.service) {
        (Some(_), Some(Role::Server)) => {
            return Err(exit::usage(anyhow!(
                "--instance is only for the bot, and cannot be used with the server's unit"
            )));
        }
        (Some(instance), _) => (Some(format!("trapchess@{instance}")), instance_keys(instance)),
        (None, Some(Role::Bot)) => {
            (Some("trapchess".into()), bot_keys(&Role::Bot.service_state_dir(), STATUS_PORT))
        }
        (None, Some(Role::Server)) => (Some("trapchess-serve".into()), server_keys()),
        (None, None) => (None, Vec::new()),
    };

    if file.is_dir() {
        let problem = anyhow!(
            "{} is a folder; name a file, such as {}",
            file.display(),
            file.join(FILE_NAME).display()
        );
        return Err(exit::usage(problem));
    }
    // The service does not run as root, so its config must be world-readable even if root's umask is strict.
    #[cfg(unix)]
    if unit.is_some() {
        use nix::sys::stat::{Mode, umask};
        umask(Mode::S_IWGRP | Mode::S_IWOTH);
    }
    let is_new = create(&file, &settings::sample(&keys), 0o644)?;
    if is_new {
        println!("Wrote {}.\n", file.display());
    }
    if args.service == Some(Role::Server) {
        println!("Start the server:\n     sudo systemctl enable --now trapchess-serve");
    } else {
        let token_file = file.with_file_name(TOKEN_FILE_NAME);
        if is_new {
            // Create the empty token file now, so that the user pastes the token into a file that others
            // cannot read.
            create(&token_file, "", 0o600)?;
        }
        print_steps(global, unit.as_deref(), &token_file);
    }
    if !is_new {
        bail!("{} exists already, and was left as it is; move it away to get a new sample", file.display());
    }
    Ok(())
}

fn print_steps(global: &GlobalArgs, unit: Option<&str>, token_file: &Path) {
    let sudo = if unit.is_some() { "sudo " } else { "" };
    // A service does not see the shell's variables.
    let other_way = if unit.is_some() { "" } else { ", or set LICHESS_BOT_TOKEN" };
    let check = format!("{sudo}{}", global.command_line("check --upgrade"));
    let start =
        unit.map_or_else(|| global.command_line("run"), |unit| format!("sudo systemctl enable --now {unit}"));
    println!(
        "To play on Lichess:\n\
         1. Make a new account there, and play no game with it: only such an account can become a BOT.\n\
         2. Signed in to that account, make a token:\n     {}\n\
         3. Paste the token into the file {}{other_way}.\n\
         4. Make the account a BOT, and see what else it needs:\n     {check}\n\
         5. Start the bot:\n     {start}",
        Address::default().token_link(),
        Path::new(".").join(token_file).display(),
    );
}

/// Config keys, in dotted form, and the values to write for them in the sample config.
type ConfigValues = Vec<(&'static str, String)>;

/// The keys for a bot service. They let `sudo trapchess games` and `status` find the service's data and
/// status port.
fn bot_keys(state_dir: &Path, status_port: u16) -> ConfigValues {
    vec![
        ("state_dir", state_dir.display().to_string()),
        ("status.listen", format!("127.0.0.1:{status_port}")),
    ]
}

/// The keys for the server's service. `serve.listen` is set because otherwise `serve` picks another port when
/// the default is busy.
fn server_keys() -> ConfigValues {
    let state_dir = Role::Server.service_state_dir().display().to_string();
    vec![("state_dir", state_dir), ("serve.listen", crate::server::Listen::DEFAULT.0.to_string())]
}

/// The keys for `trapchess@NAME`. The instance gets the first status port that appears in no other instance's
/// config.
fn instance_keys(instance: &Instance) -> ConfigValues {
    let own = instance.config_file();
    let folders = own.ancestors().nth(2).and_then(|all| all.read_dir().ok()).into_iter().flatten().flatten();
    let others: String =
        folders.filter_map(|folder| fs::read_to_string(folder.path().join(FILE_NAME)).ok()).collect();
    let port = (STATUS_PORT + 1..u16::MAX).find(|port| !others.contains(&port.to_string()));
    bot_keys(&instance.state_dir(), port.unwrap_or(u16::MAX))
}

/// Creates a file with these contents and Unix mode. Returns `false`, and changes nothing, if the file
/// exists.
#[cfg_attr(not(unix), expect(unused_variables, reason = "only Unix has modes"))]
fn create(path: &Path, text: &str, mode: u32) -> anyhow::Result<bool> {
    let mut options = OpenOptions::new();
    options.write(true).create_new(true);
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, mode);

    let cannot_write =
        || format!("cannot write {}; name another place with --config, or use sudo", path.display());
    fs::create_dir_all(path.parent().unwrap_or(Path::new("."))).with_context(cannot_write)?;
    match options.open(path) {
        Err(error) if error.kind() == io::ErrorKind::AlreadyExists => Ok(false),
        file => file
            .and_then(|mut file| file.write_all(text.as_bytes()))
            .map(|()| true)
            .with_context(cannot_write),
    }
}
