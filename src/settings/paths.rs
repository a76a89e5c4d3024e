//! The default locations of the config file and the state directory.

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use etcetera::BaseStrategy;

use super::{Error, Role};

/// The usual name of the config file.
pub const FILE_NAME: &str = "trapchess.toml";
/// Where systemd makes the state directories of services.
pub const SERVICE_STATE_ROOT: &str = "/var/lib";
const SYSTEM_FOLDER: &str = "/etc/trapchess";

impl Role {
    /// The config file of this role's systemd unit.
    pub fn service_file(self) -> PathBuf {
        Path::new(SYSTEM_FOLDER).join(self.service_file_name())
    }

    /// The state directory of this role's systemd unit.
    pub fn service_state_dir(self) -> PathBuf {
        Path::new(SERVICE_STATE_ROOT).join(match self {
            Self::Bot => "trapchess",
            Self::Server => "trapchess-serve",
        })
    }

    /// The server has its own config file. It is exposed to the public, so it shares no user, directory or
    /// file with the bot, which holds the Lichess token.
    fn service_file_name(self) -> &'static str {
        match self {
            Self::Bot => FILE_NAME,
            Self::Server => "serve.toml",
        }
    }
}

/// The process's environment variables, standard directories and root status. Tests substitute their own.
#[derive(Clone, Default)]
pub struct Environment {
    pub(super) variables: BTreeMap<String, String>,
    pub(super) working_folder: PathBuf,
    pub(super) home: Option<PathBuf>,
    pub(super) user_config: Option<PathBuf>,
    pub(super) user_state: Option<PathBuf>,
    pub(super) system_config: PathBuf,
    pub(super) is_root: bool,
}

impl Environment {
    pub fn of_this_process() -> Self {
        let user = etcetera::choose_base_strategy().ok();
        let user = user.as_ref();
        Self {
            variables: std::env::vars_os()
                .map(|(name, value)| (name.to_string_lossy().into(), value.to_string_lossy().into()))
                .collect(),
            working_folder: std::env::current_dir().unwrap_or_default(),
            home: user.map(|user| user.home_dir().to_owned()),
            user_config: user.map(|user| user.config_dir().join("trapchess")),
            user_state: user
                .map(|user| user.state_dir().unwrap_or_else(|| user.data_dir()).join("trapchess")),
            system_config: SYSTEM_FOLDER.into(),
            #[cfg(unix)]
            is_root: nix::unistd::geteuid().is_root(),
            #[cfg(not(unix))]
            is_root: false,
        }
    }

    /// The value of an environment variable. A blank value counts as unset.
    pub(super) fn variable(&self, name: &str) -> Option<&str> {
        self.variables.get(name).map(String::as_str).filter(|value| !value.trim().is_empty())
    }

    /// The config file to read: `named`, which must exist, or else the first file found in the default
    /// locations.
    pub(super) fn config_file(&self, named: Option<&Path>, role: Role) -> Result<Option<PathBuf>, Error> {
        match named.map(|path| self.resolve(path, &self.working_folder)) {
            Some(path) if path.try_exists().is_ok_and(|exists| !exists) => Err(Error::MissingFile(path)),
            named => Ok(named.or_else(|| self.find_file(role))),
        }
    }

    /// The config file that applies when none is named.
    pub(super) fn find_file(&self, role: Role) -> Option<PathBuf> {
        let candidates = [
            Some(self.working_folder.join(FILE_NAME)),
            self.user_config.as_ref().map(|folder| folder.join(FILE_NAME)),
            Some(self.system_config.join(role.service_file_name())),
            Some(self.system_config.join(FILE_NAME)),
        ];
        // A dangling symlink counts as found, so that the user gets an error instead of another file's
        // settings.
        candidates.into_iter().flatten().find(|path| path.symlink_metadata().is_ok())
    }

    /// A note for a command that names no config file, if the operator may have meant one of this machine's
    /// instances. A config file of their own shows that they did not.
    pub fn instances_note(&self) -> Option<String> {
        if self.find_file(Role::Bot).is_some_and(|file| !file.starts_with(&self.system_config)) {
            return None;
        }
        let folders = self.system_config.read_dir().ok()?.flatten();
        let mut names: Vec<String> = folders
            .filter(|folder| folder.path().join(FILE_NAME).exists())
            .filter_map(|folder| Some(folder.file_name().to_str()?.parse::<Instance>().ok()?.0))
            .collect();
        names.sort();
        (!names.is_empty()).then(|| {
            format!(
                "this command left out the instances ({}); add `--instance NAME` for one of them",
                names.join(", ")
            )
        })
    }

    /// Whether `file` is the config of a system service whose state directory this process cannot access,
    /// because the process is neither root nor the service itself.
    pub(super) fn is_inaccessible_service_config(&self, file: &Path) -> bool {
        file.starts_with(&self.system_config) && !self.is_root && self.variable("STATE_DIRECTORY").is_none()
    }

    /// The state directory when none is configured: systemd's, else the user's.
    pub(super) fn default_state_dir(&self) -> Option<PathBuf> {
        let of_service = self.variable("STATE_DIRECTORY").and_then(|list| std::env::split_paths(list).next());
        of_service.or_else(|| self.user_state.clone())
    }

    /// Expands `~`, and resolves a relative path against `base`.
    pub(super) fn resolve(&self, path: &Path, base: &Path) -> PathBuf {
        match (path.strip_prefix("~"), &self.home) {
            (Ok(rest), Some(home)) => home.join(rest),
            _ => base.join(path),
        }
    }
}

/// Omits the environment variables, because one of them may hold the token.
impl fmt::Debug for Environment {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Environment").finish_non_exhaustive()
    }
}

/// One of several bots on a machine: the `NAME` of the unit `trapchess@NAME`.
#[derive(Clone, Debug)]
pub struct Instance(String);

impl Instance {
    /// The longest instance name. systemd limits user names to 31 characters, and the unit's user is
    /// `trapchess-bot-NAME`.
    const MAX_LENGTH: usize = 17;

    pub fn config_file(&self) -> PathBuf {
        [SYSTEM_FOLDER, &self.0, FILE_NAME].iter().collect()
    }

    pub fn state_dir(&self) -> PathBuf {
        Path::new(SERVICE_STATE_ROOT).join(format!("trapchess-bot-{self}"))
    }
}

impl FromStr for Instance {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let plain = name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_' || c == '-');
        if plain && (1..=Self::MAX_LENGTH).contains(&name.len()) {
            Ok(Self(name.to_owned()))
        } else {
            Err(format!("use 1 to {} letters, digits, `-` or `_`", Self::MAX_LENGTH))
        }
    }
}

impl fmt::Display for Instance {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}
