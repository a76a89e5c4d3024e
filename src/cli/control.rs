//! `trapchess control`: sends a command to the running bot through its control socket.

use std::path::Path;

use super::daemon_client::DaemonClient;
use super::{GlobalArgs, selection};
use crate::bot::BotCommand;
use crate::control::Request;
use crate::settings::Role;
use crate::wire::{GameId, UserId};

/// Control the running bot: pause it, block a player, end a game or reload the config
///
/// The command connects to a socket in state_dir, which only the bot's own user and root can use. It exits
/// with 1 if the bot did not carry out the request.
#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: ControlCommand,
}

#[derive(Debug, clap::Subcommand)]
enum ControlCommand {
    /// Stop accepting new games until `resume` or a restart. Running games continue
    Pause,
    /// Accept challenges again
    Resume,
    /// Decline this player's challenges from now on, even after a restart
    Block {
        /// The player
        #[arg(value_parser = selection::parse_user)]
        name: UserId,
    },
    /// Accept a blocked player's challenges again
    Unblock {
        /// The player
        #[arg(value_parser = selection::parse_user)]
        name: UserId,
    },
    /// End a game: abort it if that is still allowed, or else resign
    End {
        /// The game's id, as `trapchess status` shows it, or its URL
        #[arg(value_parser = selection::parse_game_id)]
        game: GameId,
    },
    /// Reload the config file for new games, as SIGHUP does, and list the changes. Fails if the file has an
    /// error
    Reload,
}

pub(super) fn run(args: Args, global: &GlobalArgs) -> anyhow::Result<()> {
    let command = match args.command {
        ControlCommand::Pause => BotCommand::Pause,
        ControlCommand::Resume => BotCommand::Resume,
        ControlCommand::Block { name } => BotCommand::Block(name),
        ControlCommand::Unblock { name } => BotCommand::Unblock(name),
        ControlCommand::End { game } => BotCommand::End(game),
        ControlCommand::Reload => return reload(global),
    };
    DaemonClient::find_bot(&global.essentials(Role::Bot)?)?.execute(&Request::Steer(command))
}

/// Tells every matching daemon to reload its config. Inside a systemd unit, the daemon is found through
/// `STATE_DIRECTORY`, because the config file may be too broken to parse.
fn reload(global: &GlobalArgs) -> anyhow::Result<()> {
    let in_unit = std::env::var_os("STATE_DIRECTORY")
        .map(|folder| DaemonClient::find_all_in(Path::new(&folder)))
        .transpose()?;
    let daemons = match in_unit.filter(|daemons| !daemons.is_empty()) {
        Some(daemons) => daemons,
        None => DaemonClient::find(&global.essentials_and_error(Role::Bot)?.0)?,
    };
    let outcomes: Vec<_> = daemons.iter().map(|daemon| daemon.execute(&Request::Reload)).collect();
    outcomes.into_iter().collect()
}
