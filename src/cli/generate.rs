//! `trapchess generate`: writes shell completions and man pages.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::Context;
use clap::CommandFactory;
use clap_complete::Shell;

/// Write shell completions or the man pages
#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: GenerateCommand,
}

#[derive(Debug, clap::Subcommand)]
enum GenerateCommand {
    /// Print the completion script for a shell
    Completions {
        /// The shell that will read the script
        shell: Shell,
    },
    /// Write one man page for each command
    Man {
        /// The folder for the pages
        folder: PathBuf,
    },
}

pub(super) fn run(args: Args) -> anyhow::Result<()> {
    let mut cli = super::Cli::command();
    match args.command {
        GenerateCommand::Completions { shell } => {
            // `clap_complete` panics when a write fails, so generate into a buffer first.
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut cli, "trapchess", &mut script);
            Ok(io::stdout().write_all(&script)?)
        }
        GenerateCommand::Man { folder } => std::fs::create_dir_all(&folder)
            .and_then(|()| clap_mangen::generate_to(cli, &folder))
            .with_context(|| format!("cannot write the man pages to {}", folder.display())),
    }
}
