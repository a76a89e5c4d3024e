//! `trapchess uci`: runs the engine over the UCI protocol.

use std::ffi::OsString;
use std::io;
use std::path::Path;

use super::global::GlobalArgs;
use crate::engine::uci;

/// Run as a UCI engine on stdin and stdout, for a GUI or another bridge
///
/// The UCI options are Hash, Threads, MultiPV, Ponder, Move Overhead, Rules, Difficulty and Seed. The config
/// file is used only to find the state directory, which holds the endgame tables. If the program is started
/// under the name trapchess-uci, it runs this command.
///
/// A chess GUI cannot enforce the trap rule. To study a game, use the analysis board of `trapchess serve`.
#[derive(Debug, clap::Args)]
pub struct Args {}

pub(super) fn run(Args {}: Args, global: &GlobalArgs) -> anyhow::Result<()> {
    Ok(uci::run(io::stdin().lock(), io::stdout(), global.tables_folder())?)
}

/// The process's arguments, with `uci` inserted if the binary is named `trapchess-uci`. Many chess GUIs
/// cannot pass arguments to an engine.
pub(super) fn arguments() -> Vec<OsString> {
    let mut arguments: Vec<OsString> = std::env::args_os().collect();
    let name = arguments.first().and_then(|program| Path::new(program).file_stem());
    let is_engine = name.is_some_and(|name| name.eq_ignore_ascii_case("trapchess-uci"));
    let names_command =
        arguments.get(1).is_some_and(|word| word == "uci" || word == "--version" || word == "-V");
    if is_engine && !names_command {
        arguments.splice(..1, ["trapchess".into(), "uci".into()]);
    }
    arguments
}
