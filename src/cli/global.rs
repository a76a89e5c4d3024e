//! The options that every command takes, and the settings that they lead to.

use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use super::ownership::Visit;
use crate::engine::tablebase::{self, Tables};
use crate::rules::Rules;
use crate::settings::{self, Environment, Essentials, Instance, Role, Settings};

#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Configuration")]
pub(super) struct Global {
    /// The config file [default: trapchess.toml here, in your config folder, or in /etc/trapchess]
    #[arg(long, global = true, value_name = "FILE")]
    config: Option<PathBuf>,

    /// Use the config file of the service trapchess@NAME
    #[arg(long, global = true, value_name = "NAME", conflicts_with = "config")]
    pub instance: Option<Instance>,

    #[arg(skip)]
    visit: Arc<OnceLock<Visit>>,
}

impl Global {
    /// The config file named on the command line.
    pub(super) fn file(&self) -> Option<PathBuf> {
        self.config.clone().or_else(|| self.instance.as_ref().map(Instance::config_file))
    }

    /// What to type to run another command with the same config.
    pub(super) fn command_line(&self, command: &str) -> String {
        match (&self.config, &self.instance) {
            (Some(file), _) => format!("trapchess {command} --config {}", file.display()),
            (None, Some(instance)) => format!("trapchess {command} --instance {instance}"),
            (None, None) => format!("trapchess {command}"),
        }
    }

    /// Reads the bot's settings, afresh at every call.
    pub(super) fn settings(&self) -> Result<Settings, settings::Error> {
        self.load(Role::Bot)
    }

    /// Finds a service and its data, even by a file that is broken elsewhere. The fault is then a warning.
    pub(super) fn essentials(&self, role: Role) -> Result<Essentials, settings::Error> {
        let is_first = self.visit.get().is_none();
        let (essentials, fault) = self.essentials_and_fault(role)?;
        if let Some(fault) = fault.filter(|_| is_first) {
            eprintln!("warning: {fault}");
        }
        Ok(essentials)
    }

    pub(super) fn essentials_and_fault(
        &self,
        role: Role,
    ) -> Result<(Essentials, Option<settings::Error>), settings::Error> {
        let found = Essentials::load(self.file().as_deref(), role, &Environment::of_this_process())?;
        self.visit.get_or_init(|| Visit::begin(&found.0.state_dir));
        Ok(found)
    }

    /// Where the endgame tables are, unless the config is too broken to say.
    pub(super) fn tables_folder(&self) -> Option<PathBuf> {
        let found = Essentials::load(self.file().as_deref(), Role::Bot, &Environment::of_this_process());
        found.ok().map(|(essentials, _)| tablebase::folder_in(&essentials.state_dir))
    }

    /// The endgame tables, with a warning on stderr for each that is refused.
    pub(super) fn endings(&self) -> Tables {
        self.tables_folder().map_or_else(Tables::default, |folder| {
            Tables::in_folder(folder, |refusal| drop(writeln!(io::stderr(), "warning: {refusal}")))
        })
    }

    /// Reads the configured rules.
    pub(super) fn rules(&self) -> Result<Rules, settings::Error> {
        Settings::load_rules(self.file().as_deref(), Environment::of_this_process()).or_else(|fault| {
            let rules = self.essentials_and_fault(Role::Bot)?.0.rules.filter(|_| !fault.is_about("rules"));
            rules.inspect(|_| eprintln!("warning: {fault}")).ok_or(fault)
        })
    }

    /// Reads the settings, afresh at every call.
    pub(super) fn load(&self, role: Role) -> Result<Settings, settings::Error> {
        let settings = Settings::load(self.file().as_deref(), role, Environment::of_this_process())?;
        self.visit.get_or_init(|| Visit::begin(&settings.state_dir));
        Ok(settings)
    }
}
