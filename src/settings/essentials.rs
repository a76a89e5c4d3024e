//! The few settings needed to find a running service and its data. They can be loaded even if the rest of the
//! config file has errors, since that is when an operator most needs to inspect the service.

use std::path::{Path, PathBuf};

use super::merge::{self, Table};
use super::{Environment, Error, Role, Settings};
use crate::daemon::StatusSettings;
use crate::rules::Rules;

const KEYS: [&str; 3] = ["state_dir", "status.listen", "rules"];

#[derive(Clone, Debug)]
pub struct EssentialSettings {
    pub state_dir: PathBuf,
    /// Whether `state_dir` differs from the default directory, which unrelated configs may share.
    pub has_custom_state_dir: bool,
    pub status: StatusSettings,
    /// `None` if an error in the config file may affect the `rules` key.
    pub rules: Option<Rules>,
    /// The config file that was read.
    pub file: Option<PathBuf>,
}

impl EssentialSettings {
    /// Loads the essential settings, and also returns the error in the rest of the configuration, if any.
    /// Fails with that error if it may affect `state_dir`, or if there is no sign of a service: the state
    /// directory does not exist and `status.listen` is not set.
    pub fn load(
        named: Option<&Path>,
        role: Role,
        environment: &Environment,
    ) -> Result<(Self, Option<Error>), Error> {
        let error = match Settings::load(named, role, environment.clone()) {
            Ok(settings) => return Ok((Self::of(&settings), None)),
            Err(error) => error,
        };
        match salvage(named, role, environment).filter(|_| !error.is_about("state_dir")) {
            Some(found) if found.state_dir.exists() || found.status.listen.is_some() => {
                Ok((found, Some(error)))
            }
            _ => Err(error),
        }
    }

    fn of(settings: &Settings) -> Self {
        Self {
            state_dir: settings.state_dir.clone(),
            has_custom_state_dir: settings.environment.default_state_dir().as_ref()
                != Some(&settings.state_dir),
            status: settings.status,
            rules: Some(settings.rules),
            file: settings.file.clone(),
        }
    }
}

/// Recovers the essential settings from a config that has errors. An invalid `status.listen` or `rules` is
/// skipped. Returns `None` if `state_dir` is invalid.
fn salvage(named: Option<&Path>, role: Role, environment: &Environment) -> Option<EssentialSettings> {
    let file = environment.config_file(named, role).ok()?;
    let read = |file| merge::parse_file(file).ok().or_else(|| merge::parse_valid_lines(file, "state_dir"));
    let mut table = file.as_deref().map_or(Some(Table::new()), read)?;
    merge::drop_service_state_dir(&mut table, file.as_deref().filter(|_| named.is_none()), environment);
    merge::apply_variables(&mut table, environment);
    let settings_of = |keys: &[&str]| {
        let mut settings =
            Settings::from_table(merge::pick(&table, keys), file.clone(), environment.clone()).ok()?;
        settings.resolve_paths().ok().map(|()| settings)
    };
    let valid_keys: Vec<&str> =
        KEYS.into_iter().filter(|key| settings_of(&["state_dir", key]).is_some()).collect();
    let found = EssentialSettings::of(&settings_of(&valid_keys).filter(|_| !valid_keys.is_empty())?);
    let has_rules = valid_keys.contains(&"rules")
        && file.is_none_or(|file| merge::parse_valid_lines(&file, "rules").is_some());
    Some(EssentialSettings { rules: found.rules.filter(|_| has_rules), ..found })
}
