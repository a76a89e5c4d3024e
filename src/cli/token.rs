//! `trapchess token`: creates an API token for the built-in server.

use secrecy::ExposeSecret;

use super::GlobalArgs;
use crate::server::{self, Name};
use crate::settings::{Role, is_lichess_token};

/// Create a token for an account on the built-in server, and the account if it is new
///
/// The token is printed once, alone on stdout; the server keeps only its hash. The token is valid at once.
/// This command works whether or not the server is running.
#[derive(Debug, clap::Args)]
pub struct Args {
    /// The account: 2 to 30 letters, digits, hyphens or underscores
    #[arg(value_parser = name)]
    name: Name,

    /// Make the account a BOT permanently, even if it already exists. It then plays through the Bot API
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
