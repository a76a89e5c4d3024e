//! The options that every subcommand accepts, and loading the settings from the config file that they select.

use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use super::ownership::OwnershipGuard;
use crate::engine::tablebase::{self, Tablebases};
use crate::rules::Rules;
use crate::settings::{self, Environment, EssentialSettings, Instance, Role, Settings};

#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Configuration")]
pub(super) struct GlobalArgs {
    /// The config file [default: trapchess.toml here, in your config folder, or in /etc/trapchess]
    #[arg(long, global = true, value_name = "FILE")]
    config: Option<PathBuf>,

    /// Use the config file of the service trapchess@NAME
    #[arg(long, global = true, value_name = "NAME", conflicts_with = "config")]
    pub instance: Option<Instance>,

    // Created when the state directory is first known, and dropped when the command ends.
    #[arg(skip)]
    ownership_guard: Arc<OnceLock<OwnershipGuard>>,
}

impl GlobalArgs {
    /// The config file named on the command line.
    pub(super) fn file(&self) -> Option<PathBuf> {
        self.config.clone().or_else(|| self.instance.as_ref().map(Instance::config_file))
    }

    /// The shell command that runs the subcommand `command` with the same config file, for use in hints.
    pub(super) fn command_line(&self, command: &str) -> String {
        match (&self.config, &self.instance) {
            (Some(file), _) => format!("trapchess {command} --config {}", file.display()),
            (None, Some(instance)) => format!("trapchess {command} --instance {instance}"),
            (None, None) => format!("trapchess {command}"),
        }
    }

    /// Loads the settings for [`Role::Bot`]. The file is read again on every call.
    pub(super) fn settings(&self) -> Result<Settings, settings::Error> {
        self.load(Role::Bot)
    }

    /// Loads only the settings needed to find a service and its data. An error elsewhere in the config file
    /// is printed as a warning, on the first load only.
    pub(super) fn essentials(&self, role: Role) -> Result<EssentialSettings, settings::Error> {
        let is_first_load = self.ownership_guard.get().is_none();
        let (essentials, error) = self.essentials_and_error(role)?;
        if let Some(error) = error.filter(|_| is_first_load) {
            eprintln!("warning: {error}");
        }
        Ok(essentials)
    }

    /// Like [`Self::essentials`], but returns the error in the rest of the config instead of printing it.
    pub(super) fn essentials_and_error(
        &self,
        role: Role,
    ) -> Result<(EssentialSettings, Option<settings::Error>), settings::Error> {
        let found = EssentialSettings::load(self.file().as_deref(), role, &Environment::of_this_process())?;
        self.ownership_guard.get_or_init(|| OwnershipGuard::new(&found.0.state_dir));
        Ok(found)
    }

    /// The folder of the endgame tables. `None` if the config is too broken to give the state directory.
    pub(super) fn tables_folder(&self) -> Option<PathBuf> {
        let found =
            EssentialSettings::load(self.file().as_deref(), Role::Bot, &Environment::of_this_process());
        found.ok().map(|(essentials, _)| tablebase::folder_in(&essentials.state_dir))
    }

    /// The endgame tables. Each table file that fails to load causes a warning on stderr.
    pub(super) fn endings(&self) -> Tablebases {
        self.tables_folder().map_or_else(Tablebases::default, |folder| {
            Tablebases::in_folder(folder, |refusal| drop(writeln!(io::stderr(), "warning: {refusal}")))
        })
    }

    /// Loads the configured rule set. A config error that cannot affect `rules` is only a warning, provided
    /// that [`EssentialSettings::load`] succeeds.
    pub(super) fn rules(&self) -> Result<Rules, settings::Error> {
        let error = match Settings::load_rules(self.file().as_deref(), Environment::of_this_process()) {
            Ok(rules) => return Ok(rules),
            Err(error) => error,
        };
        let (essentials, _) = self.essentials_and_error(Role::Bot)?;
        match essentials.rules {
            Some(rules) if !error.is_about("rules") => {
                eprintln!("warning: {error}");
                Ok(rules)
            }
            _ => Err(error),
        }
    }

    /// Loads and validates all settings. The file is read again on every call.
    pub(super) fn load(&self, role: Role) -> Result<Settings, settings::Error> {
        let settings = Settings::load(self.file().as_deref(), role, Environment::of_this_process())?;
        self.ownership_guard.get_or_init(|| OwnershipGuard::new(&settings.state_dir));
        Ok(settings)
    }
}
