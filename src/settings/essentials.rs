//! The few settings that lead to a running service and its data. They can be had from a file that is
//! broken elsewhere, since that is when an operator most needs to look at the service.

use std::path::{Path, PathBuf};

use super::layers::{self, Table};
use super::{Environment, Error, Role, Settings};
use crate::daemon::StatusSettings;
use crate::rules::Rules;

const KEYS: [&str; 3] = ["state_dir", "status.listen", "rules"];

#[derive(Clone, Debug)]
pub struct Essentials {
    pub state_dir: PathBuf,
    /// Whether `state_dir` was chosen, and is not the default that any config may share.
    pub is_state_dir_chosen: bool,
    pub status: StatusSettings,
    /// `None` if a fault of the file may concern them.
    pub rules: Option<Rules>,
    /// The config file that was read.
    pub file: Option<PathBuf>,
}

impl Essentials {
    /// Gives them with what is wrong with the rest of the configuration, if anything is. That fault is an
    /// error after all if it may concern these keys, or if no service has ever run with them.
    pub fn load(
        named: Option<&Path>,
        role: Role,
        environment: &Environment,
    ) -> Result<(Self, Option<Error>), Error> {
        let fault = match Settings::load(named, role, environment.clone()) {
            Ok(settings) => return Ok((Self::of(&settings), None)),
            Err(fault) => fault,
        };
        match salvage(named, role, environment).filter(|_| !fault.is_about("state_dir")) {
            Some(found) if found.state_dir.exists() || found.status.listen.is_some() => {
                Ok((found, Some(fault)))
            }
            _ => Err(fault),
        }
    }

    fn of(settings: &Settings) -> Self {
        Self {
            state_dir: settings.state_dir.clone(),
            is_state_dir_chosen: settings.environment.default_state_dir().as_ref()
                != Some(&settings.state_dir),
            status: settings.status,
            rules: Some(settings.rules),
            file: settings.file.clone(),
        }
    }
}

/// A key that is itself the broken one is done without, except for `state_dir`.
fn salvage(named: Option<&Path>, role: Role, environment: &Environment) -> Option<Essentials> {
    let file = environment.config_file(named, role).ok()?;
    let read = |file| layers::of_file(file).ok().or_else(|| layers::of_sound_lines(file, "state_dir"));
    let table = file.as_deref().map_or(Some(Table::new()), read)?;
    let table = layers::assemble(table, file.as_deref().filter(|_| named.is_none()), environment);
    let settings_of = |keys: &[&str]| {
        let mut settings =
            Settings::of_table(layers::pick(&table, keys), file.clone(), environment.clone()).ok()?;
        settings.resolve_paths().ok().map(|()| settings)
    };
    let sound: Vec<&str> =
        KEYS.into_iter().filter(|key| settings_of(&["state_dir", key]).is_some()).collect();
    let found = Essentials::of(&settings_of(&sound).filter(|_| !sound.is_empty())?);
    let has_rules =
        sound.contains(&"rules") && file.is_none_or(|file| layers::of_sound_lines(&file, "rules").is_some());
    Some(Essentials { rules: found.rules.filter(|_| has_rules), ..found })
}
