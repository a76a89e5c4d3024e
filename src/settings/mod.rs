//! Defaults, then the config file, then `TRAPCHESS_*` variables, as validated settings.
//!
//! Each module declares the table that it needs; this one only finds, reads and assembles them. Every
//! error names the file or variable and the key, and none repeats a secret.

mod advice;
mod error;
mod essentials;
mod layers;
mod log;
mod places;
mod reader;
mod sample;
mod secret;
mod text;
mod token;
mod variables;

#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};

use serde::{Deserialize, Deserializer, de};

pub use self::error::Error;
pub use self::essentials::Essentials;
pub use self::log::{Log, LogFormat, LogLevel};
pub use self::places::{Environment, FILE_NAME, Instance, SERVICE_STATE_ROOT};
use self::reader::Reader;
pub use self::sample::sample;
pub use self::secret::{is_lichess_token, redact};
pub use self::text::decode_unicode;
pub use self::token::TOKEN_FILE_NAME;
use crate::rules::Rules;
use crate::{bot, daemon, server};

/// Any visitor can make the server allocate the engine's table, so it has to leave room for the visitors.
const SERVE_HASH_MB: (&str, &str) = ("engine.hash_mb", "32");

/// What the settings are for, which decides some defaults.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Role {
    /// The bot on Lichess
    Bot,
    /// The built-in server, with its own bot
    Server,
}

/// The whole configuration.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    pub difficulty: bot::Difficulty,
    #[serde(deserialize_with = "trap_rules")]
    pub rules: Rules,
    /// The folder for the databases. It may not exist yet.
    pub state_dir: PathBuf,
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
    pub log: Log,
    pub serve: server::Settings,

    /// The config file that was read.
    #[serde(skip)]
    pub file: Option<PathBuf>,
    #[serde(skip)]
    environment: Environment,
}

impl Settings {
    /// Reads the named file, or else the one in the usual places, and the variables.
    pub fn load(named: Option<&Path>, role: Role, environment: Environment) -> Result<Self, Error> {
        let mut settings = Self::read(named, role, environment)?;
        settings.resolve_paths()?;
        Ok(settings)
    }

    /// The defaults, but for the folder.
    pub fn with_state_dir(state_dir: PathBuf) -> Self {
        Self { state_dir, ..Self::default() }
    }

    /// The configured rules alone, which can be had without a folder for data.
    pub fn load_rules(named: Option<&Path>, environment: Environment) -> Result<Rules, Error> {
        Ok(Self::read(named, Role::Bot, environment)?.rules)
    }

    fn read(named: Option<&Path>, role: Role, environment: Environment) -> Result<Self, Error> {
        let file = environment.config_file(named, role)?;
        let table = file.as_deref().map(layers::of_file).transpose()?.unwrap_or_default();
        let mut table = layers::assemble(table, file.as_deref().filter(|_| named.is_none()), &environment);
        if role == Role::Server {
            layers::apply_defaults(&mut table, &bot::settings::SERVE_DEFAULTS);
            layers::apply_defaults(&mut table, &[SERVE_HASH_MB]);
            // The server only asks whether a token is set.
            layers::keep_only(&mut table, "lichess.token_file");
        }
        Self::of_table(table, file, environment)
    }

    fn of_table(
        table: layers::Table,
        file: Option<PathBuf>,
        environment: Environment,
    ) -> Result<Self, Error> {
        let found = Self { file, environment, ..Self::default() };
        let read = Self::deserialize(&Reader::root(table.into()))
            .map_err(|mismatch| found.invalid(mismatch.key.as_deref().unwrap_or_default(), &mismatch))?;
        let settings = Self { file: found.file, environment: found.environment, ..read };
        settings.validate()?;
        Ok(settings)
    }

    /// The part that the daemon needs.
    pub fn daemon(&self) -> daemon::Settings {
        daemon::Settings {
            bot: self.bot(),
            lichess: self.lichess.clone(),
            engine: self.engine,
            status: self.status,
            state_dir: self.state_dir.clone(),
            warnings: Vec::new(),
        }
    }

    fn bot(&self) -> bot::Settings {
        bot::Settings {
            difficulty: self.difficulty,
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

    /// Checks what the types cannot.
    fn validate(&self) -> Result<(), Error> {
        self.bot().validate().map_err(|invalid| self.invalid(invalid.key, invalid.problem))?;
        // The log would show either of these, in the error about an unknown host or a missing file.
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
        Ok(())
    }

    fn invalid(&self, key: &str, problem: impl ToString) -> Error {
        let variable = layers::variable_for(key, &self.environment).map(str::to_owned);
        let origin = variable.or_else(|| self.file.as_ref().map(|file| file.display().to_string()));
        let origin = origin.unwrap_or_else(|| "the TRAPCHESS_ variables".to_owned());
        Error::Invalid { origin, key: key.to_owned(), problem: redact(&problem.to_string()) }
    }

    /// A relative path starts at the config file's folder, or at the working folder if a variable gave it.
    fn resolve_paths(&mut self) -> Result<(), Error> {
        let environment = &self.environment;
        let resolve = |key: &str, path: &Path| {
            let file = self.file.as_deref().filter(|_| layers::variable_for(key, environment).is_none());
            environment.resolve(path, file.and_then(Path::parent).unwrap_or(&environment.working_folder))
        };
        self.state_dir = if self.state_dir.as_os_str().is_empty() {
            environment.default_state_dir().ok_or(Error::NoStateDirectory)?
        } else {
            resolve("state_dir", &self.state_dir)
        };
        let token_file = self.lichess.token_file.take();
        self.lichess.token_file = token_file.map(|path| resolve("lichess.token_file", &path));
        Ok(())
    }
}

/// The rules that may be configured: ordinary chess is not among them.
fn trap_rules<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Rules, D::Error> {
    let name = String::deserialize(deserializer)?;
    let rules = name.parse().ok().filter(|rules| *rules != Rules::Orthodox);
    rules.ok_or_else(|| de::Error::custom(format!("expected one of final, original, found `{name}`")))
}
