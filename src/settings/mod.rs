//! Loads and validates the settings. `TRAPCHESS_*` environment variables override the config file, which
//! overrides the defaults.
//!
//! Each module declares the struct for its own config table; this module only finds, parses and combines the
//! values. Every error names the key and the file or variable that set it, and no error contains a secret.

mod changes;
mod deserializer;
mod error;
mod essentials;
mod hints;
mod listing;
mod log;
mod merge;
mod paths;
mod sample;
mod secret;
mod secret_file;
mod text;
mod token;
mod variables;
mod webhook;

#[cfg(test)]
mod tests;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Deserializer, Serialize, de};

use self::deserializer::ValueDeserializer;
pub use self::error::Error;
pub use self::essentials::EssentialSettings;
pub use self::listing::Listing;
pub use self::log::{LogFormat, LogLevel, LogSettings};
pub use self::paths::{Environment, FILE_NAME, Instance, SERVICE_STATE_ROOT};
pub use self::sample::sample;
pub use self::secret::{is_lichess_token, redact};
pub use self::token::TOKEN_FILE_NAME;
use crate::rules::Rules;
use crate::{bot, daemon, server};

/// The default size of the transposition table under `serve`. Any visitor can cause the table to be
/// allocated, so it is kept small to leave memory for serving visitors.
const SERVE_HASH_MB: (&str, &str) = ("engine.hash_mb", "16");

/// Which service the settings are loaded for. The role decides the default config file and some default
/// values.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Role {
    /// The bot on Lichess
    #[default]
    Bot,
    /// The built-in server, with its own bot
    Server,
}

/// The whole configuration. It is serialised for the [`Listing`], which itself writes the keys that are skipped.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    pub difficulty: bot::Difficulty,
    /// Opponents cannot change the level.
    pub lock_difficulty: bool,
    #[serde(deserialize_with = "deserialize_trap_rules", skip_serializing)]
    pub rules: Rules,
    /// The folder for the databases. It may not exist yet.
    #[serde(skip_serializing)]
    pub state_dir: PathBuf,
    #[serde(skip_serializing)]
    pub lichess: daemon::LichessSettings,
    pub challenges: bot::settings::Challenges,
    pub matchmaking: bot::settings::Matchmaking,
    pub engine: daemon::EngineSettings,
    pub clock: bot::settings::Timing,
    pub referee: bot::settings::Referee,
    pub chat: bot::settings::Chat,
    pub draws: bot::settings::Draws,
    pub shutdown: bot::settings::Shutdown,
    pub status: daemon::StatusSettings,
    #[serde(skip_serializing)]
    pub notify: daemon::NotifySettings,
    pub log: LogSettings,
    pub serve: server::Settings,

    /// The config file that was read.
    #[serde(skip)]
    pub file: Option<PathBuf>,
    /// The dotted keys that the config file sets.
    #[serde(skip)]
    file_keys: BTreeSet<String>,
    /// The file in which [`Self::with_webhook`] looked for the webhook's URL.
    #[serde(skip)]
    webhook_file: Option<secret_file::SecretFile>,
    #[serde(skip)]
    role: Role,
    #[serde(skip)]
    environment: Environment,
}

impl Settings {
    /// Loads the settings from the environment variables and the config file `named`. If `named` is `None`,
    /// the default locations are searched.
    pub fn load(named: Option<&Path>, role: Role, environment: Environment) -> Result<Self, Error> {
        let mut settings = Self::read(named, role, environment)?;
        settings.resolve_paths()?;
        Ok(settings)
    }

    /// The default settings with the given state directory.
    pub fn with_state_dir(state_dir: PathBuf) -> Self {
        Self { state_dir, ..Self::default() }
    }

    /// Loads only the rule set. Unlike [`Self::load`], this works when no state directory can be determined.
    pub fn load_rules(named: Option<&Path>, environment: Environment) -> Result<Rules, Error> {
        Ok(Self::read(named, Role::Bot, environment)?.rules)
    }

    fn read(named: Option<&Path>, role: Role, environment: Environment) -> Result<Self, Error> {
        let file = environment.config_file(named, role)?;
        let mut table = file.as_deref().map(merge::parse_file).transpose()?.unwrap_or_default();
        merge::drop_service_state_dir(&mut table, file.as_deref().filter(|_| named.is_none()), &environment);
        let file_keys = merge::keys(&table);
        merge::apply_variables(&mut table, &environment);
        if role == Role::Server {
            merge::apply_defaults(&mut table, &bot::settings::SERVE_DEFAULTS);
            merge::apply_defaults(&mut table, &[SERVE_HASH_MB]);
            // `serve` ignores `[lichess]`, except to tell the user that a token is set.
            merge::keep_only(&mut table, "lichess.token_file");
        }
        Ok(Self { file_keys, role, ..Self::from_table(table, file, environment)? })
    }

