//! `trapchess challenge`: tells the running bot to challenge a player.

use super::daemon_client::DaemonClient;
use super::{GlobalArgs, selection};
use crate::bot::settings::parse_clock;
use crate::bot::{BotCommand, Invitation};
use crate::control::Request;
use crate::settings::Role;
use crate::wire::{ColorChoice, TimeControl, UserId};

/// Have the running bot challenge somebody to a casual game
///
/// The command returns as soon as the server has received the challenge. It exits with 1 if the bot or the
/// server refuses to create the challenge.
#[derive(Debug, clap::Args)]
pub struct Args {
    /// The player or bot to challenge
    #[arg(value_parser = selection::parse_user)]
    name: UserId,
    /// The time control, as minutes + seconds of increment, like 5+3 [default: matchmaking.clock]
    #[arg(long, value_parser = clock)]
    clock: Option<TimeControl>,
    /// The bot's side
    #[arg(long, alias = "colour", value_enum, ignore_case = true, default_value = "random")]
    color: ColorArg,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum ColorArg {
    White,
    Black,
    Random,
}

fn clock(text: &str) -> anyhow::Result<TimeControl> {
    parse_clock(text).map_err(anyhow::Error::msg)
}

pub(super) fn run(args: Args, global: &GlobalArgs) -> anyhow::Result<()> {
    let color = match args.color {
        ColorArg::White => ColorChoice::White,
        ColorArg::Black => ColorChoice::Black,
        ColorArg::Random => ColorChoice::Random,
    };
    let challenge =
        BotCommand::Challenge(Invitation { opponent: args.name, time_control: args.clock, color });
    DaemonClient::find_bot(&global.essentials(Role::Bot)?)?.execute(&Request::Steer(challenge))
}
