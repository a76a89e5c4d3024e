//! `trapchess token`: creates an API token for the built-in server.

use secrecy::ExposeSecret;

use super::GlobalArgs;
use crate::server::{self, Name};
use crate::settings::{Role, is_lichess_token};

/// Add a token for the built-in server, and its account if that is new
///
/// The token is printed once, alone on stdout; the server keeps only its hash. It works at once, whether
/// or not the server is running.
#[derive(Debug, clap::Args)]
pub struct Args {
    /// The account: 2 to 30 letters, digits, hyphens or underscores
    #[arg(value_parser = name)]
    name: Name,

    /// Make it a BOT account for good, even if it exists; it then plays through the Bot API
    #[arg(long)]
    bot: bool,

    /// Revoke the account's other tokens
    #[arg(long)]
    replace: bool,
}

/// Parses an account name. A Lichess token pasted here by mistake is rejected, because account names are
/// public.
fn name(text: &str) -> anyhow::Result<Name> {
    anyhow::ensure!(
        !is_lichess_token(text.trim()),
        "that is a Lichess token, but this command names an account on the built-in server; \
         to play on Lichess, put the token in LICHESS_BOT_TOKEN or follow `trapchess init`"
    );
    Ok(text.parse()?)
}

pub(super) fn run(args: Args, global: &GlobalArgs) -> anyhow::Result<()> {
    let settings = global.essentials(Role::Server)?;
    let token = server::add_token(&settings.state_dir, &args.name, args.bot, args.replace)?;
    println!("{}", token.expose_secret());
    Ok(())
}
