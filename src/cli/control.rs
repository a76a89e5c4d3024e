//! `trapchess control`.

use std::path::Path;

use super::remote::Remote;
use super::{Global, selection};
use crate::control::{Request, Steering};
use crate::settings::Role;
use crate::wire::{GameId, UserId};

/// Steer the running bot
///
/// It speaks through a socket in state_dir, which only the bot's own user and root can use. It exits with 1
/// if the order was not carried out.
#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(subcommand)]
    order: Order,
}

#[derive(Debug, clap::Subcommand)]
enum Order {
    /// Start no new games until `resume` or a restart; running games go on
    Pause,
    /// Take challenges again
    Resume,
    /// Decline this player's challenges from now on, after a restart too
    Block {
        /// The player
        #[arg(value_parser = selection::user)]
        name: UserId,
    },
    /// Lift a block
    Unblock {
        /// The player
        #[arg(value_parser = selection::user)]
        name: UserId,
    },
    /// End a game: abort it if that is still allowed, or else resign
    End {
        /// The game's id, as `trapchess status` shows it, or its address
        #[arg(value_parser = selection::game)]
        game: GameId,
    },
    /// Apply the config file to new games, as SIGHUP does, and fail if it is broken
    Reload,
}

pub(super) fn run(args: Args, global: &Global) -> anyhow::Result<()> {
    let steering = match args.order {
        Order::Pause => Steering::Pause,
        Order::Resume => Steering::Resume,
        Order::Block { name } => Steering::Block(name),
        Order::Unblock { name } => Steering::Unblock(name),
        Order::End { game } => Steering::End(game),
        Order::Reload => return reload(global),
    };
    Remote::bot_of(&global.essentials(Role::Bot)?)?.carry_out(&Request::Steer(steering))
}

/// Within a unit the daemon is found without the config file, which may be past reading.
fn reload(global: &Global) -> anyhow::Result<()> {
    let of_unit =
        std::env::var_os("STATE_DIRECTORY").map(|folder| Remote::all_in(Path::new(&folder))).transpose()?;
    let daemons = match of_unit.filter(|daemons| !daemons.is_empty()) {
        Some(daemons) => daemons,
        None => Remote::of(&global.essentials_and_fault(Role::Bot)?.0)?,
    };
    let outcomes: Vec<_> = daemons.iter().map(|daemon| daemon.carry_out(&Request::Reload)).collect();
    outcomes.into_iter().collect()
}