    fn from_table(
        table: merge::Table,
        file: Option<PathBuf>,
        environment: Environment,
    ) -> Result<Self, Error> {
        let found = Self { file, environment, ..Self::default() };
        let read = Self::deserialize(&ValueDeserializer::root(table.into()))
            .map_err(|error| found.invalid(error.key.as_deref().unwrap_or_default(), &error))?;
        let settings = Self { file: found.file, environment: found.environment, ..read };
        settings.validate()?;
        Ok(settings)
    }

    /// The subset of the settings that the daemon needs.
    pub fn daemon(&self) -> daemon::Settings {
        daemon::Settings {
            bot: self.bot(),
            lichess: self.lichess.clone(),
            engine: self.engine,
            status: self.status,
            webhook: self.notify.url.clone(),
            state_dir: self.state_dir.clone(),
            warnings: Vec::new(),
        }
    }

    fn bot(&self) -> bot::Settings {
        bot::Settings {
            difficulty: self.difficulty,
            lock_difficulty: self.lock_difficulty,
            site: self.lichess.url.to_string(),
            rules: self.rules,
            ponder: self.engine.ponder,
            requests_per_minute: self.lichess.budget(),
            challenges: self.challenges.clone(),
            matchmaking: self.matchmaking.clone(),
            clock: self.clock.clone(),
            referee: self.referee.clone(),
            chat: self.chat.clone(),
            draws: self.draws.clone(),
            shutdown: self.shutdown.clone(),
        }
    }

    /// Checks the constraints that deserialisation does not enforce.
    fn validate(&self) -> Result<(), Error> {
        self.bot().validate().map_err(|invalid| self.invalid(invalid.key, invalid.problem))?;
        // Reject a token pasted into `lichess.url` or `lichess.token_file`. It would otherwise appear in the
        // log, in an error about an unknown host or a missing file.
        if self.lichess.url.to_string().split('/').any(secret::resembles_a_token) {
            return Err(
                self.invalid("lichess.url", "this looks like a token; write it like https://lichess.org")
            );
        }
        let token_file = self.lichess.token_file.as_deref().and_then(Path::to_str).unwrap_or_default();
        if token_file.split_whitespace().any(secret::resembles_a_token) {
            let problem =
                "this looks like the token itself; put that in a file, and give its path, like \"./token\"";
            return Err(self.invalid("lichess.token_file", problem));
        }
        if self.notify.url_file.as_ref().is_some_and(|path| path.to_string_lossy().contains("://")) {
            let problem =
                "this looks like the URL itself; put that in a file and give its path, or set `notify.url`";
            return Err(self.invalid("notify.url_file", problem));
        }
        Ok(())
    }

    fn invalid(&self, key: &str, problem: impl ToString) -> Error {
        let variable = merge::variable_for(key, &self.environment).map(str::to_owned);
        let origin = variable.or_else(|| self.file.as_ref().map(|file| file.display().to_string()));
        let origin = origin.unwrap_or_else(|| "the TRAPCHESS_ variables".to_owned());
        let problem = redact(&secret::hide_url_paths(&problem.to_string()));
        Error::Invalid { origin, key: secret::hide_url_paths(key), problem }
    }

    /// Resolves the keys that are paths. A relative path starts at the config file's folder, or at
    /// the working directory if an environment variable set the path.
    fn resolve_paths(&mut self) -> Result<(), Error> {
        let environment = &self.environment;
        let resolve = |key: &str, path: &Path| {
            let file = self.file.as_deref().filter(|_| merge::variable_for(key, environment).is_none());
            environment.resolve(path, file.and_then(Path::parent).unwrap_or(&environment.working_folder))
        };
        self.state_dir = if self.state_dir.as_os_str().is_empty() {
            environment.default_state_dir().ok_or(Error::NoStateDirectory)?
        } else {
            resolve("state_dir", &self.state_dir)
        };
        let token_file = self.lichess.token_file.take();
        self.lichess.token_file = token_file.map(|path| resolve("lichess.token_file", &path));
        let url_file = self.notify.url_file.take();
        self.notify.url_file = url_file.map(|path| resolve("notify.url_file", &path));
        Ok(())
    }
}

/// Deserialises the `rules` key, which accepts the Trap Chess rule sets but not ordinary chess.
fn deserialize_trap_rules<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Rules, D::Error> {
    let name = String::deserialize(deserializer)?;
    let rules = name.parse().ok().filter(|rules| *rules != Rules::Orthodox);
    rules.ok_or_else(|| de::Error::custom(format!("expected one of final, original, found `{name}`")))
}
