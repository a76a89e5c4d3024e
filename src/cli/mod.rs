//! The command line: one file or folder for each subcommand, and the helpers that the subcommands share.

mod accounts;
mod analyse;
mod backup;
mod challenge;
mod check;
mod control;
mod explain;
mod games;
mod generate;
mod init;
mod lab;
mod rehearse;
mod run;
mod serve;
mod show_config;
mod stats;
mod status;
mod token;
mod uci;

mod allocator;
mod daemon_client;
mod exit;
mod global;
mod input;
mod limits;
mod log_queue;
mod logging;
mod operator;
mod ownership;
mod position;
mod selection;
mod signals;

use std::process::ExitCode;

use clap::error::ErrorKind;
use clap::{CommandFactory, Parser, Subcommand};

use global::GlobalArgs;

use crate::settings::{Environment, Role};

const AFTER_HELP: &str = "\
To run the bot on Lichess, start with `trapchess init`. With no command, trapchess runs `serve`: open the \
address that it prints, and play in your browser.

Environment variables such as TRAPCHESS_DIFFICULTY and TRAPCHESS_LICHESS__URL override the config file. \
The Lichess token comes from LICHESS_BOT_TOKEN, or from a file called token beside the config.

Exit codes: 0 success; 1 failure; 2 usage; 78 bad configuration or token.";

/// An always-on opponent for Trap Chess, in which a piece can be captured only when it has no safe move
#[derive(Debug, Parser)]
#[command(name = "trapchess", version, after_help = AFTER_HELP, max_term_width = 110)]
struct Cli {
    #[command(flatten)]
    serve: serve::Args,
    #[command(flatten)]
    global: GlobalArgs,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Debug, Subcommand)]
enum Command {
    // `--help` lists the commands in this order: the bot, the built-in server, then the study tools.
    Run(run::Args),
    Init(init::Args),
    Check(check::Args),
    Config(show_config::Args),
    Rehearse(rehearse::Args),
    Status(status::Args),
    Control(control::Args),
    Challenge(challenge::Args),
    Games(games::Args),
    Stats(stats::Args),
    Backup(backup::Args),
    Serve(serve::Args),
    Token(token::Args),
    Accounts(accounts::Args),
    Explain(explain::Args),
    #[command(alias = "analyze")]
    Analyse(analyse::Args),
    Uci(uci::Args),
    Lab(Box<lab::Args>),
    Generate(generate::Args),
}

/// Runs the `trapchess` command with the process's arguments.
pub fn main() -> ExitCode {
    limits::block_sigxfsz();
    exit::install_panic_hook();
    let (command, global) = match parse() {
        Ok(parsed) => parsed,
        Err(error) => return exit::report_usage(&error),
    };
    if global.file().is_some() && matches!(&command, Command::Lab(args) if !args.reads_config()) {
        eprintln!("note: this command takes no settings from the config file");
    }
    // `run` and `serve` write the warning about ignored variables to their log instead.
    if !matches!(command, Command::Run(_) | Command::Serve(_) | Command::Uci(_) | Command::Generate(_))
        && let Some(warning) = Environment::of_this_process().ignored_variables_warning()
    {
        logging::print_to_stderr(&format!("warning: {warning}"));
    }
    let may_mean_instance = global.file().is_none() && command.may_mean_instance();
    let code = exit::report(match command {
        Command::Serve(args) => serve::run(args, &global),
        Command::Token(args) => token::run(args, &global),
        Command::Accounts(args) => accounts::run(args, &global),
        Command::Run(args) => run::run(args, &global),
        Command::Init(args) => init::run(args, &global),
        Command::Check(args) => check::run(args, &global),
        Command::Config(args) => show_config::run(args, &global),
        Command::Rehearse(args) => rehearse::run(args, &global),
        Command::Status(args) => status::run(args, &global),
        Command::Control(args) => control::run(args, &global),
        Command::Challenge(args) => challenge::run(args, &global),
        Command::Games(args) => games::run(args, &global),
        Command::Stats(args) => stats::run(args, &global),
        Command::Backup(args) => backup::run(args, &global),
        Command::Explain(args) => explain::run(args, &global),
        Command::Analyse(args) => analyse::run(args, &global),
        Command::Uci(args) => uci::run(args, &global),
        Command::Lab(args) => lab::run(*args, &global),
        Command::Generate(args) => generate::run(args),
    });
    if may_mean_instance && let Some(note) = Environment::of_this_process().instances_note() {
        logging::print_to_stderr(&format!("note: {note}"));
    }
    code
}

impl Command {
    /// Whether the operator may have forgotten `--instance`. A backup is incomplete without the instances. Any other
    /// command about a bot is probably meant for the plain service, if that has ever run.
    fn may_mean_instance(&self) -> bool {
        match self {
            Self::Backup(_) => true,
            Self::Status(_)
            | Self::Control(_)
            | Self::Challenge(_)
            | Self::Config(_)
            | Self::Games(_)
            | Self::Stats(_) => Role::Bot.service_state_dir().symlink_metadata().is_err(),
            _ => false,
        }
    }
}

/// Parses the command line. Without a subcommand, the command is `serve` and takes `serve`'s options.
fn parse() -> Result<(Command, GlobalArgs), clap::Error> {
    let Cli { serve, global, command } = Cli::try_parse_from(uci::arguments())?;
    if command.is_some() && serve != serve::Args::default() {
        let problem = "--listen and --no-bot belong to `serve`; put them after it, or name no command";
        return Err(Cli::command().error(ErrorKind::ArgumentConflict, problem));
    }
    Ok((command.unwrap_or(Command::Serve(serve)), global))
}
